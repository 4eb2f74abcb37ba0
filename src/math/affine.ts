/**
 * Affine matrices as 12 numbers: the X, Y and Z axes, then the position.
 *
 * Many matrices share one array, so each is given as an array and an offset. Outputs must not overlap inputs.
 */

export const AFFINE = 12;
export const POSITION = 9;

const IDENTITY = [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0];

export function affine(values: ArrayLike<number> = IDENTITY): Float64Array {
  const matrix = new Float64Array(AFFINE);
  for (let k = 0; k < AFFINE; k++) matrix[k] = values[k];
  return matrix;
}

export function uniformScale(factor: number): Float64Array {
  return affine([factor, 0, 0, 0, factor, 0, 0, 0, factor, 0, 0, 0]);
}

/** A rotation about Y, in radians, followed by a translation. */
export function turnAndMove(yaw: number, x = 0, y = 0, z = 0): Float64Array {
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  return affine([cos, 0, -sin, 0, 1, 0, sin, 0, cos, x, y, z]);
}

export function copyAffine(out: Float64Array, o: number, m: Float64Array, i: number): void {
  for (let k = 0; k < AFFINE; k++) out[o + k] = m[i + k];
}

export function multiply(out: Float64Array, o: number, a: Float64Array, i: number, b: Float64Array, j: number): void {
  for (let row = 0; row < 3; row++) {
    const x = a[i + row];
    const y = a[i + 3 + row];
    const z = a[i + 6 + row];
    out[o + row] = x * b[j] + y * b[j + 1] + z * b[j + 2];
    out[o + 3 + row] = x * b[j + 3] + y * b[j + 4] + z * b[j + 5];
    out[o + 6 + row] = x * b[j + 6] + y * b[j + 7] + z * b[j + 8];
    out[o + 9 + row] = x * b[j + 9] + y * b[j + 10] + z * b[j + 11] + a[i + 9 + row];
  }
}

/** Returns a new matrix that applies the last factor first. It allocates, so do not use it in loops over frames. */
export function product(...factors: Float64Array[]): Float64Array {
  return factors.reduce((left, right) => {
    const out = affine();
    multiply(out, 0, left, 0, right, 0);
    return out;
  });
}

export function determinant(m: Float64Array, i: number): number {
  return (
    m[i] * (m[i + 4] * m[i + 8] - m[i + 5] * m[i + 7]) -
    m[i + 3] * (m[i + 1] * m[i + 8] - m[i + 2] * m[i + 7]) +
    m[i + 6] * (m[i + 1] * m[i + 5] - m[i + 2] * m[i + 4])
  );
}

const SINGULAR = 1e-18;

/** Returns false, and writes nothing, if the matrix has no inverse. */
export function invert(out: Float64Array, o: number, m: Float64Array, i: number): boolean {
  const det = determinant(m, i);
  if (!(Math.abs(det) > SINGULAR)) return false;
  for (let row = 0; row < 3; row++) {
    // Each row of the inverse is the cross product of the other two axes.
    const a = i + ((row + 1) % 3) * 3;
    const b = i + ((row + 2) % 3) * 3;
    const x = (m[a + 1] * m[b + 2] - m[a + 2] * m[b + 1]) / det;
    const y = (m[a + 2] * m[b] - m[a] * m[b + 2]) / det;
    const z = (m[a] * m[b + 1] - m[a + 1] * m[b]) / det;
    out[o + row] = x;
    out[o + 3 + row] = y;
    out[o + 6 + row] = z;
    out[o + 9 + row] = -(x * m[i + 9] + y * m[i + 10] + z * m[i + 11]);
  }
  return true;
}

/** Returns the inverse as a new matrix, or the identity if there is no inverse. */
export function inverse(m: Float64Array): Float64Array {
  const out = affine();
  invert(out, 0, m, 0);
  return out;
}

/** This avoids `Math.hypot`, which is many times slower and whose last bit differs between JavaScript engines. */
export function length3(x: number, y: number, z: number): number {
  return Math.sqrt(x * x + y * y + z * z);
}

export function axisLength(m: Float64Array, i: number, axis: number): number {
  return length3(m[i + axis * 3], m[i + axis * 3 + 1], m[i + axis * 3 + 2]);
}

export function longestAxis(m: Float64Array, i: number): number {
  return Math.max(axisLength(m, i, 0), axisLength(m, i, 1), axisLength(m, i, 2));
}

export function dotAxes(m: Float64Array, i: number, first: number, second: number): number {
  const a = i + first * 3;
  const b = i + second * 3;
  return m[a] * m[b] + m[a + 1] * m[b + 1] + m[a + 2] * m[b + 2];
}

export function positionDistance(a: Float64Array, i: number, b: Float64Array, j: number): number {
  return length3(a[i + 9] - b[j + 9], a[i + 10] - b[j + 10], a[i + 11] - b[j + 11]);
}

export type Vector3 = [x: number, y: number, z: number];

export function transformPoint(m: Float64Array, i: number, x: number, y: number, z: number): Vector3 {
  return [
    m[i] * x + m[i + 3] * y + m[i + 6] * z + m[i + 9],
    m[i + 1] * x + m[i + 4] * y + m[i + 7] * z + m[i + 10],
    m[i + 2] * x + m[i + 5] * y + m[i + 8] * z + m[i + 11],
  ];
}
