/** Checks that the trunk moves only a little. */

import type { BodyPart } from "../../clip/body-parts.js";
import { distance } from "../../math/vector.js";
import type { ClipView } from "../clip-view.js";
import { type MotionCheck, tooFar, worstOf } from "../subject.js";

const TRUNK: BodyPart[] = ["hips", "chest", "head"];
const LIMBS: BodyPart[] = ["leftHand", "rightHand", "leftFoot", "rightFoot"];
// The trunk may move by this share of the distance that the limbs move.
const SHARE_OF_LIMBS = 0.5;

export const staysNear: MotionCheck = {
  code: "stays-near",
  threshold: 0.18,
  *run({ clip, rules, anatomy, clipOf }, share) {
    if (!rules.staysNear) return;
    const other = clipOf(rules.staysNear);
    const { item, amount } = furthest(clip, TRUNK, other);
    const bone = anatomy.body[item.part];
    const describe = (far: string): string =>
      `${bone} is ${far} from where it is in ${other.name}, which this clip must stay near.`;
    yield* tooFar(amount, share * anatomy.height, { frame: item.frame, bone }, describe, "Make the reaction smaller.");
  },
};

export const mostlyLimbs: MotionCheck = {
  code: "mostly-limbs",
  threshold: 0.08,
  *run({ clip, rules, anatomy }, share) {
    if (!rules.mostlyLimbs) return;
    const { item, amount } = furthest(clip, TRUNK, clip);
    const allowed = Math.max(share * anatomy.height, SHARE_OF_LIMBS * furthest(clip, LIMBS, clip, "hips").amount);
    const bone = anatomy.body[item.part];
    const describe = (far: string): string =>
      `${bone} moves ${far}, but this clip should move the limbs and leave the head and body nearly still.`;
    yield* tooFar(amount, allowed, { frame: item.frame, bone }, describe, "Move the body less.");
  },
};

/**
 * Finds the part and frame furthest from the first frame of `start`. With a `carrier`, positions are relative to that
 * part.
 */
function furthest(clip: ClipView, parts: readonly BodyPart[], start: ClipView, carrier?: BodyPart) {
  const place = (view: ClipView, part: BodyPart, frame: number) => {
    const [point, origin] = [view.position(part, frame), carrier ? view.position(carrier, frame) : [0, 0, 0]];
    return point.map((value, axis) => value - origin[axis]) as typeof point;
  };
  const points = clip.allFrames.flatMap((frame) => parts.map((part) => ({ frame, part })));
  return worstOf(points, ({ frame, part }) => distance(place(clip, part, frame), place(start, part, 1)));
}
