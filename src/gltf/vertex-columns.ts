/** Converts a source's vertex attributes to the bundle's: transformed, skinned, and no wider than they need to be. */

import type { Skinning } from "../clip/mesh.js";
import { alignTo4 } from "../format/glb.js";
import { affine, determinant, inverse, length3, POSITION } from "../math/affine.js";
import { pickRows } from "../math/pick-rows.js";

/** One attribute of some vertices. Each row is padded to whole 32-bit words, as glTF asks. */
export interface Column {
  values: Float32Array | Uint16Array | Uint8Array;
  width: number;
  normalized?: boolean;
}

const UNORM16 = 65535;
const UNORM8 = 255;
// Directions are rounded to this many steps, so that those which differ only by noise can be welded.
const DIRECTION_STEPS = 1024;

export function rowBytes({ values, width }: Column): number {
  return alignTo4(width * values.BYTES_PER_ELEMENT);
}

export function pickColumn(column: Column, rows: Uint32Array): Column {
  return { ...column, values: pickRows(column.values, rowBytes(column) / column.values.BYTES_PER_ELEMENT, rows) };
}

/** Applies a matrix to a mesh's points and directions. */
export class Placement {
  readonly mirrors: boolean;
  readonly #linear: Float64Array;
  readonly #forNormals: Float64Array;

  /** Positions are rounded to multiples of `step`, which compress well. 0 leaves them as they are. */
  constructor(
    private readonly matrix: Float64Array,
    private readonly step: number,
  ) {
    this.mirrors = determinant(matrix, 0) < 0;
    this.#linear = affine(matrix).fill(0, POSITION);
    const m = inverse(this.#linear);
    this.#forNormals = affine([m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8], 0, 0, 0]);
  }

  positions(values: Float32Array): Float32Array {
    return transformed(this.matrix, values, this.step);
  }

  offsets(values: Float32Array): Float32Array {
    return transformed(this.#linear, values, this.step);
  }

  normals(values: Float32Array): Float32Array {
    return directions(this.#forNormals, values, 3);
  }

  /** A morph's normals are differences from the mesh's own. */
  normalChanges(changes: Float32Array, normals: Float32Array): Float32Array {
    const base = this.normals(normals);
    return this.normals(changes.map((change, at) => change + normals[at])).map((value, at) => value - base[at]);
  }

  tangents(values: Float32Array): Float32Array {
    const tangents = directions(this.#linear, values, 4);
    for (let at = 3; at < values.length; at += 4) tangents[at] = this.mirrors ? -values[at] : values[at];
    return tangents;
  }
}

/** Texture coordinates and colours are stored in 16 bits if they all lie between 0 and 1. */
export function unitRange(values: Float32Array, width: number): Column {
  const padded = width + (width % 2);
  const shorts = new Uint16Array((values.length / width) * padded);
  for (let row = 0, at = 0; at < values.length; row++) {
    for (let k = 0; k < width; k++, at++) {
      if (!(values[at] >= 0 && values[at] <= 1)) return { values, width };
      shorts[row * padded + k] = Math.round(values[at] * UNORM16);
    }
  }
  return { values: shorts, width, normalized: true };
}

/** JOINTS_n and WEIGHTS_n, with a row for each of the source's vertices. `jointOf` gives each rig node's joint. */
export function skinColumns(skinning: Skinning, jointOf: readonly number[]): [string, Column][] {
  const { limit } = skinning;
  // Weights of eight bits can move a blended vertex by up to a millimetre, so they are used only if they are exact.
  const whole = skinning.weights.every((weight) => Math.abs(weight * UNORM8 - Math.round(weight * UNORM8)) < 1e-3)
    ? UNORM8
    : UNORM16;
  const sets = limit > 4 && skinning.weights.some((weight, at) => weight > 0 && at % limit >= 4) ? 2 : 1;
  const vertexCount = skinning.doubts.length;
  const size = vertexCount * 4;
  const joints = Array.from({ length: sets }, () =>
    Math.max(...jointOf) > UNORM8 ? new Uint16Array(size) : new Uint8Array(size),
  );
  const weights = Array.from({ length: sets }, () => (whole === UNORM8 ? new Uint8Array(size) : new Uint16Array(size)));

  for (let vertex = 0; vertex < vertexCount; vertex++) {
    let left = whole;
    // The strongest weight takes the remainder, so that the weights add up exactly.
    for (let slot = Math.min(limit, sets * 4) - 1; slot >= 0; slot--) {
      const weight = slot === 0 ? left : Math.round(skinning.weights[vertex * limit + slot] * whole);
      left -= weight;
      weights[slot >> 2][vertex * 4 + (slot % 4)] = weight;
      joints[slot >> 2][vertex * 4 + (slot % 4)] = weight > 0 ? jointOf[skinning.nodes[vertex * limit + slot]] : 0;
    }
  }
  return joints.flatMap((values, set): [string, Column][] => [
    [`JOINTS_${set}`, { values, width: 4 }],
    [`WEIGHTS_${set}`, { values: weights[set], width: 4, normalized: true }],
  ]);
}

/** Adding 0 turns −0 into 0, here and below, so that equal values have equal bits. */
function transformed(m: Float64Array, points: Float32Array, step: number): Float32Array {
  const out = new Float32Array(points.length);
  for (let at = 0; at < points.length; at += 3) {
    for (let k = 0; k < 3; k++) {
      const value = m[k] * points[at] + m[3 + k] * points[at + 1] + m[6 + k] * points[at + 2] + m[POSITION + k];
      out[at + k] = (step > 0 ? Math.round(value / step) * step : value) + 0;
    }
  }
  return out;
}

function directions(m: Float64Array, vectors: Float32Array, width: number): Float32Array {
  const out = new Float32Array(vectors.length);
  for (let at = 0; at < vectors.length; at += width) {
    const x = m[0] * vectors[at] + m[3] * vectors[at + 1] + m[6] * vectors[at + 2];
    const y = m[1] * vectors[at] + m[4] * vectors[at + 1] + m[7] * vectors[at + 2];
    const z = m[2] * vectors[at] + m[5] * vectors[at + 1] + m[8] * vectors[at + 2];
    const scale = DIRECTION_STEPS / length3(x, y, z);
    // A face with no area has no direction, and glTF asks for one.
    if (!Number.isFinite(scale)) {
      out[at + 1] = 1;
      continue;
    }
    out[at] = Math.round(x * scale) / DIRECTION_STEPS + 0;
    out[at + 1] = Math.round(y * scale) / DIRECTION_STEPS + 0;
    out[at + 2] = Math.round(z * scale) / DIRECTION_STEPS + 0;
  }
  return out;
}
