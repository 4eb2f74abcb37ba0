import { POSITION, type Vector3 } from "./affine.js";
import { distance, dot, length, scale, subtract } from "./vector.js";

// If the joint is closer to the limb's straight line than this share of the limb's length, the limb counts as straight.
const LEAST_BEND = 0.005;

/**
 * Finds where and how a limb bends, from the rest matrices of its three or more bones, top first.
 *
 * `middle` is the joint nearest to the limb's middle, so twist bones are skipped. `bend` is the direction in which that
 * joint moves, in the top bone's space. It follows the bend at rest. If the limb is straight, it is forward for a knee
 * and backward for an elbow.
 */
export function hingeOf(rests: readonly (readonly number[])[]): { middle: number; bend: number[] } {
  const at = (bone: number, column = POSITION) => rests[bone].slice(column, column + 3) as Vector3;
  const [top, end] = [at(0), at(rests.length - 1)];
  const lopsided = (bone: number): number => Math.abs(distance(at(bone), top) - distance(at(bone), end));
  const middle = [...rests.keys()].slice(1, -1).reduce((best, bone) => (lopsided(bone) < lopsided(best) ? bone : best));

  const [line, joint] = [subtract(end, top), subtract(at(middle), top)];
  const aside = subtract(joint, scale(line, dot(joint, line) / (dot(line, line) || 1)));
  const isLeg = end[1] < top[1] / 3;
  const way: Vector3 =
    length(aside) > LEAST_BEND * length(line) ? scale(aside, 1 / length(aside)) : [0, 0, isLeg ? 1 : -1];
  return { middle, bend: [0, 3, 6].map((column) => Math.round(dot(way, at(0, column)) * 1e4) / 1e4 + 0) };
}
