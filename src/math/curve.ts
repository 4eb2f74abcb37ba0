import { lerp, slerp } from "./interpolate.js";
import { ROTATION, SCALE } from "./trs.js";

/** Where each of a joint's channels sits within its translation, rotation and scale. */
export const JOINT_PATHS = {
  translation: { offset: 0, width: 3 },
  rotation: { offset: ROTATION, width: 4 },
  scale: { offset: SCALE, width: 3 },
} as const;

export type JointPath = keyof typeof JOINT_PATHS;

export interface Curve {
  /** Only "rotation" is blended in a way of its own. */
  path: string;
  stepped: boolean;
  seconds: Float32Array;
  values: Float32Array;
}

/**
 * Writes the curve's value at a time, as a glTF player would.
 *
 * Returns the index of the key at or before that time. Pass it back as `from`, so that a forward sweep through the
 * curve takes linear time.
 */
export function sampleCurve(out: Float64Array, o: number, curve: Curve, time: number, from = 0): number {
  const { seconds, values } = curve;
  const width = values.length / seconds.length;
  let key = from;
  while (key + 1 < seconds.length && seconds[key + 1] <= time) key++;
  const holds = curve.stepped || key + 1 === seconds.length || time < seconds[key];
  const at = key * width;
  if (holds) {
    for (let k = 0; k < width; k++) out[o + k] = values[at + k];
    return key;
  }
  const t = (time - seconds[key]) / (seconds[key + 1] - seconds[key]);
  if (curve.path === "rotation") slerp(out, o, values, at, at + width, t);
  else lerp(out, o, values, at, at + width, t, width);
  return key;
}
