/** Settings and measures that the tests of the body's parts share. */

import { Vector3 } from "three";
import type { Ground } from "../../src/controller/index.js";
import type { Figure } from "./figure.js";

export const MM = 1e-3;
export const FINE = 1 / 1000;
export const hits = (more = "") => `hits: { front: Front, back: Back, left: Left, right: Right, ${more} }\n`;
export const reach = (more: string) => `reaches: { block: { limb: leftArm, ${more} } }\n`;
export const slope: Ground = (point, normal) => {
  point.y = 0.5 + 0.4 * (point.x - 3) - 0.2 * (point.z + 2);
  Object.assign(normal, new Vector3(-0.4, 1, 0.2).normalize());
};

/** A bone's path. `events` happen before the steps of those numbers. */
export function trace(hero: Figure, bone: string, steps: number, events: Record<number, () => void>, seconds = FINE) {
  return Array.from({ length: steps }, (_, step) => {
    events[step]?.();
    hero.frames(1, seconds);
    return hero.at(bone);
  });
}
