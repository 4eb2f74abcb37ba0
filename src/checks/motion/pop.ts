import { ACTIVE } from "../../format/state-windows.js";
import { clipFramesOf } from "../../format/timing.js";
import type { Vector3 } from "../../math/affine.js";
import { distance } from "../../math/vector.js";
import type { Finding } from "../check.js";
import { type MotionCheck, type Subject, tooFar } from "../subject.js";

// A step is a pop if it is this many times as long as the steps before and after it.
const TIMES_NEIGHBOURS = 3;
// In a spike, the bone comes back to within this share of how far it went.
const RETURNS_WITHIN = 0.5;
const SNAP_FRAMES = 3;

interface Pop {
  frame: number;
  bone: string;
  isSpike: boolean;
  metres: number;
  allowed: number;
}

/** Finds a bone that leaves its path for one frame, or jumps to another path in one frame. */
export const pop: MotionCheck = {
  code: "pop",
  threshold: 0.03,
  *run(subject, share): Iterable<Finding> {
    const worstByFrame = new Map<number, Pop>();
    for (const found of pops(subject, share * subject.anatomy.height)) {
      if (found.metres > (worstByFrame.get(found.frame)?.metres ?? 0)) worstByFrame.set(found.frame, found);
    }
    for (const { frame, bone, isSpike, metres, allowed } of worstByFrame.values()) {
      const describe = (far: string): string =>
        isSpike
          ? `${bone} leaves its path by ${far} for this one frame.`
          : `${bone} jumps ${far} on this frame, far more than before or after.`;
      yield* tooFar(
        metres,
        allowed,
        { frame, bone },
        describe,
        "Look for a stray key, a flipped rotation, or an IK limb that snaps.",
      );
    }
  },
};

function* pops({ clip, anatomy, rules, state }: Subject, least: number): Iterable<Pop> {
  // An attack is meant to snap into its hit, and out of it.
  const hits = (state?.windows ?? []).filter(({ name }) => name === ACTIVE).map(clipFramesOf);
  const strikes = hits.flatMap(({ first, last }) => [first, last + 1]);
  const mayJump = (frame: number): boolean =>
    (rules.snaps && frame <= SNAP_FRAMES) || strikes.includes(frame) || clip.stepsInto(frame);
  // A loop's seam has checks of its own.
  const last = clip.loop?.ends === "closed" ? clip.frames + 1 : clip.frames;

  for (const { node, offset, bone } of anatomy.landmarks) {
    const path: Vector3[] = Array.from({ length: last }, (_, index) => clip.pointOn(node, index + 1, offset));
    // steps[k] leads into frame k + 1.
    const steps = path.map((point, index) => (index > 0 ? distance(point, path[index - 1]) : 0));
    for (let index = 1; index < last; index++) {
      if (steps[index] <= least) continue;
      const frame = index + 1;
      const [before, after = 0, later = 0] = [steps[index - 1], steps[index + 1], steps[index + 2]];
      const out = Math.min(steps[index], after);
      const returns = frame < last && distance(path[index - 1], path[index + 1]) < out * RETURNS_WITHIN;
      const spikeAllowed = least + (TIMES_NEIGHBOURS - 1) * Math.max(before, later);
      const jumpAllowed = least + TIMES_NEIGHBOURS * Math.max(before, after);
      if (returns && out > spikeAllowed && !hits.some(({ first, last }) => frame >= first && frame <= last)) {
        yield { frame, bone, isSpike: true, metres: out, allowed: spikeAllowed };
      } else if (last > 2 && steps[index] > jumpAllowed && !mayJump(frame)) {
        yield { frame, bone, isSpike: false, metres: steps[index], allowed: jumpAllowed };
      }
    }
  }
}
