import { nodeError } from "../clip/error-measure.js";
import { emptyMotion, followsStep, framePoses, type Motion, STEP_WIDTH, worldOffset } from "../clip/motion.js";
import type { Rig } from "../clip/rig.js";
import { affine, multiply, product } from "../math/affine.js";
import { findTravel, type Travel } from "./root-travel.js";

export interface LoopOptions {
  /** With `closed`, the last pose repeats the first. With `open`, it does not. With `auto`, the poses decide. */
  ends: "auto" | "open" | "closed";
  /** Frames at the start that play once. */
  leadIn: number;
  /**
   * The frames from an open loop's last pose to its closing pose. It is more than 1 if the source's frame rate is
   * lower.
   */
  closingFrames: number;
}

export interface ClosedLoop {
  motion: Motion;
  ends: "open" | "closed";
  /** For each pose that was added at the end, the pose that it is a copy of. */
  repeats?: number[];
}

// A loop counts as closed if the gap between its ends is at most this share of the step between neighbouring frames.
const CLOSED_SHARE = 0.3;
const NOISE_METRES = 2e-5;
// If a step is shorter than this, the loop counts as still at its ends.
const LEAST_STEP_METRES = 5e-4;

/** Makes sure that a loop ends on the pose that it goes back to, moved on by the loop's root travel. */
export function closeLoop(motion: Motion, rig: Rig, options: LoopOptions): ClosedLoop {
  const poses = framePoses(motion.times).slice(options.leadIn);
  if (motion.times.length === 1) return { motion, ends: "closed" };
  const start = poses[0];
  const last = poses[poses.length - 1];
  // With only two poses, a step cannot be told apart from travel.
  const travel = poses.length > 2 ? findTravel(motion, poses) : undefined;
  const gap = (from: number, to: number): number => poseGap(motion, rig, from, to, travel);

  const step = poses.length > 2 ? (gap(start, poses[1]) + gap(poses[poses.length - 2], last)) / 2 : 0;
  // Each node's gap counts as at most one step, so that a bad seam on one or two nodes does not make the loop open.
  const limits = step > LEAST_STEP_METRES ? endSteps(motion, rig, poses, travel).map((own) => Math.max(own, step)) : [];
  const seam = poseGap(motion, rig, start, last, travel, limits);
  const meets = poses.length > 1 && seam <= step * CLOSED_SHARE + NOISE_METRES;
  if (options.ends === "closed" || (options.ends === "auto" && meets)) return { motion, ends: "closed" };

  const end = motion.times[last] + options.closingFrames;
  const stepped = onlySteps(motion, rig);
  const closed = emptyMotion(
    [...motion.times, ...(stepped ? [end - STEP_WIDTH] : []), end],
    motion.nodeCount,
    motion.morphCount,
    motion.propertyWidth,
  );
  closed.worlds.set(motion.worlds);
  closed.weights.set(motion.weights);
  closed.properties.set(motion.properties);
  if (stepped) copyPose(closed, last, last + 1);

  let onward = affine();
  if (travel) {
    // Held poses travel in jumps, and the return to the start is one more jump.
    const before = poses.findLast((pose) => pose < last && (!stepped || gap(pose, last) > NOISE_METRES)) ?? start;
    const steps = Array<Float64Array>(stepped ? 1 : options.closingFrames).fill(travel.between(before, last));
    onward = product(...steps, travel.between(start, last));
  }
  copyPose(closed, start, closed.times.length - 1, onward, travel?.carried);
  return { motion: closed, ends: "open", repeats: stepped ? [last, start] : [start] };
}

/** The root mean square of the nodes' distances, plus the largest distance of a morph. Travel is not counted. */
function poseGap(motion: Motion, rig: Rig, from: number, to: number, travel?: Travel, limits: number[] = []): number {
  const gaps = nodeGaps(motion, rig, from, to, travel);
  const squares = gaps.reduce((sum, gap, node) => sum + Math.min(gap, limits[node] ?? gap) ** 2, 0);
  const weightAt = (pose: number, morph: number): number => motion.weights[pose * motion.morphCount + morph];
  const morphGaps = rig.morphs.map(({ reach }, morph) => Math.abs(weightAt(from, morph) - weightAt(to, morph)) * reach);
  return Math.sqrt(squares / rig.nodes.length) + Math.max(0, ...morphGaps);
}

/** For each node, the longer of its first step and its last. */
function endSteps(motion: Motion, rig: Rig, poses: readonly number[], travel?: Travel): number[] {
  const [opening, closing] = [0, poses.length - 2].map((at) => nodeGaps(motion, rig, poses[at], poses[at + 1], travel));
  return opening.map((gap, node) => Math.max(gap, closing[node]));
}

function nodeGaps(motion: Motion, rig: Rig, from: number, to: number, travel?: Travel): number[] {
  const still = affine();
  const move = travel?.between(from, to) ?? still;
  const moved = affine();
  return rig.nodes.map((node, index) => {
    multiply(moved, 0, travel?.carried[index] ? move : still, 0, motion.worlds, worldOffset(motion, from, index));
    return nodeError(moved, 0, motion.worlds, worldOffset(motion, to, index), node);
  });
}

/** Whether every pose is held until a step, so that the way back to the start should be a step too. */
function onlySteps(motion: Motion, rig: Rig): boolean {
  const later = [...motion.times.keys()].slice(1);
  return (
    later.some((pose) => followsStep(motion.times, pose)) &&
    later.every((pose) => followsStep(motion.times, pose) || poseGap(motion, rig, pose - 1, pose) < NOISE_METRES)
  );
}

function copyPose(motion: Motion, from: number, to: number, move = affine(), carried: boolean[] = []): void {
  const still = affine();
  for (let node = 0; node < motion.nodeCount; node++) {
    const source = worldOffset(motion, from, node);
    multiply(motion.worlds, worldOffset(motion, to, node), carried[node] ? move : still, 0, motion.worlds, source);
  }
  motion.weights.copyWithin(to * motion.morphCount, from * motion.morphCount, (from + 1) * motion.morphCount);
  motion.properties.copyWithin(
    to * motion.propertyWidth,
    from * motion.propertyWidth,
    (from + 1) * motion.propertyWidth,
  );
}
