/** Deforms a mesh as a game does, to compare it with the source's. */

import type { MorphTarget, Skinning, SourceMesh, Surface } from "../clip/mesh.js";
import { AFFINE, affine, multiply } from "../math/affine.js";

export interface SkinMesh {
  mesh: SourceMesh;
  /** A mesh that is not skinned has all its weight on its own node. */
  skinning: Skinning;
  surface: Surface;
  /** The index of its first morph among the rig's. */
  firstMorph: number;
}

/** The rig in one pose. */
export interface RigPose {
  /** For each node, the matrix that takes a mesh from where it is bound to where it is in this pose. */
  skinMatrices: Float64Array;
  morphWeights: Float64Array;
}

/** One mesh in one pose. */
export interface MeshPose {
  /** For each node, the matrix from the mesh object's own space to the world. */
  matrices: Float64Array;
  /** The vertices with their morphs applied, in the object's own space. */
  positions: Float32Array;
  /** Where the source has the vertices, in the world. */
  target: Float32Array;
}

export interface VertexDistance {
  metres: number;
  vertex: number;
}

export function rigidSkinning({ node, positions }: SourceMesh): Skinning {
  const count = positions.length / 3;
  return {
    limit: 1,
    nodes: new Uint16Array(count).fill(node),
    weights: new Float32Array(count).fill(1),
    doubts: new Uint8Array(count),
  };
}

export function poseMesh({ mesh, surface, firstMorph }: SkinMesh, pose: RigPose, target: Float32Array): MeshPose {
  const matrices = new Float64Array(pose.skinMatrices.length);
  for (let at = 0; at < matrices.length; at += AFFINE) multiply(matrices, at, pose.skinMatrices, at, mesh.bake, 0);
  const weights = pose.morphWeights.subarray(firstMorph, firstMorph + surface.morphs.length);
  return { matrices, positions: morphed(mesh.positions, surface.morphs, weights), target };
}

/** Returns `positions` itself if every weight is zero. */
export function morphed(
  positions: Float32Array,
  morphs: readonly MorphTarget[],
  weights: ArrayLike<number>,
): Float32Array {
  let out = positions;
  for (const [morph, { vertices, offsets }] of morphs.entries()) {
    const weight = weights[morph];
    if (weight === 0) continue;
    if (out === positions) out = positions.slice();
    for (let at = 0; at < vertices.length; at++)
      for (let k = 0; k < 3; k++) out[vertices[at] * 3 + k] += offsets[at * 3 + k] * weight;
  }
  return out;
}

/** Writes the weighted sum of the vertex's matrices. */
export function blendMatrices(out: Float64Array, skinning: Skinning, vertex: number, matrices: Float64Array): void {
  const { limit, nodes, weights } = skinning;
  for (let k = 0; k < AFFINE; k++) out[k] = 0;
  for (let slot = vertex * limit; slot < (vertex + 1) * limit && weights[slot] > 0; slot++) {
    const at = nodes[slot] * AFFINE;
    for (let k = 0; k < AFFINE; k++) out[k] += matrices[at + k] * weights[slot];
  }
}

const miss = affine();

/** Writes the vector from the skinned vertex to its target, and returns its squared length. */
export function missOf(skinning: Skinning, vertex: number, pose: MeshPose, out = miss): number {
  const { limit, nodes, weights } = skinning;
  const { matrices: m, positions, target } = pose;
  const x = positions[vertex * 3];
  const y = positions[vertex * 3 + 1];
  const z = positions[vertex * 3 + 2];
  let dx = target[vertex * 3];
  let dy = target[vertex * 3 + 1];
  let dz = target[vertex * 3 + 2];
  for (let slot = vertex * limit; slot < (vertex + 1) * limit && weights[slot] > 0; slot++) {
    const at = nodes[slot] * AFFINE;
    const weight = weights[slot];
    dx -= (m[at] * x + m[at + 3] * y + m[at + 6] * z + m[at + 9]) * weight;
    dy -= (m[at + 1] * x + m[at + 4] * y + m[at + 7] * z + m[at + 10]) * weight;
    dz -= (m[at + 2] * x + m[at + 5] * y + m[at + 8] * z + m[at + 11]) * weight;
  }
  out[0] = dx;
  out[1] = dy;
  out[2] = dz;
  return dx * dx + dy * dy + dz * dz;
}

export function furthestVertex(skinning: Skinning, pose: MeshPose): VertexDistance {
  let worst = 0;
  let furthest = 0;
  for (let vertex = 0; vertex < skinning.doubts.length; vertex++) {
    const squared = missOf(skinning, vertex, pose);
    if (squared <= worst) continue;
    worst = squared;
    furthest = vertex;
  }
  return { metres: Math.sqrt(worst), vertex: furthest };
}
