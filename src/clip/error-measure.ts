/** The single measure of error: how far a viewer could see a node move between two world matrices, in metres. */

import type { RigNode } from "./rig.js";

/** Even a bone with no vertices is measured this far out. */
export const LEAST_REACH = 0.03;

export type Extent = Pick<RigNode, "length" | "reach">;

/** The largest error at these points: the head, the tail, and the node's reach in both directions along each axis. */
export function nodeError(a: Float64Array, i: number, b: Float64Array, j: number, extent: Extent): number {
  const x = a[i + 9] - b[j + 9];
  const y = a[i + 10] - b[j + 10];
  const z = a[i + 11] - b[j + 11];
  const { reach, length } = extent;
  let extra = 0;
  for (let k = 0; k < 9; k += 3) {
    const dx = a[i + k] - b[j + k];
    const dy = a[i + k + 1] - b[j + k + 1];
    const dz = a[i + k + 2] - b[j + k + 2];
    const squared = dx * dx + dy * dy + dz * dz;
    const along = x * dx + y * dy + z * dz;
    extra = Math.max(extra, reach * (reach * squared + 2 * Math.abs(along)));
    if (k === 3) extra = Math.max(extra, length * (length * squared + 2 * along));
  }
  return Math.sqrt(x * x + y * y + z * z + extra);
}

/**
 * The error in the worst direction, which is never less than `nodeError`.
 *
 * Vertices do not lie on the axes, so the reducer uses this measure to keep them within the tolerance too.
 */
export function sphereError(a: Float64Array, i: number, b: Float64Array, j: number, extent: Extent): number {
  let total = 0;
  let largest = 0;
  for (let k = 0; k < 9; k += 3) {
    const dx = a[i + k] - b[j + k];
    const dy = a[i + k + 1] - b[j + k + 1];
    const dz = a[i + k + 2] - b[j + k + 2];
    const squared = dx * dx + dy * dy + dz * dz;
    total += squared;
    largest = Math.max(largest, squared);
  }
  const x = a[i + 9] - b[j + 9];
  const y = a[i + 10] - b[j + 10];
  const z = a[i + 11] - b[j + 11];
  // A small turn moves two axes, so half of the total is the turn's angle squared.
  const swing = Math.sqrt(Math.max(total / 2, largest));
  return Math.sqrt(x * x + y * y + z * z) + swing * Math.max(extent.reach, extent.length);
}

/** Where a clip is furthest from Blender. */
export interface WorstError {
  metres: number;
  /** In frames from 0. */
  time: number;
  node: string;
}
