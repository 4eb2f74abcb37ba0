/** Chooses how a compact model stores one vertex attribute, by what is smallest when it is sent. Nothing is lost. */

import { deflateSync } from "fflate";
import { type Encoder, exponential } from "./packers.js";

export interface StoredAttribute {
  bytes: Uint8Array;
  /** Absent if the bytes are plain. */
  meshopt?: { filter?: string };
}

// A file is also kept and read without gzip, so each of its own bytes counts for this much.
const UNZIPPED_WEIGHT = 1 / 16;
// How well a view compresses is judged from this much of it.
const SAMPLE_BYTES = 2 ** 16;

/**
 * Pass `gridExponent` for positions, which are whole multiples of 2 to that power. meshopt's exponential filter can
 * store them as integers, which compress better than floats. An attribute whose values recur far apart does better with
 * no meshopt, which hides them from gzip.
 */
export function smallestStorage(
  plain: Uint8Array,
  stride: number,
  encoder: Encoder,
  gridExponent?: number,
): StoredAttribute {
  const encoded = (bytes: Uint8Array, filter?: string): StoredAttribute => ({
    bytes: encoder.encodeGltfBuffer(bytes, bytes.length / stride, stride, "ATTRIBUTES"),
    meshopt: { filter },
  });
  const options = [encoded(plain), { bytes: plain }];
  if (gridExponent !== undefined) {
    const floats = new Float32Array(plain.buffer, plain.byteOffset, plain.length / 4);
    for (const { bytes } of exponential(floats, gridExponent)) options.push(encoded(bytes, "EXPONENTIAL"));
  }
  const costs = options.map(({ bytes }) => {
    // Node's own zlib gives other bytes on other processors, and a build must be the same on all of them.
    const sample = bytes.subarray(0, SAMPLE_BYTES);
    return bytes.length * (deflateSync(sample).length / sample.length + UNZIPPED_WEIGHT);
  });
  return options[costs.indexOf(Math.min(...costs))];
}
