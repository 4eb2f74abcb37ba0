import { type Curve, sampleCurve } from "../math/curve.js";
import type { MovingParts, Rotations } from "./moving-parts.js";
import { blendRotations } from "./pose.js";

export interface PlacedCurve extends Curve {
  /** The offset of the curve's values in a pose. */
  offset: number;
}

const share = new Float64Array(1);

/**
 * A clip laid out for playing, with one row of values for each time at which any channel has a key. Sampling takes one
 * search and one pass over a row. The clip has no playback state, so all instances share it.
 */
export class PackedClip {
  /** The parts in which the clip ever differs from the pose that it is based on. */
  readonly parts: MovingParts;
  /** A pose that holds the values of all the channels that do not change. */
  readonly #base: Float32Array;
  readonly #seconds: Float64Array;
  readonly #rows: Float32Array;
  /**
   * The pose offset of each value in a row. A row has the blended values, then the stepped values, then quaternions.
   */
  readonly #blended: Int32Array;
  readonly #stepped: Int32Array;
  readonly #rotations: Rotations;

  constructor(base: Float32Array, curves: readonly PlacedCurve[], parts: MovingParts) {
    this.#base = base.slice();
    for (const { seconds, values, offset } of curves) if (seconds.length === 1) this.#base.set(values, offset);
    const moving = curves.filter(({ seconds }) => seconds.length > 1);
    const changing = new Set(moving.map(({ offset }) => offset));
    this.parts = parts.only(
      ({ offset, count }) =>
        changing.has(offset) || base.subarray(offset, offset + count).some((value, k) => value !== this.#base[offset + k]),
    );
    const blended = moving.filter(({ stepped, path }) => !stepped && path !== "rotation");
    const stepped = moving.filter((curve) => curve.stepped);
    const rotations = moving.filter((curve) => !curve.stepped && curve.path === "rotation");
    const offsetsOf = (curve: PlacedCurve): number[] =>
      Array.from({ length: widthOf(curve) }, (_, k) => curve.offset + k);
    this.#blended = Int32Array.from(blended.flatMap(offsetsOf));
    this.#stepped = Int32Array.from(stepped.flatMap(offsetsOf));
    this.#rotations = {
      offsets: Int32Array.from(rotations, ({ offset }) => offset),
      columns: Int32Array.from(rotations, (_, k) => k * 4),
    };
    this.#seconds = Float64Array.from(new Set([0, ...moving.flatMap(({ seconds }) => [...seconds])])).sort();

    const width = this.#blended.length + this.#stepped.length + rotations.length * 4;
    const rows = new Float64Array(this.#seconds.length * width);
    let column = 0;
    for (const curve of [...blended, ...stepped, ...rotations]) {
      let key = 0;
      for (const [row, time] of this.#seconds.entries())
        key = sampleCurve(rows, row * width + column, curve, time, key);
      column += widthOf(curve);
    }
    // A file's rotations may be stored in too few bits to have unit length.
    for (let end = width; rotations.length > 0 && end <= rows.length; end += width)
      for (let at = end - rotations.length * 4; at < end; at += 4) normalise(rows, at);
    this.#rows = new Float32Array(rows);
  }

  /** The time is `clock[0]`, in seconds. It comes in an array, because a number that is passed to a call is allocated. */
  sample(clock: Float64Array, pose: Float32Array): void {
    const time = clock[0];
    const seconds = this.#seconds;
    const rows = this.#rows;
    let row = 0;
    for (let last = seconds.length - 1; row < last; ) {
      const middle = (row + last + 1) >> 1;
      if (seconds[middle] <= time) row = middle;
      else last = middle - 1;
    }
    const next = Math.min(row + 1, seconds.length - 1);
    const t = next > row ? Math.max(0, time - seconds[row]) / (seconds[next] - seconds[row]) : 0;
    const blended = this.#blended;
    const stepped = this.#stepped;
    const rotations = this.#rotations;
    const width = blended.length + stepped.length + rotations.offsets.length * 4;
    const apart = (next - row) * width;

    pose.set(this.#base);
    let at = row * width;
    for (let k = 0; k < blended.length; k++, at++) pose[blended[k]] = rows[at] + (rows[at + apart] - rows[at]) * t;
    for (let k = 0; k < stepped.length; k++, at++) pose[stepped[k]] = rows[at];
    share[0] = t;
    blendRotations(rotations, 0, rotations.offsets.length, pose, rows, at, rows, at + apart, share);
  }
}

function normalise(rows: Float64Array, at: number): void {
  const length = Math.sqrt(rows[at] ** 2 + rows[at + 1] ** 2 + rows[at + 2] ** 2 + rows[at + 3] ** 2);
  for (let k = at; k < at + 4; k++) rows[k] /= length;
}

function widthOf({ values, seconds }: Curve): number {
  return values.length / seconds.length;
}
