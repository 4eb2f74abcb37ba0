/**
 * A pose is a Float32Array. Each node has 10 numbers, relative to its parent: translation, rotation as a quaternion (x,
 * y, z, w), and scale. Morph weights follow the nodes.
 *
 * A weight comes as the first number of an array, because a number that is passed to a call is allocated.
 */

// While 1 − cos θ is below about this, which is a turn of about 35°, `arcWeight` is as exact as a pose's numbers.
const SMALL_GAP = 0.06;

/** sin(tθ) / sin θ, as a series in `gap`, which is 1 − cos θ. */
function arcWeight(t: number, gap: number): number {
  const tt = t * t;
  return t * (1 + (1 - tt) * (1 / 3) * gap * (1 + (4 - tt) * (1 / 10) * gap * (1 + (9 - tt) * (1 / 21) * gap)));
}

/** Some of a pose's quaternions. */
export interface Rotations {
  offsets: Int32Array;
  /** Where each is read, from the start of the two rows that are blended. For whole poses, these are the offsets. */
  columns: Int32Array;
  nodes: Int32Array;
}

/**
 * Spherical interpolation from the row at `a[aStart]` to the row at `b[bStart]`, whose quaternions have unit length.
 * `out` may be `a`. The loop is in here because a call for each quaternion would double the time.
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
    const dot = ax * bx + ay * by + az * bz + aw * bw;
    const gap = 1 - Math.abs(dot);
    let first = arcWeight(1 - share, gap);
    let second = arcWeight(share, gap);
    if (gap * (1 + share * share) > SMALL_GAP && share !== 1) {
      const angle = Math.acos(1 - gap);
      const sin = Math.sqrt(gap * (2 - gap));
      second = Math.sin(share * angle) / sin;
      first = Math.cos(share * angle) - second * (1 - gap);
    }
    if (dot < 0) second = -second;
    const o = offsets[k];
    out[o] = ax * first + bx * second;
    out[o + 1] = ay * first + by * second;
    out[o + 2] = az * first + bz * second;
    out[o + 3] = aw * first + bw * second;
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
