/**
 * Legs of other proportions carry a planted foot away from its place. This finds, for each frame, the least and
 * smoothest shift of each foot along the floor that keeps it where it was planted.
 */

import type { Vector3 } from "../math/affine.js";
import { median } from "../math/median.js";
import { add, distance, flat, length, scale, subtract } from "../math/vector.js";

/** A heel or a toe on each frame, in the character's size. */
export interface SolePath {
  source: Vector3[];
  /** How far the source's is above its place on a flat foot. */
  lifts: number[];
  /** The character's own. */
  own: Vector3[];
}

export interface Footwork {
  /** For each leg, its heel and any toe. */
  soles: SolePath[][];
  /** How far the source's hips end from their start. */
  travel: number;
  fps: number;
  legLength: number;
  /** How much of the source's own slipping is kept, so that longer legs do not make it worse. */
  slipShare: number;
}

// These are shares of the leg's length.
export const ON_FLOOR = 0.05;
export const OFF_FLOOR = 0.2;
const STAYS_IN_PLACE = 0.5;
/** A sole that slips this far in a second is held half as firmly as a still one. */
const SLIP_A_SECOND = 0.2;
/** For the report, a sole is planted if it slips less than this in a second. */
const PLANTED_SLIP_A_SECOND = 0.3;
/** The most slip that may be added, so that a clip ends with no shift and joins others as its source does. */
const SLIP_TO_END_UNSHIFTED = 0.004;

/** How long a shift takes to die away, on a free foot and on a planted one. */
const FREE_SECONDS = 0.06;
const PLANTED_SECONDS = 30;
const PINNED = 1e12;

const STILL: Vector3 = [0, 0, 0];

/** For each leg, its shift on each frame. */
export function footShifts(work: Footwork): Vector3[][] {
  const { fps, legLength, slipShare } = work;
  const ground = groundStep(work);
  return work.soles.map((soles) => {
    const steps = soles[0].own.slice(1).map((_, from) => {
      let [weight, pull] = [(FREE_SECONDS * fps) ** 2, STILL];
      for (const { source, own } of soles) {
        const slip = subtract(stepOf(source, from), ground);
        // A foot that is still counts as planted at any height, since it may stand on a step, or the floor may be off.
        const speed = (length(slip) * fps) / legLength;
        const hold = (1 + (speed / SLIP_A_SECOND) ** 2) ** -1.5;
        const stiffness = (PLANTED_SECONDS * fps * hold) ** 2;
        weight += stiffness;
        pull = add(pull, scale(subtract(add(ground, scale(slip, slipShare)), stepOf(own, from)), stiffness));
      }
      return { weight, wanted: scale(pull, 1 / weight), isHeld: weight > fps ** 2 };
    });
    const [pinned, free] = [solve(steps, true), solve(steps, false)];
    const slips = steps.map(({ isHeld }, at) => (isHeld ? distance(stepOf(pinned, at), stepOf(free, at)) : 0));
    return slips.reduce((sum, slip) => sum + slip, 0) < SLIP_TO_END_UNSHIFTED * legLength ? pinned : free;
  });
}

/** The furthest that a planted sole slides, past what the source's does. */
export function addedSlide(work: Footwork): number {
  const ground = groundStep(work);
  const mostSlip = (PLANTED_SLIP_A_SECOND * work.legLength) / work.fps;
  let most = 0;
  for (const { source, lifts, own } of work.soles.flat()) {
    let [theirs, ours] = [STILL, STILL];
    for (let from = 0; from + 1 < own.length; from++) {
      const slip = subtract(stepOf(source, from), ground);
      const isPlanted = isDown(lifts, from, work.legLength) && length(slip) < mostSlip;
      theirs = isPlanted ? add(theirs, slip) : STILL;
      ours = isPlanted ? add(ours, subtract(stepOf(own, from), ground)) : STILL;
      most = Math.max(most, length(ours) - length(theirs));
    }
  }
  return most;
}

function stepOf(path: readonly Vector3[], from: number): Vector3 {
  return flat(subtract(path[from + 1], path[from]));
}

function isDown(lifts: readonly number[], from: number, legLength: number): boolean {
  return Math.max(lifts[from], lifts[from + 1]) < ON_FLOOR * legLength;
}

/** Under a walk that stays in place, the floor moves backward by this much on each frame. */
function groundStep({ soles, travel, legLength }: Footwork): Vector3 {
  if (travel > STAYS_IN_PLACE * legLength) return STILL;
  const steps = soles
    .flat()
    .flatMap(({ source, lifts }) =>
      source.slice(1).flatMap((_, from) => (isDown(lifts, from, legLength) ? [stepOf(source, from)] : [])),
    );
  const ground: Vector3 = [median(steps.map(([x]) => x)), 0, median(steps.map(([, , z]) => z))];
  // In a walk the feet take turns. If they move together, the whole body is sliding.
  const [left, right] = soles.map(([heel]) => heel.source);
  const apart = left.slice(1).filter((_, from) => distance(stepOf(left, from), stepOf(right, from)) > length(ground));
  return apart.length > left.length / 4 ? ground : STILL;
}

/**
 * Minimises the squares of the shifts, plus each step's weight times the square of its miss. The first shift is 0.
 * The equations are tridiagonal, so one sweep each way solves them.
 */
function solve(steps: readonly { weight: number; wanted: Vector3 }[], pinsEnd: boolean): Vector3[] {
  // All that comes before a frame acts on it as one spring, of this stiffness and toward this shift.
  const springs = [{ stiffness: PINNED, toward: STILL }];
  for (const { weight, wanted } of steps) {
    const { stiffness, toward } = springs[springs.length - 1];
    const passed = (stiffness * weight) / (stiffness + weight);
    springs.push({ stiffness: passed + 1, toward: scale(add(toward, wanted), passed / (passed + 1)) });
  }
  const shifts = springs.map(({ toward }) => toward);
  if (pinsEnd) shifts[steps.length] = STILL;
  for (let at = steps.length - 1; at >= 0; at--) {
    const [{ stiffness, toward }, { weight, wanted }] = [springs[at], steps[at]];
    const pulls = add(scale(toward, stiffness), scale(subtract(shifts[at + 1], wanted), weight));
    shifts[at] = scale(pulls, 1 / (stiffness + weight));
  }
  return shifts;
}
