/**
 * A pose is a Float32Array. Each node has 10 numbers, relative to its parent: translation, rotation as a quaternion (x,
 * y, z, w), and scale. Morph weights follow the nodes, and the values of materials come last.
 *
 * A weight comes as the first number of an array, because a number that is passed to a call is allocated.
 */

import type { Columns, MovingParts } from "./moving-parts.js";

// While 1 − cos θ is below about this, which is a turn of about 35°, three terms of a series are as exact as a pose's numbers.
const SMALL_GAP = 0.06;

const runWeight = new Float64Array(1);

/** sin(tθ) / sin θ is t(1 + r₁g(1 + r₂g(1 + …))), where g is the gap 1 − cos θ. This gives rₙ. */
function ratio(n: number, t: number): number {
  return (n * n - t * t) * (1 / (n * (2 * n + 1)));
}

/**
 * Spherical interpolation of the quaternions from `first` up to `end`, from the row at `a[aStart]` to the row at
 * `b[bStart]`. They must have unit length. `out` may be `a`. Taking many at one weight halves the time for each.
 */
export function blendRotations(
  { offsets, columns }: Columns,
  first: number,
  end: number,
  out: Float32Array,
  a: Float32Array,
  aStart: number,
  b: Float32Array,
  bStart: number,
  weight: Float64Array,
): void {
  const t = weight[0];
  const s = 1 - t;
  const a1 = s * ratio(1, s);
  const a2 = a1 * ratio(2, s);
  const a3 = a2 * ratio(3, s);
  const b1 = t * ratio(1, t);
  const b2 = b1 * ratio(2, t);
  const b3 = b2 * ratio(3, t);
  const widestGap = SMALL_GAP / (1 + t * t);
  for (let k = first; k < end; k++) {
    const i = aStart + columns[k];
    const j = bStart + columns[k];
    const ax = a[i];
    const ay = a[i + 1];
    const az = a[i + 2];
    const aw = a[i + 3];
    const bx = b[j];
    const by = b[j + 1];
    const bz = b[j + 2];
    const bw = b[j + 3];
    const dot = ax * bx + ay * by + az * bz + aw * bw;
    const gap = 1 - Math.abs(dot);
    let ofA = s + gap * (a1 + gap * (a2 + gap * a3));
    let ofB = t + gap * (b1 + gap * (b2 + gap * b3));
    if (gap > widestGap) {
      const radians = t * Math.acos(1 - gap);
      ofB = Math.sin(radians) / Math.sqrt(gap * (2 - gap));
      ofA = Math.cos(radians) - ofB * (1 - gap);
    }
    if (dot < 0) ofB = -ofB;
    const o = offsets[k];
    out[o] = ax * ofA + bx * ofB;
    out[o + 1] = ay * ofA + by * ofB;
    out[o + 2] = az * ofA + bz * ofB;
    out[o + 3] = aw * ofA + bw * ofB;
  }
}

/** Moves `pose` toward `other`. */
export function blendPoses(
  parts: MovingParts,
  pose: Float32Array,
  other: Float32Array,
  weight: Float64Array,
  mask?: Float32Array,
): void {
  const { numbers, numberNodes, blendedCount, rotations, rotationNodes: nodes } = parts;
  const whole = weight[0];
  for (let k = 0; k < blendedCount; k++) {
    const share = mask === undefined ? whole : whole * mask[numberNodes[k]];
    if (share === 0) continue;
    const at = numbers[k];
    pose[at] += (other[at] - pose[at]) * share;
  }
  for (let k = blendedCount; k < numbers.length; k++)
    if ((mask === undefined ? whole : whole * mask[numberNodes[k]]) >= 0.5) pose[numbers[k]] = other[numbers[k]];
  // A mask gives runs of nodes the same weight.
  for (let first = 0, end = 0; first < nodes.length; first = end) {
    if (mask === undefined) end = nodes.length;
    else
      do end++;
      while (end < nodes.length && mask[nodes[end]] === mask[nodes[first]]);
    runWeight[0] = mask === undefined ? whole : whole * mask[nodes[first]];
    if (runWeight[0] === 1) copyRotations(rotations, first, end, pose, other);
    else if (runWeight[0] !== 0) blendRotations(rotations, first, end, pose, pose, 0, other, 0, runWeight);
  }
}

function copyRotations(
  { offsets }: Columns,
  first: number,
  end: number,
  pose: Float32Array,
  other: Float32Array,
): void {
  for (let k = first; k < end; k++) {
    const at = offsets[k];
    pose[at] = other[at];
    pose[at + 1] = other[at + 1];
    pose[at + 2] = other[at + 2];
    pose[at + 3] = other[at + 3];
  }
}

/** A game may write a quaternion of any length into a pose, or let rounding errors build up in one. */
export function normaliseRotations({ rotations: { offsets } }: MovingParts, pose: Float32Array): void {
  for (let k = 0; k < offsets.length; k++) {
    const at = offsets[k];
    const unit = 1 / Math.sqrt(pose[at] ** 2 + pose[at + 1] ** 2 + pose[at + 2] ** 2 + pose[at + 3] ** 2);
    for (let i = at; i < at + 4; i++) pose[i] *= unit;
  }
}

/** Returns a share of an additive pose, in an array that the next call writes again. */
export function shareOfPose(
  parts: MovingParts,
  differences: Float32Array,
  weight: Float64Array,
  mask?: Float32Array,
): Float32Array {
  const { spare } = parts;
  spare.set(parts.noDifference);
  blendPoses(parts, spare, differences, weight, mask);
  return spare;
}

/** Applies a share of an additive pose to `pose`. */
export function addPose(
  parts: MovingParts,
  pose: Float32Array,
  differences: Float32Array,
  weight: Float64Array,
  mask?: Float32Array,
): void {
  addWholePose(parts, pose, shareOfPose(parts, differences, weight, mask));
}

export function addWholePose(parts: MovingParts, pose: Float32Array, differences: Float32Array): void {
  const { numbers, isScale } = parts;
  for (let k = 0; k < numbers.length; k++) {
    const at = numbers[k];
    if (isScale[k] === 1) pose[at] *= differences[at];
    else pose[at] += differences[at];
  }
  const { offsets } = parts.rotations;
  for (let k = 0; k < offsets.length; k++) {
    const at = offsets[k];
    const dx = differences[at];
    const dy = differences[at + 1];
    const dz = differences[at + 2];
    const dw = differences[at + 3];
    const x = pose[at];
    const y = pose[at + 1];
    const z = pose[at + 2];
    const w = pose[at + 3];
    pose[at] = w * dx + x * dw + y * dz - z * dy;
    pose[at + 1] = w * dy + y * dw + z * dx - x * dz;
    pose[at + 2] = w * dz + z * dw + x * dy - y * dx;
    pose[at + 3] = w * dw - x * dx - y * dy - z * dz;
  }
}
