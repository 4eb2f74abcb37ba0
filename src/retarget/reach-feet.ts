/** Moves a pose's hips and bends its legs, so that the feet come to where they should be. */

import type { Vector3 } from "../math/affine.js";
import { after, type Rotation, rotate, swing } from "../math/rotation.js";
import { smoothStep } from "../math/smooth-step.js";
import { across, add, distance, flat, length, mean, scale, subtract, unit } from "../math/vector.js";

/** A leg before it is bent. */
export interface LegReach {
  /** The hip, the knee and the ankle. */
  joints: Vector3[];
  /** The way that the knee points. */
  kneecap: Vector3;
  /** Where the foot should go from there. */
  shift: Vector3;
  /** From 0 in the air to 1 on the floor. */
  contact: number;
}

/** How the hips move, about the point between the legs. */
export interface HipsMove {
  shift: Vector3;
  tilt: Rotation;
}

const SETTLING_STEPS = 4;
/** The share of the feet's disagreement that the hips take up by turning, and the most that they turn, in radians. */
const TILT_SHARE = 0.8;
const MOST_TILT = 0.35;

/**
 * The hips take up as much as they can, since that leaves the legs pointing as the source's do. A leg that is nearly
 * straight bends by 8° to shorten by 1%.
 */
export function moveHips(legs: readonly LegReach[]): HipsMove {
  const [left, right] = legs;
  const span = subtract(left.joints[0], right.joints[0]);
  const apart = across(subtract(left.shift, right.shift), unit(span));
  const share = TILT_SHARE * left.contact * right.contact;
  const tilt = swing(span, add(span, scale(apart, Math.min(share, (MOST_TILT * length(span)) / (length(apart) || 1)))));

  const total = Math.max(1, left.contact + right.contact);
  const rise = (left.shift[1] * left.contact + right.shift[1] * right.contact) / total;
  const move = { tilt, shift: add(flat(mean([left.shift, right.shift])), [0, rise, 0]) };
  for (let step = 0; step < SETTLING_STEPS; step++) {
    for (const [side, { joints }] of legs.entries()) {
      const line = lineOf(legs, side, move);
      const excess = length(line) - distance(joints[0], joints[1]) - distance(joints[1], joints[2]);
      if (excess > 0) move.shift = add(move.shift, scale(unit(line), excess));
    }
  }
  return move;
}

/** From a leg's hip to its ankle, once the hips have moved. A foot in the air rises or falls, to spare its knee. */
function lineOf(legs: readonly LegReach[], side: number, { shift, tilt }: HipsMove): Vector3 {
  const { joints, contact, shift: wanted } = legs[side];
  const half = scale(subtract(joints[0], legs[1 - side].joints[0]), 0.5);
  const miss = subtract(wanted, add(shift, subtract(rotate(tilt, half), half)));
  const line = subtract(joints[2], joints[0]);
  const [x, y, z] = add(line, miss);
  const reach = length(line);
  const hanging = -Math.sqrt(Math.max(0, reach * reach - x * x - z * z));
  const free = line[1] + (hanging - line[1]) * smoothStep(0.3, 0.6, -line[1] / reach);
  return [x, free + (y - free) * contact, z];
}

/** The further turns of a leg's thigh and shin. */
export function bendLeg(legs: readonly LegReach[], side: number, move: HipsMove) {
  const [hip, knee, ankle] = legs[side].joints;
  const [thigh, shin] = [subtract(knee, hip), subtract(ankle, knee)];
  const [upper, lower] = [length(thigh), length(shin)];
  const line = lineOf(legs, side, move);
  const [way, reach] = [unit(line), Math.max(1e-9, Math.min(length(line), upper + lower))];
  const along = Math.min(upper, (upper * upper - lower * lower + reach * reach) / (2 * reach));
  const aside = Math.sqrt(Math.max(0, upper * upper - along * along));

  const whole = swing(subtract(ankle, hip), line);
  const bent = across(rotate(whole, thigh), way);
  // A straight leg does not show which way it bends, so any added bend goes toward the kneecap.
  const kneecap = across(rotate(whole, legs[side].kneecap), way);
  const pole = add(bent, scale(kneecap, Math.max(0, aside - length(bent))));
  const newThigh = add(scale(way, along), scale(unit(pole), aside));
  const newShin = subtract(scale(way, reach), newThigh);
  return {
    thigh: after(swing(rotate(whole, thigh), newThigh), whole),
    shin: after(swing(rotate(whole, shin), newShin), whole),
  };
}
