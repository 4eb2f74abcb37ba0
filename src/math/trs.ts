/** Translation, rotation and scale as 10 numbers: a vector, a quaternion (x, y, z, w) and a vector. */

import { affine, axisLength, determinant, length3 } from "./affine.js";

export const TRS = 10;
export const ROTATION = 3;
export const SCALE = 7;

export function identityTrs(): Float64Array {
  return Float64Array.of(0, 0, 0, 0, 0, 0, 1, 1, 1, 1);
}

export function rotationOf(trs: Float64Array): [x: number, y: number, z: number, w: number] {
  return [trs[ROTATION], trs[ROTATION + 1], trs[ROTATION + 2], trs[ROTATION + 3]];
}

/** The rotation that turns by `b` and then by `a`. */
export function quaternionProduct([ax, ay, az, aw]: Iterable<number>, [bx, by, bz, bw]: Iterable<number>): number[] {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

/**
 * Makes a matrix from a transform. Engines differ in whether they normalise a stored quaternion, so the caller chooses.
 */
export function compose(out: Float64Array, o: number, trs: Float64Array, i: number, normalise = false): void {
  const x = trs[i + 3];
  const y = trs[i + 4];
  const z = trs[i + 5];
  const w = trs[i + 6];
  const two = normalise ? 2 / (x * x + y * y + z * z + w * w) : 2;
  const sx = trs[i + 7];
  const sy = trs[i + 8];
  const sz = trs[i + 9];
  out[o] = (1 - two * (y * y + z * z)) * sx;
  out[o + 1] = two * (x * y + w * z) * sx;
  out[o + 2] = two * (x * z - w * y) * sx;
  out[o + 3] = two * (x * y - w * z) * sy;
  out[o + 4] = (1 - two * (x * x + z * z)) * sy;
  out[o + 5] = two * (y * z + w * x) * sy;
  out[o + 6] = two * (x * z + w * y) * sz;
  out[o + 7] = two * (y * z - w * x) * sz;
  out[o + 8] = (1 - two * (x * x + y * y)) * sz;
  out[o + 9] = trs[i];
  out[o + 10] = trs[i + 1];
  out[o + 11] = trs[i + 2];
}

/** Returns a new matrix with the same position and rotation, and no scale. */
export function withoutScale(matrix: Float64Array): Float64Array {
  const trs = identityTrs();
  decompose(trs, 0, matrix, 0);
  const rigid = affine();
  compose(rigid, 0, trs.fill(1, SCALE), 0);
  return rigid;
}

const VANISHED = 1e-7;
const MIRRORINGS = [
  [-1, 1, 1],
  [1, -1, 1],
  [1, 1, -1],
  [-1, -1, -1],
];
const axes = new Float64Array(12);
const before = new Float64Array(12);
const unscaled = identityTrs();

/**
 * Finds the nearest transform without shear. The Y axis, along which bones lie, is kept exactly.
 *
 * `out` must hold the previous transform. That decides what the matrix does not: the quaternion's sign, the direction
 * of an axis that is scaled to zero, and which axis is mirrored.
 */
export function decompose(out: Float64Array, o: number, m: Float64Array, i: number): void {
  let vanished = 0;
  for (let axis = 0; axis < 3; axis++) {
    const length = axisLength(m, i, axis);
    if (length < VANISHED) vanished++;
    for (let k = axis * 3; k < axis * 3 + 3; k++) axes[k] = length < VANISHED ? 0 : m[i + k] / length;
  }
  if (vanished > 0 || determinant(axes, 0) < 0) settleAxes(out, o);
  squareAxes();

  for (let axis = 0; axis < 3; axis++) {
    const k = axis * 3;
    out[o + axis] = m[i + 9 + axis];
    out[o + SCALE + axis] = axes[k] * m[i + k] + axes[k + 1] * m[i + k + 1] + axes[k + 2] * m[i + k + 2];
  }
  writeQuaternion(out, o + ROTATION);
}

function settleAxes(previous: Float64Array, o: number): void {
  unscaled.set(previous.subarray(o + ROTATION, o + SCALE), ROTATION);
  compose(before, 0, unscaled, 0, true);
  const agreement = [0, 3, 6].map((k) => {
    if (length3(axes[k], axes[k + 1], axes[k + 2]) === 0) reviveAxis(k);
    return axes[k] * before[k] + axes[k + 1] * before[k + 1] + axes[k + 2] * before[k + 2];
  });
  if (determinant(axes, 0) >= 0) return;
  const score = (signs: number[]): number => signs.reduce((sum, sign, axis) => sum + sign * agreement[axis], 0);
  const best = MIRRORINGS.reduce((a, b) => (score(b) > score(a) ? b : a));
  for (let k = 0; k < 9; k++) axes[k] *= best[Math.floor(k / 3)];
}

/**
 * Gives a direction to an axis that is scaled to zero. It is perpendicular to the other axes, so that it does not turn
 * them, and as close as possible to its previous direction.
 */
function reviveAxis(k: number): void {
  for (const from of [k, (k + 3) % 9, (k + 6) % 9]) {
    let direction = Array.from(before.subarray(from, from + 3));
    for (const other of [0, 3, 6]) {
      const along = direction.reduce((sum, value, row) => sum + value * axes[other + row], 0);
      direction = direction.map((value, row) => value - along * axes[other + row]);
    }
    const length = length3(direction[0], direction[1], direction[2]);
    if (length < 0.1) continue;
    for (let row = 0; row < 3; row++) axes[k + row] = direction[row] / length;
    return;
  }
}

/** Makes X and Z perpendicular to Y, sharing the correction between them. */
function squareAxes(): void {
  const yx = axes[3];
  const yy = axes[4];
  const yz = axes[5];
  const along = axes[0] * yx + axes[1] * yy + axes[2] * yz;
  let x = axes[0] - along * yx + (yy * axes[8] - yz * axes[7]);
  let y = axes[1] - along * yy + (yz * axes[6] - yx * axes[8]);
  let z = axes[2] - along * yz + (yx * axes[7] - yy * axes[6]);
  if (length3(x, y, z) < VANISHED) [x, y, z] = Math.abs(yz) < 0.9 ? [yy, -yx, 0] : [0, yz, -yy];
  const length = length3(x, y, z);
  axes[0] = x / length;
  axes[1] = y / length;
  axes[2] = z / length;
  axes[6] = axes[1] * yz - axes[2] * yy;
  axes[7] = axes[2] * yx - axes[0] * yz;
  axes[8] = axes[0] * yy - axes[1] * yx;
}

/** For precision, the quaternion is read from the row of its outer product that has the largest diagonal entry. */
function writeQuaternion(out: Float64Array, o: number): void {
  const xx = 1 + axes[0] - axes[4] - axes[8];
  const yy = 1 - axes[0] + axes[4] - axes[8];
  const zz = 1 - axes[0] - axes[4] + axes[8];
  const ww = 1 + axes[0] + axes[4] + axes[8];
  const xy = axes[1] + axes[3];
  const xz = axes[6] + axes[2];
  const yz = axes[5] + axes[7];
  const wx = axes[5] - axes[7];
  const wy = axes[6] - axes[2];
  const wz = axes[1] - axes[3];
  const largest = Math.max(xx, yy, zz, ww);
  if (largest === ww) storeBesidePrevious(out, o, wx, wy, wz, ww);
  else if (largest === xx) storeBesidePrevious(out, o, xx, xy, xz, wx);
  else if (largest === yy) storeBesidePrevious(out, o, xy, yy, yz, wy);
  else storeBesidePrevious(out, o, xz, yz, zz, wz);
}

function storeBesidePrevious(out: Float64Array, o: number, x: number, y: number, z: number, w: number): void {
  const agreement = x * out[o] + y * out[o + 1] + z * out[o + 2] + w * out[o + 3];
  const factor = (agreement < 0 ? -1 : 1) / Math.sqrt(x * x + y * y + z * z + w * w);
  out[o] = x * factor;
  out[o + 1] = y * factor;
  out[o + 2] = z * factor;
  out[o + 3] = w * factor;
}
