/**
 * Some BVH files, such as LAFAN1's, rest with every bone along one axis, so that the legs lie beside the spine. Such a
 * pose does not show how a limb is rolled. A take does, by the way that the elbows and the knees bend.
 */

import type { Vector3 } from "../math/affine.js";
import { after, between, NO_TURN, type Rotation, roll, rotate, swing, undone } from "../math/rotation.js";
import { across, length, mean, scale, subtract, unit } from "../math/vector.js";
import type { Bone } from "./bones.js";
import type { Limb } from "./find-limbs.js";
import { lineIn } from "./fit.js";
import type { Humanoid } from "./humanoid.js";
import { nearestAxis } from "./nearest-axis.js";
import type { Pose } from "./poses.js";

/** A limb that is straighter than about 10° all through a take shows no hinge. */
const TELLING_BEND = 0.03;

/**
 * For the shoulders and the tops of the limbs, the turn from rest to about a T pose. For the first bone of a finger, it
 * is the usual turn on its hand.
 */
export function unfolded(take: readonly Pose[], body: Humanoid, upright: Rotation): Map<Bone, Rotation> {
  const turns = new Map<Bone, Rotation>();
  const usual = (bone: Bone, base: Bone, baseTurn: Rotation): Rotation =>
    after(
      baseTurn,
      take
        .map((pose) => after(undone(pose.turns[base.index]), pose.turns[bone.index]))
        .reduce((sum, turn, at) => between(sum, turn, 1 / (at + 1))),
    );
  const layOut = (limb: Limb, base: Bone, way: Vector3, bend: Vector3): void => {
    const [upper, lower] = limb;
    const along = unit(subtract(lower.head, upper.head));
    const bends = take.map((pose) =>
      across(rotate(undone(pose.turns[upper.index]), unit(lineIn(pose, limb.slice(1)))), along),
    );
    // The deepest bends count most, since a slight one is often not about the hinge.
    const hinge = mean(bends.map((each) => scale(each, length(each))));
    const start = usual(upper, base, upright);
    const aimed = after(swing(rotate(start, along), way), start);
    // A joint may be set askew, as an elbow is, but it bends toward one of its bone's axes.
    const turn =
      length(hinge) > TELLING_BEND ? after(roll(way, rotate(aimed, nearestAxis(hinge)), bend), aimed) : aimed;
    turns.set(upper, turn);
  };
  const chest = body.spine.at(-1) ?? body.hips;
  for (const [side, { shoulder, limb, palm, fingers }] of body.arms.entries()) {
    if (shoulder) turns.set(shoulder, usual(shoulder, chest, upright));
    layOut(limb, chest, [side === 0 ? 1 : -1, 0, 0], [0, 0, 1]);
    for (const [first] of fingers) if (first) turns.set(first, usual(first, palm, NO_TURN));
  }
  for (const { limb } of body.legs) layOut(limb, body.hips, [0, -1, 0], [0, 0, -1]);
  return turns;
}
