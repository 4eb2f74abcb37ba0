import { AFFINE, affine, copyAffine, multiply } from "../math/affine.js";
import { compose, TRS } from "../math/trs.js";
import type { PoseLayout } from "./bundle.js";

/** 16 numbers, column by column, as WebGL and three.js have them. */
export type Matrix = { [index: number]: number };

const trs = new Float64Array(TRS);
const [local, world, joined] = [affine(), affine(), affine()];

/**
 * Writes a node's matrix in the character's space. Pass the character's world matrix as `placement` to get the matrix
 * in world space.
 */
export function nodeMatrix(
  layout: PoseLayout,
  pose: Float32Array,
  node: number,
  out: Matrix,
  placement?: Matrix,
): void {
  for (let at = node; at >= 0; at = layout.nodes[at].parent) {
    for (let k = 0; k < TRS; k++) trs[k] = pose[at * TRS + k];
    compose(at === node ? world : local, 0, trs, 0, true);
    if (at !== node) putUnderLocal();
  }
  if (placement) {
    for (let k = 0; k < AFFINE; k++) local[k] = placement[k + Math.floor(k / 3)];
    putUnderLocal();
  }
  for (let k = 0; k < AFFINE; k++) out[k + Math.floor(k / 3)] = world[k];
  out[3] = out[7] = out[11] = 0;
  out[15] = 1;
}

function putUnderLocal(): void {
  multiply(joined, 0, local, 0, world, 0);
  copyAffine(world, 0, joined, 0);
}
