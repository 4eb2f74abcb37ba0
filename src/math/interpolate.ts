/** Blends between two keys of one array, as glTF's LINEAR does. `a` and `b` are offsets. */

export function lerp(
  out: Float64Array,
  o: number,
  keys: Float32Array,
  a: number,
  b: number,
  t: number,
  width: number,
): void {
  for (let k = 0; k < width; k++) out[o + k] = keys[a + k] + (keys[b + k] - keys[a + k]) * t;
}

// Below this angle a straight blend differs from an arc by less than a float can hold.
const NEARLY_PARALLEL = 0.9999;

export function slerp(out: Float64Array, o: number, keys: Float32Array, a: number, b: number, t: number): void {
  const dot = dot4(keys, a, b);
  const cos = Math.abs(dot);
  let first = 1 - t;
  let second = t;
  if (cos < NEARLY_PARALLEL) {
    const angle = Math.acos(cos);
    first = Math.sin(first * angle);
    second = Math.sin(second * angle);
  }
  if (dot < 0) second = -second;
  let squared = 0;
  for (let k = 0; k < 4; k++) {
    const value = keys[a + k] * first + keys[b + k] * second;
    out[o + k] = value;
    squared += value * value;
  }
  const length = Math.sqrt(squared);
  for (let k = 0; k < 4; k++) out[o + k] /= length;
}

export function dot4(keys: Float32Array, a: number, b: number): number {
  return keys[a] * keys[b] + keys[a + 1] * keys[b + 1] + keys[a + 2] * keys[b + 2] + keys[a + 3] * keys[b + 3];
}
