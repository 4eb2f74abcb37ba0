/**
 * The rest pose is the pose that the meshes were bound in. A skin gives its joints only in the space of its vertices,
 * which may be in other units, on other axes or quantised, so that space has to be found in the world first.
 */

import {
  affine,
  determinant,
  inverse,
  longestAxis,
  POSITION,
  positionDistance,
  product,
  uniformScale,
} from "../../../math/affine.js";
import { narrowed } from "../common/narrowed.js";
import { QUANTIZATION } from "./extensions.js";
import type { Armature } from "./find-armature.js";
import { localMatrix, matrixAt, worldsOf } from "./node-tree.js";
import type { Outline, OutlineSkin } from "./outline.js";

interface Bind {
  node: number;
  inverseBind: Float64Array;
  isWeighted: boolean;
}

const SAME = 1e-4;
const SAME_SCALE = 0.05;

/** Each node's world matrix at rest. A node that no skin places keeps its default transform. */
export function restWorlds(outline: Outline, armature: Armature): Float64Array {
  const locals = outline.nodes.map(localMatrix);
  const placed = new Map<number, Float64Array>();
  const current = (): Float64Array => worldsOf(outline, (node) => locals[node], placed);
  const weightedCount = (binds: Bind[]): number => binds.filter(({ isWeighted }) => isWeighted).length;
  const skins = armature.skins
    .map((skin) => ({ skin, binds: bindsOf(outline, armature, skin) }))
    .sort((a, b) => weightedCount(b.binds) - weightedCount(a.binds));

  for (const { skin, binds } of skins) {
    if (binds.every(({ node }) => placed.has(node))) continue;
    const worlds = current();
    const spaceBy = ({ node, inverseBind }: Bind): Float64Array => product(matrixAt(worlds, node), inverseBind);
    const telling = narrowed(binds, ({ isWeighted }) => isWeighted);
    if (telling.every((bind) => sizeOf(spaceBy(bind)) > 0) && areAlike(telling.map(spaceBy))) {
      for (const { node } of telling) placed.set(node, matrixAt(worlds, node));
      continue;
    }
    const shared = telling.find(({ node }) => placed.has(node));
    const space = shared ? spaceBy(shared) : likeliestSpace(outline, armature, skin, binds, worlds);
    for (const { node, inverseBind } of binds)
      if (!placed.has(node)) placed.set(node, product(space, inverse(inverseBind)));
  }
  return current();
}

/** For each joint of a skin, the matrix that takes a vertex into the world. */
export function skinMatrices({ joints, inverseBinds }: OutlineSkin, worlds: Float64Array): Float64Array[] {
  return joints.map((joint, at) => product(matrixAt(worlds, joint), affine(inverseBinds[at])));
}

export function areAlike(matrices: readonly Float64Array[]): boolean {
  const [first] = matrices;
  const allowed = (k: number): number => SAME * (k < POSITION ? longestAxis(first, 0) : 1);
  return matrices.every((matrix) => matrix.every((value, k) => Math.abs(value - first[k]) <= allowed(k)));
}

/** The joints whose bind matrices say where they were, from the top down. */
function bindsOf({ nodes, skins, meshes }: Outline, { bones }: Armature, skin: number): Bind[] {
  const { joints, inverseBinds } = skins[skin];
  const used = new Set(nodes.flatMap((node) => (node.skin === skin ? meshes[node.mesh ?? -1].usedJoints : [])));
  const binds = joints.map((node, at) => ({ node, inverseBind: affine(inverseBinds[at]), isWeighted: used.has(at) }));
  // Some exporters write the identity for every joint, or for each that has no weights.
  const isBlank = ({ inverseBind }: Bind): boolean => areAlike([affine(), inverseBind]);
  if (binds.every(isBlank)) return [];
  const isTop = ({ node }: Bind): boolean => node === bones[0];
  return binds
    .filter((bind) => sizeOf(bind.inverseBind) > 0 && (bind.isWeighted || isTop(bind) || !isBlank(bind)))
    .sort((a, b) => bones.indexOf(a.node) - bones.indexOf(b.node));
}

/**
 * Exporters put vertices in the space of the world, the armature or the mesh, so this picks the one that fits best. A
 * space that has been scaled or quantised since has lost its origin, so there the top joint stays where it is.
 */
function likeliestSpace(
  outline: Outline,
  armature: Armature,
  skin: number,
  binds: readonly Bind[],
  worlds: Float64Array,
): Float64Array {
  const sizes = binds.map(({ node, inverseBind }) => sizeOf(product(matrixAt(worlds, node), inverseBind)));
  const size = sizes.sort((a, b) => a - b)[sizes.length >> 1];
  const usual = [-1, armature.node, outline.nodes.findIndex((node) => node.skin === skin)]
    .map((node) => matrixAt(worlds, node))
    .filter((space) => sizeOf(space) > 0);
  const isQuantised = outline.extensionsUsed.includes(QUANTIZATION);
  const intact = usual.filter(
    (space) => size === 0 || (!isQuantised && Math.abs(sizeOf(space) / size - 1) < SAME_SCALE),
  );
  const aroundTop = (space: Float64Array): Float64Array => {
    const scaled = product(space, uniformScale(size / sizeOf(space)));
    const [bound, shown] = [product(scaled, inverse(binds[0].inverseBind)), matrixAt(worlds, binds[0].node)];
    return scaled.map((value, k) => (k < POSITION ? value : value + shown[k] - bound[k]));
  };
  const misfit = (space: Float64Array): number =>
    binds.reduce(
      (sum, { node, inverseBind }) =>
        sum + positionDistance(product(space, inverse(inverseBind)), 0, matrixAt(worlds, node), 0),
      0,
    );
  return (intact.length > 0 ? intact : usual.map(aroundTop)).sort((a, b) => misfit(a) - misfit(b))[0];
}

function sizeOf(matrix: Float64Array): number {
  return Math.cbrt(Math.abs(determinant(matrix, 0)));
}
