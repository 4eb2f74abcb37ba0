/** Shares a limb's twist among the bones along it, so that the skin does not wring at one joint. */

import type { Vector3 } from "../math/affine.js";
import { about, after, type Rotation, twistOf, undone } from "../math/rotation.js";
import { smoothStep } from "../math/smooth-step.js";
import { distanceToSegment, dot, length, subtract } from "../math/vector.js";
import { TWIST } from "./bone-names.js";
import { type Bone, isWithin } from "./bones.js";
import { type Carriers, isCarriedBy } from "./carriers.js";

/** A bone, and how far along its part of the limb it starts, from 0 to 1. */
export type TwistBone = [bone: Bone, share: number];

/** How far a twist bone may lie from the line between the joints, as a share of that line. */
const MOST_ASIDE = 0.15;

/** The bones that twist between two joints. If the second hangs from one of them, the first joint's own bone counts. */
export function twistBones(carriers: Carriers, top: Bone, next: Bone): TwistBone[] {
  const line = subtract(next.head, top.head);
  const found = [...carriers.keys()].filter(
    (bone) =>
      bone !== top &&
      !bone.isTip &&
      isCarriedBy(carriers, bone, top) &&
      !isCarriedBy(carriers, bone, next) &&
      (isWithin(next, bone) || TWIST.test(bone.word)) &&
      distanceToSegment(bone.head, top.head, line) < MOST_ASIDE * length(line),
  );
  return [...(found.some((bone) => isWithin(next, bone)) ? [top] : []), ...found].map((bone) => [
    bone,
    dot(subtract(bone.head, top.head), line) / dot(line, line),
  ]);
}

/**
 * How far `own` is twisted from `base` about the limb's axis in the T pose. The result fades to 0 where the twist
 * would jump: near half a turn, and where the limb points the opposite way.
 */
export function twistFrom(base: Rotation, own: Rotation, axis: Vector3): number {
  const turn = after(undone(base), own);
  const angle = twistOf(turn, axis);
  const certainty = Math.hypot(turn[3], dot([turn[0], turn[1], turn[2]], axis));
  return angle * smoothStep(0.1, 0.4, certainty) * smoothStep(Math.PI, 0.75 * Math.PI, Math.abs(angle));
}

export function twisted(turn: Rotation, axis: Vector3, radians: number): Rotation {
  return after(turn, about(axis, radians));
}
