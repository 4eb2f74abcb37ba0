/**
 * Converts the exporter's vertex attributes to the bundle's: transformed, skinned, and no wider than they need to be.
 */

import type { Accessor } from "@gltf-transform/core";
import type { Skinning } from "../clip/mesh.js";
import { affine, determinant, inverse, length3, POSITION, transformPoint, type Vector3 } from "../math/affine.js";
import type { Column } from "./vertex-table.js";

const UNORM16 = 65535;
const UNORM8 = 255;

export function readFloats(accessor: Accessor): Float32Array<ArrayBuffer> {
  const width = accessor.getElementSize();
  const values = new Float32Array(accessor.getCount() * width);
  const element: number[] = [];
  for (let index = 0; index < accessor.getCount(); index++)
    values.set(accessor.getElement(index, element), index * width);
  return values;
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

  positions(values: Float32Array): Column {
    return mapVectors(values, 3, (point) => this.#rounded(transformPoint(this.matrix, 0, ...point)));
  }

  offsets(values: Float32Array): Column {
    return mapVectors(values, 3, (offset) => this.#rounded(transformPoint(this.#linear, 0, ...offset)));
  }

  normals(values: Float32Array): Column {
    return mapVectors(values, 3, (normal) => unit(transformPoint(this.#forNormals, 0, ...normal)));
  }

  /** A morph's normals are differences from the mesh's own. */
  normalOffsets(offsets: Float32Array, normals: Float32Array): Column {
    const base = this.normals(normals).values;
    const morphed = this.normals(offsets.map((offset, at) => offset + normals[at])).values;
    return {
      width: 3,
      values: Float32Array.from(morphed, (value, at) => Math.round((value - base[at]) * 1024) / 1024 + 0),
    };
  }

  tangents(values: Float32Array): Column {
    const column = mapVectors(values, 4, (tangent) => unit(transformPoint(this.#linear, 0, ...tangent)));
    for (let at = 3; at < values.length; at += 4) column.values[at] = this.mirrors ? -values[at] : values[at];
    return column;
  }

  #rounded(point: Vector3): number[] {
    return this.step > 0 ? point.map((value) => Math.round(value / this.step) * this.step + 0) : point;
  }
}

/** Texture coordinates and colours are stored in 16 bits if they all lie between 0 and 1. */
export function unitRange(values: Float32Array<ArrayBuffer>, width: number): Column {
  if (values.some((value) => !(value >= 0 && value <= 1))) return { values, width };
  return { values: Uint16Array.from(values, (value) => Math.round(value * UNORM16)), width, normalized: true };
}

/** JOINTS_n and WEIGHTS_n. `vertices` gives Blender's vertex for each row, and `jointOf` each rig node's joint. */
export function skinColumns(
  skinning: Skinning,
  vertices: Uint32Array,
  jointOf: readonly number[],
): Map<string, Column> {
  const { limit } = skinning;
  // Weights of eight bits can move a blended vertex by up to a millimetre, so they are used only if they are exact.
  const whole = skinning.weights.every((weight) => Math.abs(weight * UNORM8 - Math.round(weight * UNORM8)) < 1e-3)
    ? UNORM8
    : UNORM16;
  const sets = limit > 4 && skinning.weights.some((weight, at) => weight > 0 && at % limit >= 4) ? 2 : 1;
  const size = vertices.length * 4;
  const joints = Array.from({ length: sets }, () =>
    Math.max(...jointOf) > UNORM8 ? new Uint16Array(size) : new Uint8Array(size),
  );
  const weights = Array.from({ length: sets }, () => (whole === UNORM8 ? new Uint8Array(size) : new Uint16Array(size)));

  for (const [row, vertex] of vertices.entries()) {
    let left = whole;
    // The strongest weight takes the remainder, so that the weights add up exactly.
    for (let slot = Math.min(limit, sets * 4) - 1; slot >= 0; slot--) {
      const weight = slot === 0 ? left : Math.round(skinning.weights[vertex * limit + slot] * whole);
      left -= weight;
      weights[slot >> 2][row * 4 + (slot % 4)] = weight;
      joints[slot >> 2][row * 4 + (slot % 4)] = weight > 0 ? jointOf[skinning.nodes[vertex * limit + slot]] : 0;
    }
  }
  return new Map<string, Column>(
    joints.flatMap((values, set): [string, Column][] => [
      [`JOINTS_${set}`, { values, width: 4 }],
      [`WEIGHTS_${set}`, { values: weights[set], width: 4, normalized: true }],
    ]),
  );
}

function mapVectors(values: Float32Array, width: number, change: (vector: Vector3) => number[]): Column {
  const mapped = new Float32Array(values.length);
  for (let at = 0; at < values.length; at += width)
    mapped.set(change([values[at], values[at + 1], values[at + 2]]), at);
  return { values: mapped, width };
}

/** The result is rounded, so that normals that differ only by noise can be welded. */
function unit(vector: Vector3): number[] {
  const length = length3(...vector);
  return length > 0 ? vector.map((value) => Math.round((value / length) * 2 ** 10) / 2 ** 10 + 0) : [0, 1, 0];
}
