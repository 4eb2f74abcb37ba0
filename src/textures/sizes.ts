/** The size that an image is given. */

import type { Size } from "./picture.js";

/** The side of the blocks that a GPU's formats are made of. */
export const BLOCK = 4;
/** The limit of Basis Universal's build for WebAssembly. */
export const MOST_PIXELS_AT_ONCE = 12 * 2 ** 20;

export function longestSide({ width, height }: Size): number {
  return Math.max(width, height);
}

/** The size with the same aspect whose longer side is at most `maxSize`. */
export function fitted(size: Size, maxSize: number): Size {
  const scale = Math.min(1, maxSize / longestSide(size));
  return eachSide(size, (side) => Math.max(1, Math.round(side * scale)));
}

/** Sides are rounded up, unless that passes `maxSize`. */
export function inBlocks(size: Size, maxSize: number): Size {
  return eachSide(size, (side) => Math.min(Math.ceil(side / BLOCK), Math.floor(maxSize / BLOCK)) * BLOCK);
}

export function eachSide({ width, height }: Size, change: (side: number) => number): Size {
  return { width: change(width), height: change(height) };
}
