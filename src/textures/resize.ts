/**
 * Resizes a picture by averaging the area that each new pixel covers. Image libraries weigh every colour by its alpha,
 * which is wrong where alpha is data, and leave black under what is clear, which a GPU then blends into the edges.
 */

import { fromSrgb, toSrgb } from "../math/srgb.js";
import { ALPHA, CHANNELS, FULL, type Picture, type Role, type Size, type Usage } from "./picture.js";

// A clear pixel keeps a little weight, so that an area that is all clear keeps its colour.
const LEAST_WEIGHT = 1e-6;

/** Turns a stored value from 0 to 1 into one that can be averaged. */
const DECODE: Record<Role, (value: number) => number> = {
  color: fromSrgb,
  normal: (value) => value * 2 - 1,
  data: (value) => value,
};

const ENCODE: Record<Role, (value: number) => number> = {
  color: toSrgb,
  normal: (value) => (value + 1) / 2,
  data: (value) => value,
};

export function resized(picture: Picture, { width, height }: Size, { role, isCutOut }: Usage): Picture {
  if (width === picture.width && height === picture.height) return picture;
  const decoded = Float64Array.from({ length: FULL + 1 }, (_, value) => DECODE[role](value / FULL));
  const encode = ENCODE[role];
  const [columns, rows] = [spans(picture.width, width), spans(picture.height, height)];
  const [from, data] = [picture.data, new Uint8Array(width * height * CHANNELS)];
  let to = 0;
  for (const row of rows) {
    for (const column of columns) {
      let [red, green, blue, alpha, weights] = [0, 0, 0, 0, 0];
      for (let y = 0; y < row.shares.length; y++) {
        let at = ((row.first + y) * picture.width + column.first) * CHANNELS;
        for (let x = 0; x < column.shares.length; x++, at += CHANNELS) {
          const share = row.shares[y] * column.shares[x];
          const weight = isCutOut ? share * (from[at + ALPHA] + LEAST_WEIGHT) : share;
          red += decoded[from[at]] * weight;
          green += decoded[from[at + 1]] * weight;
          blue += decoded[from[at + 2]] * weight;
          alpha += from[at + ALPHA] * share;
          weights += weight;
        }
      }
      const divisor = role === "normal" ? Math.sqrt(red * red + green * green + blue * blue) || 1 : weights;
      data[to++] = Math.round(encode(red / divisor) * FULL);
      data[to++] = Math.round(encode(green / divisor) * FULL);
      data[to++] = Math.round(encode(blue / divisor) * FULL);
      data[to++] = Math.round(alpha);
    }
  }
  return { width, height, data };
}

/** For each new pixel along one side: the first old pixel that it covers, and the share that each has in it. */
function spans(from: number, to: number): { first: number; shares: number[] }[] {
  return Array.from({ length: to }, (_, pixel) => {
    const [start, end] = [(pixel * from) / to, ((pixel + 1) * from) / to];
    const first = Math.floor(start);
    const shareOf = (old: number): number => (Math.min(old + 1, end) - Math.max(old, start)) / (end - start);
    return { first, shares: Array.from({ length: Math.ceil(end) - first }, (_, at) => shareOf(first + at)) };
  });
}
