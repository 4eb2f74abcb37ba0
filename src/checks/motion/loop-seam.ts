import { ancestorsOf } from "../../clip/rig.js";
import { POSITION, transformPoint, type Vector3 } from "../../math/affine.js";
import { distance, length, scale, subtract } from "../../math/vector.js";
import { findTravel } from "../../passes/root-travel.js";
import type { Anatomy } from "../anatomy.js";
import { CannotRun } from "../check.js";
import type { ClipView } from "../clip-view.js";
import { type MotionCheck, tooFar, worstOf } from "../subject.js";

// At the seam a bone may move, or change speed, this many times as much as it does elsewhere.
const TIMES_ELSEWHERE = 2;
const LEAST_FRAMES = 4;
const LEAST_LEGS = 2;
/** A loop that carries the body less than this share of its height has drifted, and was not meant to travel. */
export const LEAST_TRAVEL = 0.1;

export const loopSeam: MotionCheck = {
  code: "loop-seam",
  threshold: 0.015,
  *run({ clip, anatomy }, share) {
    const seam = seamOf(clip);
    if (!seam) return;
    const { item, amount } = worstOf(seam.gaps.keys(), (index) => seam.gaps[index] - seam.expected[index]);
    const { bone } = anatomy.landmarks[item];
    const [frame, start] = [clip.loop?.ends === "closed" ? clip.frames + 1 : clip.frames, clip.loop?.start];
    const describe = (far: string): string => `${bone} jumps ${far} when the loop goes back to frame ${start}.`;
    const allowed = share * anatomy.height + seam.gaps[item] - amount;
    yield* tooFar(
      seam.gaps[item],
      allowed,
      { frame, bone },
      describe,
      `Copy frame ${start}'s pose to the end of the action.`,
    );
  },
};

export const loopVelocity: MotionCheck = {
  code: "loop-velocity",
  threshold: 0.005,
  *run({ clip, anatomy, thresholdOf }, share) {
    const seam = seamOf(clip);
    // A jump in pose is also a jump in speed, and one finding is enough. Stepped motion has no speed to compare.
    if (
      !seam ||
      seam.stepped ||
      seam.gaps.some((gap, index) => gap - seam.expected[index] > thresholdOf(loopSeam) * anatomy.height)
    )
      return;
    // An open loop's closing step is its gap, which `loop-seam` checks. So the speeds before and after the gap are
    // compared.
    const [steps, apart] = clip.loop?.ends === "open" ? [seam.steps.slice(0, -1), 2] : [seam.steps, 1];
    const changes = anatomy.landmarks.map((_, index) => {
      const inside = steps.slice(apart).map((step, at) => distance(step[index], steps[at][index]));
      const atSeam = distance(seam.wrapped[index], steps[steps.length - 1][index]);
      return { atSeam, allowed: share * anatomy.height + TIMES_ELSEWHERE * Math.max(...inside) };
    });
    const { item } = worstOf(changes.keys(), (index) => changes[index].atSeam - changes[index].allowed);
    const { bone } = anatomy.landmarks[item];
    const describe = (far: string): string => `${bone}'s speed changes by ${far} a frame where the loop starts again.`;
    const fix =
      "Give the first and last keys the same slope: in the Graph Editor, use Channel > Extrapolation Mode > Make Cyclic.";
    yield* tooFar(changes[item].atSeam, changes[item].allowed, { frame: clip.loop?.start, bone }, describe, fix);
  },
};

/** Each landmark's steps through the loop, and the gap between where it ends and where it starts. */
function seamOf(clip: ClipView) {
  const { loop, frames, motion, anatomy } = clip;
  if (!loop || frames === loop.start) return undefined;
  if (frames - loop.start + 1 < LEAST_FRAMES)
    throw new CannotRun(`a loop needs ${LEAST_FRAMES} frames to show a seam`, "Look at it play.");
  const inLoop = [...clip.allFrames, frames + 1].slice(loop.start - 1);
  const travel = findTravel(
    motion,
    inLoop.map((frame) => clip.poseOf(frame)),
  );
  const move = travel.between(clip.poseOf(loop.start), clip.poseOf(frames + 1));
  const turn = Float64Array.from(move).fill(0, POSITION);
  const carry = (matrix: Float64Array, points: Vector3[]): Vector3[] =>
    points.map((point, index) =>
      travel.carried[anatomy.landmarks[index].node] ? transformPoint(matrix, 0, ...point) : point,
    );

  const stepInto = (frame: number, points: Vector3[]): Vector3[] => {
    // After resampling to a higher rate, an open loop's last step spans several frames.
    const span = motion.times[clip.poseOf(frame)] - motion.times[clip.poseOf(frame - 1)];
    return points.map((point, index) => scale(subtract(point, clip.landmarks(frame - 1)[index]), 1 / span));
  };
  const steps = inLoop.slice(1).map((frame) => stepInto(frame, clip.landmarks(frame)));
  const stepped = inLoop.slice(1).some((frame) => clip.stepsInto(frame));
  const first = clip.landmarks(loop.start);
  const carried = carry(move, first);
  const isFar = carried.some((point, index) => distance(point, first[index]) > LEAST_TRAVEL * anatomy.height);
  const travels = isFar && takesLegs(anatomy, travel.carried);
  const start = travels ? carried : first;
  // The pose that was added to close an open loop continues the drift, so the drift is removed here.
  const closing = travels ? steps[steps.length - 1] : stepInto(frames + 1, first);
  const neighbours = stepped ? steps.slice(0, -1) : [steps[0], steps[steps.length - 2]];
  const isOpen = loop.ends === "open";
  return {
    steps,
    stepped,
    wrapped: carry(turn, steps[0]),
    gaps: isOpen
      ? closing.map(length)
      : clip.landmarks(frames + 1).map((point, index) => distance(point, start[index])),
    expected: start.map((_, index) =>
      isOpen ? TIMES_ELSEWHERE * Math.max(...neighbours.map((step) => length(step[index]))) : 0,
    ),
  };
}

/**
 * Whether the legs travel too. The chest carries most of a rig's bones, but a character travels only if its legs do.
 */
function takesLegs({ body, landmarks, rig }: Anatomy, carried: readonly boolean[]): boolean {
  for (const bones of [[body.leftFoot, body.rightFoot], [body.hips]]) {
    const known = landmarks.filter(({ bone }) => bones.includes(bone));
    if (known.length > 0) return known.some(({ node }) => carried[node]);
  }
  // If no feet or hips were recognised, chains of bones that stay behind count as legs. A root may stay behind, and so
  // may single bones, such as props.
  const aboveCarried = new Set(carried.flatMap((goes, node) => (goes ? ancestorsOf(rig.nodes, node) : [])));
  const parents = landmarks.filter(({ node }) => !carried[node]).map(({ node }) => rig.nodes[node].parent);
  const chains = new Set(parents.filter((node) => node >= 0 && !carried[node] && !aboveCarried.has(node)));
  return chains.size < LEAST_LEGS;
}
