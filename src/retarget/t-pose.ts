/**
 * Brings a humanoid's rest pose to a T pose: facing +Z, with the arms out, the palms down and the feet flat. Two rigs
 * in that pose are alike whatever their own rest poses and bone rolls, so a turn from it means the same on both.
 */

import type { Vector3 } from "../math/affine.js";
import { after, angleOf, NO_TURN, type Rotation, roll, rotate, swing, undone } from "../math/rotation.js";
import { angleBetween, flat, mean, scale, subtract } from "../math/vector.js";
import { type Bone, lineTo } from "./bones.js";
import type { Limb } from "./find-limbs.js";
import { type Arm, type Humanoid, spanOf } from "./humanoid.js";
import { FORWARD, LEFT, type Stance, UP } from "./stance.js";

/** A smaller bend at rest is often not about the joint's hinge. */
const TELLING_BEND = Math.PI / 9;
/** A smaller slant of the hips or the shoulders is how the character was made, and no pose. */
const TELLING_SLANT = Math.PI / 60;
const DOWN = scale(UP, -1);

/** For each bone, the turn in the world from its rest to the T pose. */
export function turnsToT(body: Humanoid, bones: readonly Bone[], stance: Stance): Rotation[] {
  const { upright, flat: flatPoses, unfolds } = stance;
  const turns = new Map(unfolds);
  const levelled = (pair: readonly { limb: Limb }[]): Rotation => {
    const slant = swing(rotate(upright, spanOf(pair.map(({ limb }) => limb))), LEFT);
    return !unfolds && angleOf(slant) > TELLING_SLANT ? after(slant, upright) : upright;
  };
  const [pelvis, chest] = [levelled(body.legs), levelled(body.arms)];
  turns.set(body.hips, pelvis);
  for (const [at, bone] of body.spine.entries()) turns.set(bone, at < body.spine.length - 1 ? upright : chest);
  for (const bone of body.neck) turns.set(bone, upright);

  for (const [side, arm] of body.arms.entries()) {
    if (arm.shoulder && !unfolds) turns.set(arm.shoulder, chest);
    const outward = scale(LEFT, side === 0 ? 1 : -1);
    straightenHand(
      turns,
      arm,
      straighten(turns, arm.limb, unfolds?.get(arm.limb[0]) ?? chest, outward, FORWARD),
      outward,
    );
  }
  for (const [side, { limb, toe }] of body.legs.entries()) {
    straighten(turns, limb, unfolds?.get(limb[0]) ?? pelvis, DOWN, scale(FORWARD, -1));
    const { turns: own, heads } = flatPoses[side];
    const foot = limb[2];
    const ahead = unfolds ? subtract(foot.tail, foot.head) : rotate(undone(upright), FORWARD);
    const pointing = toe ? subtract(heads[toe.index], heads[foot.index]) : rotate(own[foot.index], ahead);
    for (const bone of toe ? [foot, toe] : [foot]) turns.set(bone, after(roll(UP, pointing, FORWARD), own[bone.index]));
  }
  return bones.map((bone) => turns.get(lineTo(bone).findLast((each) => turns.has(each)) ?? bone) ?? upright);
}

function step(from: Bone, to: Bone): Vector3 {
  return subtract(to.head, from.head);
}

/** Adds to a turn so that it takes `rest` to `way`. */
function aimed(turn: Rotation, rest: Vector3, way: Vector3): Rotation {
  return after(swing(rotate(turn, rest), way), turn);
}

/** Lays a limb along `way`, so that it would bend toward `bend`. Returns the turn of its lower bone. */
function straighten(
  turns: Map<Bone, Rotation>,
  [upper, lower, end]: Limb,
  above: Rotation,
  way: Vector3,
  bend: Vector3,
) {
  const [first, second] = [step(upper, lower), step(lower, end)];
  let top = aimed(above, first, way);
  if (angleBetween(first, second) > TELLING_BEND) top = after(roll(way, rotate(top, second), bend), top);
  const bottom = aimed(top, second, way);
  turns.set(upper, top).set(lower, bottom);
  return bottom;
}

function straightenHand(turns: Map<Bone, Rotation>, { limb, palm, fingers }: Arm, forearm: Rotation, outward: Vector3) {
  const knuckles = fingers.slice(1).flatMap((finger) => finger.slice(0, 1));
  let hand = forearm;
  if (knuckles.length > 0) hand = aimed(hand, subtract(mean(knuckles.map(({ head }) => head)), limb[2].head), outward);
  if (knuckles.length > 1)
    hand = after(roll(outward, rotate(hand, step(knuckles[knuckles.length - 1], knuckles[0])), FORWARD), hand);
  turns.set(limb[2], hand).set(palm, hand);

  // A folded skeleton's fingers have a turn on their hand already.
  const [thumb] = fingers[0];
  if (thumb) turns.set(thumb, after(hand, turns.get(thumb) ?? NO_TURN));
  // Fingers are uncurled, and keep their spread. The thumb stays as it is, since rigs agree on no pose for it.
  for (const finger of fingers.slice(1)) {
    const usual = turns.get(finger[0]);
    let turn = after(hand, usual ?? NO_TURN);
    let way = usual && outward;
    for (const [at, bone] of finger.entries()) {
      const next = finger[at + 1] ?? bone.children[0];
      if (next) {
        way ??= flat(rotate(turn, step(bone, next)));
        turn = aimed(turn, step(bone, next), way);
      }
      turns.set(bone, turn);
    }
  }
}
