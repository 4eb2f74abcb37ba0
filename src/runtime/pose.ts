/**
 * A pose is a Float32Array. Each node has 10 numbers, relative to its parent: translation, rotation as a quaternion (x,
 * y, z, w), and scale. Morph weights follow the nodes.
 */

import { ROTATION, SCALE, TRS } from "../math/trs.js";

/**
 * Passes a blend's weight to `blendRotation`. A number passed as an argument is allocated, but one in an array is not.
 */
export const blendWeight: Float64Array = new Float64Array(1);

// Above this cosine, which is a turn of less than about 28°, a series approximation is as good as the exact arc.
const SMALL_TURN = 0.97;

/** Spherical interpolation, as a straight blend at a corrected weight. `out` may be `a`. */
export function blendRotation(
  out: Float32Array,
  o: number,
  a: Float32Array,
  i: number,
  b: Float32Array,
  j: number,
): void {
  const ax = a[i];
  const ay = a[i + 1];
  const az = a[i + 2];
  const aw = a[i + 3];
  const dot = ax * b[j] + ay * b[j + 1] + az * b[j + 2] + aw * b[j + 3];
  const cos = Math.abs(dot);
  // A straight blend at ½ + v is at the angle atan(2v·tan(θ/2)) from the middle. This solves that for uθ.
  const u = blendWeight[0] - 0.5;
  const v =
    cos > SMALL_TURN
      ? u * (1 + ((1 - cos) * (u * u - 0.25) * 2) / 3)
      : Math.tan(u * Math.acos(cos)) / (2 * Math.sqrt((1 - cos) / (1 + cos)));
  const first = 0.5 - v;
  const second = dot < 0 ? -0.5 - v : 0.5 + v;
  const x = ax * first + b[j] * second;
  const y = ay * first + b[j + 1] * second;
  const z = az * first + b[j + 2] * second;
  const w = aw * first + b[j + 3] * second;
  const unit = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
  out[o] = x * unit;
  out[o + 1] = y * unit;
  out[o + 2] = z * unit;
  out[o + 3] = w * unit;
}

/** Where the moving parts of a character's poses are. Everything else stays at rest, and needs no work. */
export interface MovingParts {
  /** The offset of each number that blends in a straight line, and the node that it belongs to. */
  numbers: Uint32Array;
  numberNodes: Uint32Array;
  /** The offset of each quaternion. */
  rotations: Uint32Array;
  /** Where morph weights start. */
  weightsStart: number;
}

export function blendPoses(
  parts: MovingParts,
  pose: Float32Array,
  other: Float32Array,
  weight: number,
  mask?: Float32Array,
): void {
  const { numbers, numberNodes, rotations } = parts;
  for (let k = 0; k < numbers.length; k++) {
    const at = numbers[k];
    pose[at] += (other[at] - pose[at]) * (weight * (mask ? mask[numberNodes[k]] : 1));
  }
  blendWeight[0] = weight;
  for (let k = 0; k < rotations.length; k++) {
    const at = rotations[k];
    if (mask) blendWeight[0] = weight * mask[(at - ROTATION) / TRS];
    blendRotation(pose, at, pose, at, other, at);
  }
}

const NO_TURN = Float32Array.of(0, 0, 0, 1);
const turn = new Float32Array(4);

export function addPose(
  parts: MovingParts,
  pose: Float32Array,
  delta: Float32Array,
  weight: number,
  mask?: Float32Array,
): void {
  const { numbers, numberNodes, rotations, weightsStart } = parts;
  for (let k = 0; k < numbers.length; k++) {
    const at = numbers[k];
    const share = weight * (mask ? mask[numberNodes[k]] : 1);
    if (at < weightsStart && at % TRS >= SCALE) pose[at] *= 1 + (delta[at] - 1) * share;
    else pose[at] += delta[at] * share;
  }
  for (let k = 0; k < rotations.length; k++) {
    const at = rotations[k];
    blendWeight[0] = weight * (mask ? mask[(at - ROTATION) / TRS] : 1);
    blendRotation(turn, 0, NO_TURN, 0, delta, at);
    const x = pose[at];
    const y = pose[at + 1];
    const z = pose[at + 2];
    const w = pose[at + 3];
    pose[at] = w * turn[0] + x * turn[3] + y * turn[2] - z * turn[1];
    pose[at + 1] = w * turn[1] + y * turn[3] + z * turn[0] - x * turn[2];
    pose[at + 2] = w * turn[2] + z * turn[3] + x * turn[1] - y * turn[0];
    pose[at + 3] = w * turn[3] - x * turn[0] - y * turn[1] - z * turn[2];
  }
}
