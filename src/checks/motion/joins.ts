import type { Vector3 } from "../../math/affine.js";
import { distanceToSegment, flat, subtract } from "../../math/vector.js";
import { type PoseOfState, stateOf } from "../../spec/rules.js";
import { CannotRun, type Finding } from "../check.js";
import type { ClipView } from "../clip-view.js";
import { type MotionCheck, type Subject, tooFar, worstOf } from "../subject.js";

export const startPose: MotionCheck = {
  code: "start-pose",
  threshold: 0.025,
  run: (subject, share) => join(subject, "start", subject.rules.from ?? [], share),
};

export const endPose: MotionCheck = {
  code: "end-pose",
  threshold: 0.025,
  run: (subject, share) => join(subject, "end", subject.clip.loop ? [] : (subject.rules.to ?? []), share),
};

/** Compares one end of the clip with the nearest of the poses that it may join. */
function* join(
  subject: Subject,
  end: "start" | "end",
  poses: readonly PoseOfState[],
  share: number,
): Iterable<Finding> {
  if (poses.length === 0) return;
  const { clip, anatomy } = subject;
  const [frame, inward] = end === "start" ? [1, 2] : [clip.frames, clip.frames - 1];
  const ours = withoutTravel(clip, frame);
  // The joining pose may come one frame beyond the clip, so the motion is extrapolated by up to one frame.
  const onward = withoutTravel(clip, inward).map((point, index) => subtract(ours[index], point));
  const flips = end === "start" && subject.state?.startsBackward ? FLIPS : [(points: Vector3[]) => points];

  const candidates = candidateFrames(subject, poses, end).flatMap((candidate) =>
    flips.map((flip) => {
      const theirs = flip(withoutTravel(candidate.other, candidate.frame), subject);
      return {
        ...candidate,
        ...worstOf(theirs.keys(), (index) => distanceToSegment(theirs[index], ours[index], onward[index])),
      };
    }),
  );
  const { item: nearest } = worstOf(candidates, ({ amount }) => -amount);
  const { bone } = anatomy.landmarks[nearest.item];
  const pose = `${nearest.other.name}'s frame ${nearest.frame}${flips.length > 1 ? ", turned round" : ""}`;
  const describe = (far: string): string =>
    `${bone} is ${far} from where it is in ${pose}, which this clip ${end === "start" ? "starts from" : "goes to"}.`;
  yield* tooFar(
    nearest.amount,
    share * anatomy.height,
    { frame, bone },
    describe,
    `Copy that pose to the clip's ${end === "start" ? "first" : "last"} frame.`,
  );
}

/** To flip a character's facing, a game either turns the character round or mirrors it so that the same side shows. */
const FLIPS = [
  (points: Vector3[]): Vector3[] => points.map(([x, y, z]) => [-x, y, -z]),
  (points: Vector3[], { anatomy }: Subject): Vector3[] =>
    anatomy.landmarks.map(({ twin }) => [points[twin][0], points[twin][1], -points[twin][2]]),
];

function withoutTravel(clip: ClipView, frame: number): Vector3[] {
  const root = flat(subtract(clip.pointOn(0, frame), clip.anatomy.restPoint(0)));
  return clip.landmarks(frame).map((point) => subtract(point, root));
}

/** Skips poses whose states have no clip yet. If every pose is skipped, the check cannot run. */
function candidateFrames(subject: Subject, poses: readonly PoseOfState[], end: "start" | "end") {
  const reasons: unknown[] = [];
  const candidates = poses.flatMap((pose) => {
    try {
      const other = subject.clipOf(stateOf(pose));
      const wanted =
        typeof pose === "string"
          ? end === "start"
            ? undefined
            : 1
          : pose.frame === "last"
            ? other.frames
            : pose.frame;
      if (wanted !== undefined && wanted > other.frames)
        throw new CannotRun(`${other.name} has no frame ${wanted}`, "Make that clip longer.");
      return (wanted === undefined ? other.allFrames : [wanted]).map((frame) => ({ other, frame }));
    } catch (reason) {
      if (!(reason instanceof CannotRun)) throw reason;
      reasons.push(reason);
      return [];
    }
  });
  if (candidates.length === 0) throw reasons[0];
  return candidates;
}
