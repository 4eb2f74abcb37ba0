import { AFFINE, affine } from "../math/affine.js";

/** A clip as sampled: the world matrix of every rig node, every morph's weight and every property's value, in each pose. */
export interface Motion {
  /**
   * Each pose's time in frames from 0, in rising order. There is a pose on each whole frame, and a pair around each
   * step.
   */
  times: number[];
  nodeCount: number;
  worlds: Float64Array;
  morphCount: number;
  weights: Float64Array;
  /** How many numbers the properties have together. */
  propertyWidth: number;
  properties: Float64Array;
}

/** How long before a step its held pose is sampled, in frames. Blender snaps to a key within 0.0001. */
export const STEP_WIDTH = 1 / 256;

export function emptyMotion(times: number[], nodeCount: number, morphCount: number, propertyWidth = 0): Motion {
  const worlds = new Float64Array(times.length * nodeCount * AFFINE);
  const [weights, properties] = [morphCount, propertyWidth].map((width) => new Float64Array(times.length * width));
  return { times, nodeCount, worlds, morphCount, weights, propertyWidth, properties };
}

export function worldOffset(motion: Motion, pose: number, node: number): number {
  return (pose * motion.nodeCount + node) * AFFINE;
}

/** A copy of the node's matrix in the pose. The root's parent, -1, stays at the origin. */
export function worldMatrix(motion: Motion, pose: number, node: number): Float64Array {
  return node < 0 ? affine() : affine(motion.worlds.subarray(worldOffset(motion, pose, node)));
}

/** Whether the pose is the first one after a step. */
export function followsStep(times: readonly number[], pose: number): boolean {
  return pose > 0 && times[pose] - times[pose - 1] < STEP_WIDTH * 1.5;
}

/** The poses that fall on whole frames. */
export function framePoses(times: readonly number[]): number[] {
  return [...times.keys()].filter((pose) => Number.isInteger(times[pose]));
}

export function poseAtOrBefore({ times }: Motion, time: number): number {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle - 1;
  }
  return low;
}
