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

// When the cosine is above this value, the angle is so small that a straight blend is as good as an arc.
const NEARLY_PARALLEL = 0.9995;

/** As in three.js, only a straight blend of two different keys is normalised. The error bound depends on that. */
export function slerp(out: Float64Array, o: number, keys: Float32Array, a: number, b: number, t: number): void {
  const dot = dot4(keys, a, b);
  const isArc = Math.abs(dot) < NEARLY_PARALLEL;
  const angle = isArc ? Math.acos(Math.abs(dot)) : 0;
  const first = isArc ? Math.sin((1 - t) * angle) : 1 - t;
  const second = (isArc ? Math.sin(t * angle) : t) * (dot < 0 ? -1 : 1);
  let squared = 0;
  for (let k = 0; k < 4; k++) {
    const value = keys[a + k] * first + keys[b + k] * second;
    out[o + k] = value;
    squared += value * value;
  }
  const isHeld =
    keys[a] === keys[b] && keys[a + 1] === keys[b + 1] && keys[a + 2] === keys[b + 2] && keys[a + 3] === keys[b + 3];
  const size = isArc ? Math.sin(angle) : isHeld ? 1 : Math.sqrt(squared);
  for (let k = 0; k < 4; k++) out[o + k] /= size;
}

export function dot4(keys: Float32Array, a: number, b: number): number {
  return keys[a] * keys[b] + keys[a + 1] * keys[b + 1] + keys[a + 2] * keys[b + 2] + keys[a + 3] * keys[b + 3];
}
