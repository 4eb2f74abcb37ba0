import { LEAST_REACH } from "../../../clip/error-measure.js";
import type { RigNode } from "../../../clip/rig.js";
import { failure } from "../../../diagnostics/failure.js";
import { affine, axisLength, determinant, inverse, longestAxis, product, uniformScale } from "../../../math/affine.js";
import { withoutScale } from "../../../math/trs.js";
import { freeName } from "../../../passes/make-skeleton.js";
import { blenderToGame, Z_UP_TO_Y_UP } from "../../../passes/to-game-space.js";
import { chooseBones, type KeptBones } from "./kept-bones.js";
import type { Anchor, ObjectFacts, RigFacts } from "./rig-facts.js";
import type { SourceRig } from "./source.js";
import type { Chooser } from "./source-request.js";

const Y_UP_TO_Z_UP = inverse(Z_UP_TO_Y_UP);

export function planRig(chooser: Chooser, facts: RigFacts): Omit<SourceRig, "properties"> {
  const { armature, objects } = facts;
  const kept = chooseBones(chooser, facts);
  const metresPerUnit = facts.metresPerUnit * chooser.settings.export.scale;
  const toGame = blenderToGame(metresPerUnit);
  const armatureWorld = product(toGame, affine(armature.world));
  if (sizeOf(armatureWorld) === 0) {
    throw failure("content", "no-armature", `"${armature.name}" is scaled to nothing.`, "Clear its scale.", {
      file: facts.file,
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

  const bones = new Map(facts.bones.map((bone) => [bone.name, bone]));
  const rigid = objects.filter(({ skinned }) => !skinned);
  const anchors = new Map(rigid.map(({ id, mount }) => [id, keptMount(mount, kept)]));
  const tops = [...kept.parents.values()].filter((parent) => parent === undefined).length;
  const armatureName = freeName(armature.name, new Set(bones.keys()));
  const needsArmatureNode =
    tops !== 1 ||
    !isEvenlyScaled(armatureWorld) ||
    [...anchors.values()].some(({ anchor }) => anchor.kind === "armature") ||
    (chooser.settings.export.joints?.includes(armatureName) ?? objects.some(({ hasUnweighted }) => hasUnweighted));
  // A mesh that only its modifiers move is skinned too, so that an exact skin can give it weights.
  const isCaged = ({ id, name, hasDeformers, moves }: ObjectFacts): boolean =>
    chooser.settings.export.skin === "exact" &&
    hasDeformers &&
    !moves &&
    anchors.get(id)?.anchor.kind === "armature" &&
    !Object.values(chooser.settings.sockets).includes(name) &&
    ![...anchors.values()].some(({ anchor }) => anchor.kind === "object" && anchor.id === id);

  const addObject = (object: ObjectFacts): number => {
    const { anchor, direct } = anchors.get(object.id) ?? { anchor: { kind: "armature" }, direct: false };
    const parent = nodeOf(anchor);
    const world = product(toGame, affine(object.world));
    const index = add({ kind: "object", id: object.id }, object.name, parent, world, axesOf(object));
    const node = nodes[index];
    // An object that is scaled to zero at rest has no usable place under its parent, so it has to be sampled.
    node.sampled = object.moves || !direct || sizeOf(world) === 0;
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
      return needsArmatureNode ? add(anchor, armatureName, -1, armatureWorld, axesOf(armature)) : -1;
    }
    if (anchor.kind === "object") return addObject(rigid.filter(({ id }) => id === anchor.id)[0]);
    const { rest, length } = bones.get(anchor.name) ?? facts.bones[0];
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
  for (const object of objects) {
    const { id, skinned, world } = object;
    if (skinned || isCaged(object)) placements.set(id, { node: -1, bake: [...product(toGame, affine(world))] });
    else nodeOf({ kind: "object", id });
  }

  const deformers = facts.bones
    .filter(({ deforms }) => deforms)
    .map(({ name, segments, carrier }) => {
      const node = Math.max(0, nodeOf(boneAnchor(kept.standIn(name))));
      const carriedBy = carrier === null ? undefined : Math.max(0, nodeOf(boneAnchor(kept.standIn(carrier))));
      return [name, { node, segments, dropped: !kept.parents.has(name), carriedBy }];
    });
  return {
    nodes,
    metresPerUnit,
    placements: Object.fromEntries(placements),
    deformers: Object.fromEntries(deformers),
  };
}

function boneAnchor(name: string | undefined): Anchor {
  return name === undefined ? { kind: "armature" } : { kind: "bone", name };
}

function axesOf({ keepsAxes }: { keepsAxes: boolean }): Float64Array {
  return keepsAxes ? affine() : Y_UP_TO_Z_UP;
}

/** An object on a bone that is left out hangs from that bone's stand-in, and so has to be sampled. */
function keptMount({ anchor, direct }: ObjectFacts["mount"], kept: KeptBones): ObjectFacts["mount"] {
  if (anchor.kind !== "bone") return { anchor, direct };
  return { anchor: boneAnchor(kept.standIn(anchor.name)), direct: direct && kept.parents.has(anchor.name) };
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
