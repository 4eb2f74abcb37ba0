import type { InspectedObject, LiveValue, SurveyedObject } from "../../../blender/jobs.js";
import { LEAST_REACH } from "../../../clip/error-measure.js";
import type { RigNode } from "../../../clip/rig.js";
import { failure } from "../../../diagnostics/failure.js";
import { affine, axisLength, determinant, inverse, longestAxis, product, uniformScale } from "../../../math/affine.js";
import { withoutScale } from "../../../math/trs.js";
import { freeName } from "../../../passes/make-skeleton.js";
import { blenderToGame, Z_UP_TO_Y_UP } from "../../../passes/to-game-space.js";
import type { SourceRig } from "../common/source.js";
import type { Chooser } from "./blend-reader.js";
import { chooseBones, type KeptBones } from "./kept-bones.js";
import type { BlendSource, BlendSources } from "./open-sources.js";
import { propertiesOf } from "./plan-properties.js";

/** What a node hangs from, before the nodes are in order. */
type Anchor = { kind: "armature" } | { kind: "bone"; name: string } | { kind: "object"; id: string };

const Y_UP_TO_Z_UP = inverse(Z_UP_TO_Y_UP);

export function planRig(chooser: Chooser, { model, all }: BlendSources, values: readonly LiveValue[]): SourceRig {
  const { inspection, armature } = model;
  const kept = chooseBones(chooser, model);
  const metresPerUnit = model.file.survey.metresPerUnit * chooser.settings.export.scale;
  const toGame = blenderToGame(metresPerUnit);
  const armatureWorld = product(toGame, affine(inspection.world));
  if (sizeOf(armatureWorld) === 0) {
    throw failure("content", "no-armature", `"${armature.name}" is scaled to nothing.`, "Clear its scale.", {
      file: model.file.name,
    });
  }

  const nodes: RigNode[] = [];
  const indices = new Map<string, number>();
  const placements = new Map<string, SourceRig["placements"][string]>();
  const add = (
    anchor: Anchor,
    name: string,
    parent: number,
    world: Float64Array,
    axes: Float64Array,
    length = 0,
  ): number => {
    const size = sizeOf(world) || metresPerUnit;
    const correction = product(axes, uniformScale(1 / size));
    const rest = [...product(world, correction)];
    indices.set(JSON.stringify(anchor), nodes.length);
    return (
      nodes.push({
        name,
        kind: anchor.kind,
        parent,
        rest,
        correction: [...correction],
        sampled: true,
        length: length * size,
        reach: LEAST_REACH,
      }) - 1
    );
  };

  const bones = new Map(inspection.bones.map((bone) => [bone.name, bone]));
  const rigid = inspection.objects.filter(({ skinned }) => !skinned);
  const anchors = new Map(rigid.map(({ id }) => [id, anchorOf(id, model, kept, rigid)]));
  const tops = [...kept.parents.values()].filter((parent) => parent === undefined).length;
  const armatureName = freeName(armature.name, new Set(bones.keys()));
  const needsArmatureNode =
    tops !== 1 ||
    !isEvenlyScaled(armatureWorld) ||
    [...anchors.values()].some(({ anchor }) => anchor.kind === "armature") ||
    (chooser.settings.export.joints?.includes(armatureName) ??
      inspection.objects.some(({ hasUnweighted }) => hasUnweighted));
  const moving = new Set(
    all.flatMap((source) => source.inspection.objects.filter(({ moves }) => moves).map(({ name }) => name)),
  );
  // A mesh that only its modifiers move is skinned too, so that an exact skin can give it weights.
  const isCaged = ({ id, name, hasDeformers }: InspectedObject): boolean =>
    chooser.settings.export.skin === "exact" &&
    hasDeformers &&
    !moving.has(name) &&
    anchors.get(id)?.anchor.kind === "armature" &&
    !Object.values(chooser.settings.sockets).includes(name) &&
    ![...anchors.values()].some(({ anchor }) => anchor.kind === "object" && anchor.id === id);

  const addObject = (object: InspectedObject): number => {
    const { anchor, direct } = anchors.get(object.id) ?? { anchor: { kind: "armature" }, direct: false };
    const parent = nodeOf(anchor);
    const world = product(toGame, affine(object.world));
    // Cameras and lights point along their own −Z in glTF, as they do in Blender.
    const isAimed = model.objects.some(({ id, type }) => id === object.id && (type === "CAMERA" || type === "LIGHT"));
    const index = add({ kind: "object", id: object.id }, object.name, parent, world, isAimed ? affine() : Y_UP_TO_Z_UP);
    const node = nodes[index];
    // An object that is scaled to zero at rest has no usable place under its parent, so it has to be sampled.
    node.sampled = moving.has(object.name) || !direct || sizeOf(world) === 0;
    let bake = inverse(affine(node.correction));
    if (!node.sampled) {
      // The node only turns and moves. Its scale and any shear go into the vertices.
      const parentRest = affine(nodes[parent].rest);
      const rest = product(parentRest, withoutScale(product(inverse(parentRest), affine(node.rest))));
      node.rest = [...rest];
      bake = product(inverse(rest), world);
    }
    placements.set(object.id, { node: index, bake: [...bake] });
    return index;
  };

  /** Adds the node after its ancestors, if it is not there yet. */
  const nodeOf = (anchor: Anchor): number => {
    const known = indices.get(JSON.stringify(anchor));
    if (known !== undefined) return known;
    if (anchor.kind === "armature") {
      return needsArmatureNode ? add(anchor, armatureName, -1, armatureWorld, Y_UP_TO_Z_UP) : -1;
    }
    if (anchor.kind === "object") return addObject(rigid.filter(({ id }) => id === anchor.id)[0]);
    const { rest, length } = bones.get(anchor.name) ?? inspection.bones[0];
    return add(
      anchor,
      anchor.name,
      nodeOf(boneAnchor(kept.parents.get(anchor.name))),
      product(armatureWorld, affine(rest)),
      affine(),
      length,
    );
  };

  nodeOf({ kind: "armature" });
  for (const name of kept.parents.keys()) nodeOf({ kind: "bone", name });
  for (const object of inspection.objects) {
    const { id, skinned, world } = object;
    if (skinned || isCaged(object)) placements.set(id, { node: -1, bake: [...product(toGame, affine(world))] });
    else nodeOf({ kind: "object", id });
  }

  const deformers = inspection.bones
    .filter(({ deforms }) => deforms)
    .map(({ name, segments, carrier }) => {
      const node = Math.max(0, nodeOf(boneAnchor(kept.standIn(name))));
      const carriedBy = carrier === null ? undefined : Math.max(0, nodeOf(boneAnchor(kept.standIn(carrier))));
      return [name, { node, segments, dropped: !kept.parents.has(name), carriedBy }];
    });
  return {
    nodes,
    properties: propertiesOf(values, nodes, model),
    metresPerUnit,
    placements: Object.fromEntries(placements),
    deformers: Object.fromEntries(deformers),
  };
}

