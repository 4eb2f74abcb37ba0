/** Closes a loop that is cut from a longer take, by spreading the gap between its ends over the whole loop. */

import { type Motion, worldMatrix, worldOffset } from "../clip/motion.js";
import type { RigNode } from "../clip/rig.js";
import { affine, inverse, multiply, POSITION, product, transformPoint, type Vector3 } from "../math/affine.js";
import { after, between, NO_TURN, undone } from "../math/rotation.js";
import { compose, decompose, identityTrs, ROTATION, rotationOf, TRS } from "../math/trs.js";
import { add, distance, flat, mean, subtract } from "../math/vector.js";

// These are shares of the body's size, which is how far its joints are from their middle at rest.
/** Ends that are further apart than this are different poses, and blending them would spoil the motion. */
const MOST_GAP = 0.4;
const LEAST_TRAVEL = 0.5;

/**
 * `ends` holds the pose that the loop goes back to, the pose before its last, and its last. Returns a function that
 * mends any poses of the loop, or undefined if the ends do not nearly meet or are already a step apart.
 */
export function loopBlender(ends: Motion, nodes: readonly RigNode[]): ((motion: Motion) => void) | undefined {
  const bones = [...nodes.keys()].filter((node) => nodes[node].kind === "bone");
  const headIn = (pose: number, node: number): Vector3 =>
    transformPoint(ends.worlds, worldOffset(ends, pose, node), 0, 0, 0);
  const size = spreadOf(bones.map((node) => nodes[node].rest.slice(POSITION) as Vector3));
  const moves = (from: number, to: number) => bones.map((node) => subtract(headIn(to, node), headIn(from, node)));
  const [gap, step, twoSteps] = [moves(2, 0), moves(1, 2), moves(1, 0)].map(spreadOf);
  const isOpen = Math.abs(gap - step) < 0.3 * step && twoSteps > 1.8 * step;
  if (gap > MOST_GAP * size || isOpen) return undefined;

  const travels = (node: number): boolean =>
    node >= 0 && distance(headIn(2, node), headIn(0, node)) > LEAST_TRAVEL * size;
  const isTravelling = bones.filter(travels).length * 2 > bones.length;
  const gaps = nodes.map(({ parent }, node) => {
    const [first, last] = [0, 2].map((pose) => localOf(ends, pose, node, parent));
    if (isTravelling && travels(node) && !travels(parent)) {
      // A small rise is drift. A large one is a climb, or a walk in a file with Z up.
      const [start, end] = [headIn(0, node), headIn(2, node)];
      const onward = Math.abs(end[1] - start[1]) > LEAST_TRAVEL * size ? end : add(flat(end), [0, start[1], 0]);
      first.set(transformPoint(inverse(worldMatrix(ends, 0, parent)), 0, ...onward));
    }
    return {
      linear: first.map((value, k) => value - last[k]),
      turn: after(undone(rotationOf(last)), rotationOf(first)),
    };
  });
  const weightGaps = ends.weights
    .slice(0, ends.morphCount)
    .map((weight, k) => weight - ends.weights[2 * ends.morphCount + k]);

  return (motion) => {
    const local = affine();
    for (const [pose, time] of motion.times.entries()) {
      const share = Math.min(1, Math.max(0, (time - ends.times[0]) / (ends.times[2] - ends.times[0])));
      const locals = nodes.map(({ parent }, node) => localOf(motion, pose, node, parent));
      for (const [node, trs] of locals.entries()) {
        const turn = after(rotationOf(trs), between(NO_TURN, gaps[node].turn, share));
        for (let k = 0; k < TRS; k++) trs[k] += gaps[node].linear[k] * share;
        trs.set(turn, ROTATION);
        compose(local, 0, trs, 0, true);
        multiply(
          motion.worlds,
          worldOffset(motion, pose, node),
          worldMatrix(motion, pose, nodes[node].parent),
          0,
          local,
          0,
        );
      }
      for (const [k, weightGap] of weightGaps.entries())
        motion.weights[pose * motion.morphCount + k] += weightGap * share;
    }
  };
}

/** The mean distance of the points from their middle. */
function spreadOf(points: readonly Vector3[]): number {
  const middle = mean(points);
  return points.reduce((sum, point) => sum + distance(point, middle), 0) / points.length;
}

function localOf(motion: Motion, pose: number, node: number, parent: number): Float64Array {
  const trs = identityTrs();
  decompose(trs, 0, product(inverse(worldMatrix(motion, pose, parent)), worldMatrix(motion, pose, node)), 0);
  return trs;
}
