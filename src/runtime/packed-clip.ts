import { type Curve, sampleCurve } from "../math/curve.js";
import type { Columns, MovingParts } from "./moving-parts.js";
import { blendRotations } from "./pose.js";
import { shared } from "./shared.js";

export interface PlacedCurve extends Curve {
  /** The offset of the curve's values in a pose. */
  offset: number;
}

/** Which of a row's values go where in a pose. Each entry of `rotations` stands for a quaternion. */
type RowLayout = Record<"blended" | "stepped" | "rotations", Columns>;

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
  readonly #width: number;
  readonly #whole: RowLayout;
  readonly #layoutOf: (parts: MovingParts) => RowLayout;

  constructor(base: Float32Array, curves: readonly PlacedCurve[], parts: MovingParts) {
    this.#base = base.slice();
    for (const { seconds, values, offset } of curves) if (seconds.length === 1) this.#base.set(values, offset);
    const moving = curves.filter(({ seconds }) => seconds.length > 1);
    const changing = new Set(
      moving.flatMap((curve) => Array.from({ length: widthOf(curve) }, (_, k) => curve.offset + k)),
    );
    this.parts = parts.only(
      ({ offset, count }) =>
        changing.has(offset) ||
        base.subarray(offset, offset + count).some((value, k) => value !== this.#base[offset + k]),
    );
    this.#seconds = Float64Array.from(new Set([0, ...moving.flatMap(({ seconds }) => [...seconds])])).sort();
    this.#width = moving.reduce((sum, curve) => sum + widthOf(curve), 0);
    this.#rows = rowsOf(moving, this.#seconds, this.#width);
    const whole = layoutOf(moving);
    this.#whole = whole;
    this.#layoutOf = shared((wanted: MovingParts) => narrowed(whole, wanted));
  }

  /**
   * The time is `clock[0]`, in seconds. It comes in an array, because a number that is passed to a call is allocated.
   * If only some parts are `wanted`, the rest of the pose is valid, but need not be the clip's.
   */
  sample(clock: Float64Array, pose: Float32Array, wanted?: MovingParts): void {
    const time = clock[0];
    const seconds = this.#seconds;
    const rows = this.#rows;
    const row = rowAt(seconds, clock);
    const next = Math.min(row + 1, seconds.length - 1);
    const t = next > row ? Math.max(0, time - seconds[row]) / (seconds[next] - seconds[row]) : 0;
    const { blended, stepped, rotations } = wanted === undefined ? this.#whole : this.#layoutOf(wanted);
    const from = row * this.#width;
    const to = next * this.#width;

    pose.set(this.#base);
    for (let k = 0; k < blended.offsets.length; k++) {
      const column = blended.columns[k];
      const before = rows[from + column];
      pose[blended.offsets[k]] = before + (rows[to + column] - before) * t;
    }
    for (let k = 0; k < stepped.offsets.length; k++) pose[stepped.offsets[k]] = rows[from + stepped.columns[k]];
    share[0] = t;
    blendRotations(rotations, 0, rotations.offsets.length, pose, rows, from, rows, to, share);
  }
}

/** The last row that is not after the time in `clock[0]`, or else the first. */
function rowAt(seconds: Float64Array, clock: Float64Array): number {
  const time = clock[0];
  let last = seconds.length - 1;
  if (time >= seconds[last]) return last;
  if (!(time > 0)) return 0;
  // Most clips have a row on every frame, so the first guess is nearly always right.
  let row = ((time / seconds[last]) * last) | 0;
  if (seconds[row] <= time && time < seconds[row + 1]) return row;
  for (row = 0; row < last; ) {
    const middle = (row + last + 1) >> 1;
    if (seconds[middle] <= time) row = middle;
    else last = middle - 1;
  }
  return row;
}

/** The curves' values lie side by side in a row. */
function rowsOf(curves: readonly PlacedCurve[], seconds: Float64Array, width: number): Float32Array {
  const rows = new Float64Array(seconds.length * width);
  let column = 0;
  for (const curve of curves) {
    let key = 0;
    for (const [row, time] of seconds.entries()) {
      key = sampleCurve(rows, row * width + column, curve, time, key);
      // A file's rotations may be stored in too few bits to have unit length.
      if (kindOf(curve) === "rotations") normalise(rows, row * width + column);
    }
    column += widthOf(curve);
  }
  return new Float32Array(rows);
}

function layoutOf(curves: readonly PlacedCurve[]): RowLayout {
  const entries: Record<keyof RowLayout, Entry[]> = { blended: [], stepped: [], rotations: [] };
  let column = 0;
  for (const curve of curves) {
    const kind = kindOf(curve);
    const count = kind === "rotations" ? 1 : widthOf(curve);
    for (let k = 0; k < count; k++) entries[kind].push({ offset: curve.offset + k, column: column + k });
    column += widthOf(curve);
  }
  return {
    blended: columnsOf(entries.blended),
    stepped: columnsOf(entries.stepped),
    rotations: columnsOf(entries.rotations),
  };
}

function narrowed({ blended, stepped, rotations }: RowLayout, wanted: MovingParts): RowLayout {
  const offsets = new Set([...wanted.numbers, ...wanted.rotations.offsets]);
  const narrow = (all: Columns): Columns =>
    columnsOf(
      Array.from(all.offsets, (offset, k) => ({ offset, column: all.columns[k] })).filter(({ offset }) =>
        offsets.has(offset),
      ),
    );
  return { blended: narrow(blended), stepped, rotations: narrow(rotations) };
}

type Entry = Record<"offset" | "column", number>;

function columnsOf(entries: readonly Entry[]): Columns {
  return {
    offsets: Int32Array.from(entries, ({ offset }) => offset),
    columns: Int32Array.from(entries, ({ column }) => column),
  };
}

function kindOf({ stepped, path }: Curve): keyof RowLayout {
  if (stepped) return "stepped";
  return path === "rotation" ? "rotations" : "blended";
}

function normalise(rows: Float64Array, at: number): void {
  const length = Math.sqrt(rows[at] ** 2 + rows[at + 1] ** 2 + rows[at + 2] ** 2 + rows[at + 3] ** 2);
  for (let k = at; k < at + 4; k++) rows[k] /= length;
}

function widthOf({ values, seconds }: Curve): number {
  return values.length / seconds.length;
}
