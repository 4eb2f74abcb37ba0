/** Carries a clip between any two skeletons, bone by bone, by a map that is given. Both must face the same way. */

import { after, NO_TURN, type Rotation, swing } from "../math/rotation.js";
import { add, distance, scale, subtract } from "../math/vector.js";
import { type Bone, isWithin, jointsUnder, lineTo, pointsAlongY, type Rigged } from "./bones.js";
import { completePose, headOn, inCarryingOrder } from "./carriers.js";
import { angleErrors, type Fit, type Segment } from "./fit.js";
import type { Links } from "./links.js";
import { type Pose, posesOf, worldsOf } from "./poses.js";

export function fitCreature(from: Rigged, onto: Rigged, links: Links): Fit {
  const pairs = new Map([...links].map(([bone, link]) => [bone, link.from]));
  const above = (bone: Bone): Bone | undefined => lineTo(bone).findLast((top) => top !== bone && pairs.has(top));
  const stretches = [...pairs].flatMap(([bone, theirs]): Segment[] => {
    const top = above(bone);
    const theirTop = top && pairs.get(top);
    return top && theirTop && isWithin(theirs, theirTop)
      ? [
          [
            [top, bone],
            [theirTop, theirs],
          ],
        ]
      : [];
  });
  // The top bone's way to the next is only the creature's height, and a bone that forks has no one way to point.
  const segments = stretches.filter(
    ([[top]]) => top.parent && stretches.filter(([[other]]) => other === top).length === 1,
  );
  const size =
    sizeOf(
      [...pairs.keys()],
      stretches.map(([own]) => own),
    ) /
    sizeOf(
      [...pairs.values()],
      stretches.map(([, theirs]) => theirs),
    );

  const aims = new Map<Bone, Rotation>(
    segments.map(([[a, b], [c, d]]) => [a, swing(subtract(b.head, a.head), subtract(d.head, c.head))]),
  );
  // A limb of one bone has only its tail to point with, which means something only if bones lie along their Y axes.
  for (const [bone, theirs] of pointsAlongY(onto.bones) ? pairs : []) {
    const [next, other] = jointsUnder(theirs);
    if (bone.tip && next && !other)
      aims.set(bone, swing(subtract(bone.tail, bone.head), subtract(next.head, theirs.head)));
  }
  const order = inCarryingOrder(new Map(onto.bones.map((bone) => [bone, bone.parent])));
  const topOf = new Map(stretches.map(([[, bone], [theirTop]]) => [bone, theirTop]));

  const poseOf = (theirs: Pose): Pose => {
    const pose: Pose = { turns: [], heads: [] };
    for (const [bone, carrier] of order) {
      const [own, top] = [pairs.get(bone), topOf.get(bone)];
      if (own) {
        pose.turns[bone.index] = after(theirs.turns[own.index], aims.get(bone) ?? NO_TURN);
        // The source's bone may also move from its place on the bone above it, as hips and loose feet do.
        const moved = subtract(theirs.heads[own.index], top ? headOn(theirs, top, own) : own.head);
        const place = carrier && above(bone) ? headOn(pose, carrier, bone) : bone.head;
        pose.heads[bone.index] = top || !above(bone) ? add(place, scale(moved, size)) : place;
      }
      completePose(pose, [[bone, carrier]]);
    }
    return pose;
  };
  return {
    links,
    prepare: async () => (motion) => {
      const theirs = posesOf(motion, from.nodes, [...new Set(pairs.values())]);
      const poses = theirs.map(poseOf);
      return {
        worlds: worldsOf(poses, onto.nodes, onto.bones),
        quality: angleErrors(segments, poses, theirs),
        matched: (point) => scale(point, size),
      };
    },
  };
}

/** A creature's travel goes by how high it stands. One that lies flat, as a snake does, goes by its length. */
function sizeOf(bones: readonly Bone[], stretches: readonly (readonly Bone[])[]): number {
  const total = stretches.reduce((sum, [a, b]) => sum + distance(a.head, b.head), 0);
  const heights = bones.map(({ head }) => head[1]);
  return Math.max(heights.reduce((sum, y) => sum + y, 0) / heights.length - Math.min(0, ...heights), total / 20) || 1;
}
