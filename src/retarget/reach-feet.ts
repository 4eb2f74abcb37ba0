/** Moves a pose's hips and bends its legs, so that the feet come to where they should be. */

import type { Vector3 } from "../math/affine.js";
import { after, rotate, swing } from "../math/rotation.js";
import { across, add, distance, length, scale, subtract, unit } from "../math/vector.js";

/** A leg's hip, knee and ankle, before it is bent. */
export interface LegReach {
  joints: Vector3[];
  /** The way that the knee points. */
  kneecap: Vector3;
  /** Where the foot should go from there, and how much that matters, from 0 to 1. */
  shift: Vector3;
  weight: number;
}

const SETTLING_STEPS = 4;

/** The hips take up what the feet agree on, since that leaves the legs pointing as the source's do. */
export function hipsShift(legs: readonly LegReach[]): Vector3 {
  const total = legs.reduce((sum, { weight }) => sum + weight, 0);
  let shift = scale(legs.map((leg) => scale(leg.shift, leg.weight)).reduce(add), 1 / Math.max(1, total));
  for (let step = 0; step < SETTLING_STEPS; step++) {
    for (const leg of legs) {
      const [hip, knee, ankle] = leg.joints;
      const line = subtract(add(ankle, missOf(leg, shift)), hip);
      const excess = length(line) - distance(hip, knee) - distance(knee, ankle);
      if (excess > 0) shift = add(shift, scale(unit(line), excess));
    }
  }
  return shift;
}

/** What is left for a leg to do. A foot in the air goes with the hips. */
function missOf({ shift, weight }: LegReach, hips: Vector3): Vector3 {
  return scale(subtract(shift, hips), weight);
}

/** The further turns of the thigh and of the shin. */
export function bendLeg(leg: LegReach, hips: Vector3) {
  const [hip, knee, ankle] = leg.joints;
  const [thigh, shin] = [subtract(knee, hip), subtract(ankle, knee)];
  const [upper, lower] = [length(thigh), length(shin)];
  const line = subtract(add(ankle, missOf(leg, hips)), hip);
  const [way, reach] = [unit(line), Math.max(1e-9, Math.min(length(line), upper + lower))];
  const along = Math.min(upper, (upper * upper - lower * lower + reach * reach) / (2 * reach));
  const aside = Math.sqrt(Math.max(0, upper * upper - along * along));

  const whole = swing(subtract(ankle, hip), line);
  const bent = across(rotate(whole, thigh), way);
  // A straight leg does not show which way it bends, so any added bend goes toward the kneecap.
  const pole = add(bent, scale(across(rotate(whole, leg.kneecap), way), Math.max(0, aside - length(bent))));
  const newThigh = add(scale(way, along), scale(unit(pole), aside));
  const newShin = subtract(scale(way, reach), newThigh);
  return {
    thigh: after(swing(rotate(whole, thigh), newThigh), whole),
    shin: after(swing(rotate(whole, shin), newShin), whole),
  };
}