function boneAnchor(name: string | undefined): Anchor {
  return name === undefined ? { kind: "armature" } : { kind: "bone", name };
}

/** `direct` is true if the anchor is the object's own parent in Blender, so that the object need not be sampled. */
function anchorOf(
  id: string,
  model: BlendSource,
  kept: KeptBones,
  rigid: readonly InspectedObject[],
): { anchor: Anchor; direct: boolean } {
  const object: SurveyedObject | undefined = model.file.survey.objects.find((other) => other.id === id);
  const { parent, parentBone, follows = [] } = object ?? {};
  const followed = follows.find((target) => target.object === model.armature.id && target.bone)?.bone;
  if (parent === model.armature.id && parentBone)
    return { anchor: boneAnchor(kept.standIn(parentBone)), direct: kept.parents.has(parentBone) };
  if (parent && rigid.some((other) => other.id === parent))
    return { anchor: { kind: "object", id: parent }, direct: true };
  if (followed) return { anchor: boneAnchor(kept.standIn(followed)), direct: false };
  if (parent && parent !== model.armature.id) return { ...anchorOf(parent, model, kept, rigid), direct: false };
  return { anchor: { kind: "armature" }, direct: parent === model.armature.id };
}

function sizeOf(matrix: Float64Array): number {
  return Math.cbrt(Math.abs(determinant(matrix, 0)));
}

/** An uneven or mirroring scale must stay on a node above the bones. Otherwise the bones would shear as they turn. */
function isEvenlyScaled(matrix: Float64Array): boolean {
  return (
    determinant(matrix, 0) > 0 &&
    [0, 1, 2].every((axis) => axisLength(matrix, 0, axis) > longestAxis(matrix, 0) * (1 - 1e-5))
  );
}
