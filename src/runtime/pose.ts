/**
 * A pose is a Float32Array. Each node has 10 numbers, relative to its parent: translation, rotation as a quaternion (x,
 * y, z, w), and scale. Morph weights follow the nodes.
 *
 * A weight comes as the first number of an array, because a number that is passed to a call is allocated.
 */

// Above this cosine, which is a turn of less than about 28°, a series approximation is as good as the exact arc.
const SMALL_TURN = 0.97;

/** Some of a pose's quaternions. */
export interface Rotations {
  offsets: Int32Array;
  /** Where each is read, from the start of the two rows that are blended. For whole poses, these are the offsets. */
  columns: Int32Array;
  nodes: Int32Array;
}

/**
 * Spherical interpolation from the row at `a[aStart]` to the row at `b[bStart]`, as a straight blend at a corrected
 * weight. `out` may be `a`. The loop is in here because a call for each quaternion would double the time.
 */
export function blendRotations(
  { offsets, columns, nodes }: Rotations,
  out: Float32Array,
  a: Float32Array,
  aStart: number,
  b: Float32Array,
  bStart: number,
  weight: Float64Array,
  mask?: Float32Array,
): void {
  const whole = weight[0];
  const isInPlace = out === a;
  for (let k = 0; k < offsets.length; k++) {
    const share = mask ? whole * mask[nodes[k]] : whole;
    if (isInPlace && share === 0) continue;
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
    if (isInPlace && ax === bx && ay === by && az === bz && aw === bw) continue;
    const dot = ax * bx + ay * by + az * bz + aw * bw;
    const cos = Math.abs(dot);
    // A straight blend at ½ + v is at the angle atan(2v·tan(θ/2)) from the middle. This solves that for uθ.
    const u = share - 0.5;
    const v =
      cos > SMALL_TURN || share === 1
        ? u * (1 + (1 - cos) * (u * u - 0.25) * (2 / 3))
        : Math.tan(u * Math.acos(cos)) / (2 * Math.sqrt((1 - cos) / (1 + cos)));
    const first = 0.5 - v;
    const second = dot < 0 ? -0.5 - v : 0.5 + v;
    const x = ax * first + bx * second;
    const y = ay * first + by * second;
    const z = az * first + bz * second;
    const w = aw * first + bw * second;
    const unit = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
    const o = offsets[k];
    out[o] = x * unit;
    out[o + 1] = y * unit;
    out[o + 2] = z * unit;
    out[o + 3] = w * unit;
  }
}

/** Where the moving parts of a character's poses are. Everything else stays at rest, and needs no work. */
export interface MovingParts {
  /** The offset of each number that blends in a straight line, and the node that it belongs to. */
  numbers: Int32Array;
  numberNodes: Int32Array;
  /** The scales are those of `numbers` from the first of these indices up to the second. */
  scalesStart: number;
  scalesEnd: number;
  rotations: Rotations;
  /** An additive pose that changes nothing when it is added. It must not be written. */
  noDifference: Float32Array;
  /** A pose to work in. It holds nothing between calls. */
  spare: Float32Array;
}

/** Moves `pose` toward `other`. */
export function blendPoses(
  parts: MovingParts,
  pose: Float32Array,
  other: Float32Array,
  weight: Float64Array,
  mask?: Float32Array,
): void {
  const { numbers, numberNodes } = parts;
  const whole = weight[0];
  for (let k = 0; k < numbers.length; k++) {
    const share = mask ? whole * mask[numberNodes[k]] : whole;
    if (share === 0) continue;
    const at = numbers[k];
    pose[at] += (other[at] - pose[at]) * share;
  }
  blendRotations(parts.rotations, pose, pose, 0, other, 0, weight, mask);
}

/** Applies a share of an additive pose to `pose`. */
export function addPose(
  parts: MovingParts,
  pose: Float32Array,
  differences: Float32Array,
  weight: Float64Array,
  mask?: Float32Array,
): void {
  const { spare } = parts;
  spare.set(parts.noDifference);
  blendPoses(parts, spare, differences, weight, mask);
  addWholePose(parts, pose, spare);
}

export function addWholePose(parts: MovingParts, pose: Float32Array, differences: Float32Array): void {
  const { numbers, scalesStart, scalesEnd } = parts;
  for (let k = 0; k < numbers.length; k++) {
    const at = numbers[k];
    if (k >= scalesStart && k < scalesEnd) pose[at] *= differences[at];
    else pose[at] += differences[at];
  }
  const { offsets } = parts.rotations;
  for (let k = 0; k < offsets.length; k++) {
    const at = offsets[k];
    const dx = differences[at];
    const dy = differences[at + 1];
    const dz = differences[at + 2];
    if (dx === 0 && dy === 0 && dz === 0) continue;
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
