import type { Blow } from "./brawler.js";

/** A victim with this much damage is launched twice as fast. */
const DOUBLING_DAMAGE = 70;

export interface Knockback {
  /** Metres a second. */
  forward: number;
  up: number;
  /** Frames. */
  hitstun: number;
  hitpause: number;
}

export function knockbackOf({ damage, angle = 0, speed = 0 }: Blow, victimDamage: number): Knockback {
  const launch = speed * (1 + victimDamage / DOUBLING_DAMAGE);
  return {
    forward: launch * sine(90 - angle),
    up: launch * sine(angle),
    hitstun: Math.round(9 + 3 * launch),
    hitpause: Math.round(4 + damage / 2),
  };
}

/** Bhaskara's approximation, which is within 0.002. Engines may round `Math.sin` differently, and desync a match. */
export function sine(degrees: number): number {
  const turned = ((degrees % 360) + 360) % 360;
  const half = turned % 180;
  const product = half * (180 - half);
  return ((turned < 180 ? 4 : -4) * product) / (40500 - product);
}
