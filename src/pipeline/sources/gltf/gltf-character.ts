/** The parts of a glTF file that make up the character, and its rig. */

import type { RigProperty } from "../../../clip/properties.js";
import { inverse, length3, longestAxis, POSITION, product } from "../../../math/affine.js";
import { groupBy } from "../../../math/group-by.js";
import { Z_UP_TO_Y_UP } from "../../../passes/to-game-space.js";
import { planRig } from "../common/plan-rig.js";
import type { BoneFacts, ObjectFacts, RigFacts } from "../common/rig-facts.js";
import type { SourceRig } from "../common/source.js";
import type { Chooser } from "../common/source-request.js";
import { restWorlds } from "./bind-pose.js";
import type { Helper } from "./bundle-helpers.js";
import { chooseObjects, type GltfObject } from "./choose-objects.js";
import { type Armature, findArmature } from "./find-armature.js";
import { matrixAt } from "./node-tree.js";
import type { GltfFile } from "./open-gltf.js";

interface Parts {
  file: GltfFile;
  armature: Armature;
  objects: GltfObject[];
  /** Each node's world matrix at rest, on glTF's axes. */
  rests: Float64Array;
}

export interface GltfCharacter extends Parts {
  rig: SourceRig;
  /** For each of the rig's properties, the node that holds its value. */
  helpers: Helper[];
  withMorphs: boolean;
}

/** From glTF's world to the space that every source gives its matrices in. */
export const TO_SOURCE = inverse(Z_UP_TO_Y_UP);

/** The length of a bone that has neither a child nor a parent to tell it by. */
const LONE_BONE_METRES = 0.1;
const LEAST_BONE_METRES = 1e-4;

export function findCharacter(chooser: Chooser, file: GltfFile, armatureName?: string): GltfCharacter {
  const { own: armature, others } = findArmature(chooser, file, armatureName);
  const objects = chooseObjects(chooser, file, armature, others);
  const parts = { file, armature, objects, rests: restWorlds(file.outline, armature) };
  const properties = propertiesOf(parts);
  return {
    ...parts,
    rig: { ...planRig(chooser, rigFactsOf(parts)), properties: properties.map(({ property }) => property) },
    helpers: properties.map(({ helper }) => helper),
    withMorphs: chooser.settings.export.morphs,
  };
}

function rigFactsOf(parts: Parts): RigFacts {
  const { file, armature, rests } = parts;
  const worldOf = (node: number): number[] => [...product(TO_SOURCE, matrixAt(rests, node))];
  const moved = new Set(file.outline.takes.flatMap((take) => take.moved));
  const rigid = new Map(parts.objects.filter(({ skin }) => skin === undefined).map(({ node, name }) => [node, name]));
  const objects = parts.objects.map(({ name, node, skin }): ObjectFacts => {
    const isInRig = node === armature.node || armature.bones.includes(node);
    return {
      id: name,
      name,
      // A skinned mesh is read in the rest pose, so its space is the world's.
      world: worldOf(skin === undefined ? node : -1),
      keepsAxes: true,
      skinned: skin !== undefined,
      hasUnweighted: false,
      hasDeformers: false,
      moves: moved.has(node) && !isInRig,
      mount: mountOn(parts, rigid, isInRig ? node : file.outline.nodes[node].parent),
    };
  });
  return {
    file: file.name,
    metresPerUnit: 1,
    armature: { name: armature.name, world: worldOf(armature.node), keepsAxes: true },
    bones: boneFactsOf(parts),
    objects,
    holders: objects.flatMap(({ skinned, mount: { anchor } }) =>
      anchor.kind === "bone" && !skinned ? anchor.name : [],
    ),
  };
}

function mountOn(parts: Parts, rigid: ReadonlyMap<number, string>, node: number): ObjectFacts["mount"] {
  const { armature, file } = parts;
  if (node === armature.node || node < 0) return { anchor: { kind: "armature" }, direct: node === armature.node };
  const [{ name, parent }, id] = [file.outline.nodes[node], rigid.get(node)];
  if (armature.bones.includes(node)) return { anchor: { kind: "bone", name }, direct: true };
  if (id !== undefined) return { anchor: { kind: "object", id }, direct: true };
  return { ...mountOn(parts, rigid, parent), direct: false };
}

function boneFactsOf(parts: Parts): BoneFacts[] {
  const { file, armature, rests } = parts;
  const { nodes, skins } = file.outline;
  const joints = new Set(armature.skins.flatMap((skin) => skins[skin].joints));
  const toArmature = inverse(matrixAt(rests, armature.node));
  const lengths = boneLengths(parts);
  return armature.bones.map((node) => ({
    name: nodes[node].name,
    parent: lengths.has(nodes[node].parent) ? nodes[nodes[node].parent].name : null,
    rest: [...product(toArmature, matrixAt(rests, node))],
    length: (lengths.get(node) ?? 0) / (longestAxis(matrixAt(rests, node), 0) || 1),
    deforms: joints.has(node) || joints.size === 0,
    segments: 1,
    carrier: null,
  }));
}

/**
 * glTF has no lengths. A bone reaches to the child that lies most nearly along its Y axis, and a bone with no child is
 * half as long as its parent. The lengths are in metres.
 */
function boneLengths({ file, armature, rests }: Parts): Map<number, number> {
  const { nodes } = file.outline;
  const childrenOf = groupBy(armature.bones, (node) => nodes[node].parent);
  const lengths = new Map<number, number>();
  for (const node of armature.bones) {
    const own = matrixAt(rests, node);
    const reaches = (childrenOf.get(node) ?? []).map((child) => {
      const [x, y, z] = matrixAt(rests, child)
        .subarray(POSITION)
        .map((value, k) => value - own[POSITION + k]);
      const length = length3(x, y, z);
      return { length, along: (x * own[3] + y * own[4] + z * own[5]) / length };
    });
    const [best] = reaches.filter(({ length }) => length > LEAST_BONE_METRES).sort((a, b) => b.along - a.along);
    const parentLength = lengths.get(nodes[node].parent);
    lengths.set(node, best?.length ?? (parentLength === undefined ? LONE_BONE_METRES : parentLength / 2));
  }
  return lengths;
}

function propertiesOf({ file, objects }: Parts): { helper: Helper; property: RigProperty }[] {
  const { helpers } = file.outline;
  const visibilities = objects.flatMap(({ name, node }) => {
    const helper = helpers.find((each) => each.kind === "visibility" && each.mesh === node);
    return helper ? { helper, property: { kind: "visibility" as const, width: 1, holder: name, skinnedTo: [] } } : [];
  });
  const curves = helpers.flatMap((helper) =>
    helper.kind === "curve"
      ? { helper, property: { kind: "curve" as const, width: 1, holder: helper.name, node: -1 } }
      : [],
  );
  return [...visibilities, ...curves];
}
