import { type Motion, worldOffset } from "../clip/motion.js";
import {
  affine,
  inverse,
  length3,
  POSITION,
  product,
  transformPoint,
  turnAndMove,
  type Vector3,
} from "../math/affine.js";

/** How a loop carries the character away from where it began. */
export interface Travel {
  /** For each node, whether it moves with the travel. A root that stays behind while the hips walk away does not. */
  carried: boolean[];
  /** The rigid move that the travel makes between two poses. */
  between(from: number, to: number): Float64Array;
}

// An open loop that stays in place ends one step from its start. To count as travel, the distance must be clearly more.
const LEAST_STEPS = 2.5;
const LEAST_METRES = 0.001;
const LEAST_RADIANS = 0.001;

/** `poses` are the loop's whole frames. Finds the topmost node that ends away from its start, if any does. */
export function findTravel(motion: Motion, poses: readonly number[]): Travel {
  const first = poses[0];
  const last = poses[poses.length - 1];
  const shiftOf = (node: number, from: number, to: number): Vector3 => {
    const [a, b] = [worldOffset(motion, from, node) + POSITION, worldOffset(motion, to, node) + POSITION];
    const { worlds } = motion;
    return [worlds[b] - worlds[a], worlds[b + 1] - worlds[a + 1], worlds[b + 2] - worlds[a + 2]];
  };
  const turnOf = (node: number, from: number, to: number): number => {
    const matrixAt = (pose: number): Float64Array => motion.worlds.subarray(worldOffset(motion, pose, node));
    const turn = product(matrixAt(to), inverse(matrixAt(from)));
    return Math.atan2(turn[6] - turn[2], turn[0] + turn[8]);
  };
  const outgrowsSteps = (least: number, measure: (from: number, to: number) => number): boolean => {
    const whole = Math.abs(measure(first, last));
    if (whole <= least) return false;
    // All the steps are measured, because the steps at the ends are near zero in a clip that eases or holds its poses.
    const longest = poses
      .slice(1)
      .reduce((most, pose, index) => Math.max(most, Math.abs(measure(poses[index], pose))), 0);
    return whole > Math.min(LEAST_STEPS, (poses.length - 1) * 0.75) * longest;
  };

  const nodes = [...Array(motion.nodeCount).keys()];
  for (const node of nodes) {
    const axes = [0, 1, 2].map((axis) => outgrowsSteps(LEAST_METRES, (from, to) => shiftOf(node, from, to)[axis]));
    const turns = outgrowsSteps(LEAST_RADIANS, (from, to) => turnOf(node, from, to));
    if (!turns && !axes.includes(true)) continue;

    const between = (from: number, to: number): Float64Array => {
      const move = turnAndMove(turns ? turnOf(node, from, to) : 0);
      const start = positionOf(motion, from, node);
      const turned = transformPoint(move, 0, ...start);
      const shift = shiftOf(node, from, to);
      for (const axis of [0, 1, 2]) {
        const follows = axes[axis] || (turns && axis !== 1);
        move[POSITION + axis] = start[axis] - turned[axis] + (follows ? shift[axis] : 0);
      }
      return move;
    };
    const whole = between(first, last);
    const carried = nodes.map((other) => other === node || goesAlong(motion, other, first, last, whole));
    // At least half of the nodes must move along. A limb that ends somewhere else is a bad seam, not travel.
    if (carried.filter(Boolean).length * 2 >= nodes.length) return { carried, between };
  }
  return { carried: nodes.map(() => false), between: () => affine() };
}

function positionOf(motion: Motion, pose: number, node: number): Vector3 {
  return transformPoint(motion.worlds, worldOffset(motion, pose, node), 0, 0, 0);
}

function goesAlong(motion: Motion, node: number, first: number, last: number, move: Float64Array): boolean {
  const start = motion.worlds.subarray(worldOffset(motion, first, node));
  const end = motion.worlds.subarray(worldOffset(motion, last, node));
  const gap = (from: Float64Array): number =>
    [0, 3, 6, POSITION].reduce(
      (sum, k) => sum + length3(from[k] - end[k], from[k + 1] - end[k + 1], from[k + 2] - end[k + 2]),
      0,
    );
  return gap(product(move, start)) < gap(start);
}
