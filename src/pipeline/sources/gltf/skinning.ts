/** Morphs and skins a mesh as glTF says, with all of its weights. */

import { AFFINE, affine, inverse, POSITION } from "../../../math/affine.js";
import type { FileMesh } from "./read-mesh.js";

export function morphedPositions({ positions, morphs }: FileMesh, weights: ArrayLike<number>): Float32Array {
  const moved = positions.slice();
  for (const [index, { vertices, offsets }] of morphs.entries()) addRows(moved, vertices, offsets, weights[index]);
  return moved;
}

/** Adds `weight` times each of the vectors to its row. */
export function addRows(out: Float32Array, rows: Uint32Array, vectors: Float32Array, weight: number): void {
  for (let at = 0; at < rows.length && weight !== 0; at++)
    for (let k = 0; k < 3; k++) out[rows[at] * 3 + k] += vectors[at * 3 + k] * weight;
}

/** Each vertex's blend of its joints' matrices. */
export function blendedMatrices(
  { weightCounts, joints, weights }: FileMesh,
  matrices: readonly Float64Array[],
): Float64Array {
  const blended = new Float64Array(weightCounts.length * AFFINE);
  for (let vertex = 0, next = 0; vertex < weightCounts.length; vertex++) {
    for (const end = next + weightCounts[vertex]; next < end; next++) {
      const matrix = matrices[joints[next]];
      for (let k = 0; k < AFFINE; k++) blended[vertex * AFFINE + k] += matrix[k] * weights[next];
    }
  }
  return blended;
}

/** For normals: the inverse transpose of each matrix. */
export function normalMatrices(matrices: Float64Array): Float64Array {
  const out = new Float64Array(matrices.length);
  for (let at = 0; at < matrices.length; at += AFFINE) {
    const m = inverse(affine(matrices.subarray(at, at + AFFINE)));
    out.set([m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]], at);
  }
  return out;
}

interface Rows {
  /** The vertex of each row. */
  vertexOf(row: number): number;
  width?: number;
  arePoints?: boolean;
}

/** Multiplies the first three numbers of each row by its vertex's matrix. */
export function transformRows(
  values: Float32Array,
  m: Float64Array,
  { vertexOf, width = 3, arePoints }: Rows,
): Float32Array {
  const out = values.slice();
  for (let row = 0, at = 0; at < values.length; row++, at += width) {
    const i = vertexOf(row) * AFFINE;
    for (let k = 0; k < 3; k++) {
      const turned = m[i + k] * values[at] + m[i + 3 + k] * values[at + 1] + m[i + 6 + k] * values[at + 2];
      out[at + k] = arePoints ? turned + m[i + POSITION + k] : turned;
    }
  }
  return out;
}

export function transformPoints(points: Float32Array, matrices: Float64Array): Float32Array {
  return transformRows(points, matrices, { vertexOf: (row) => row, arePoints: true });
}
