import type { Vector3 } from "./affine.js";

const TURN = 2 * Math.PI;
const GIMBAL_LOCK = 1e-9;

/**
 * Converts a rotation matrix to turns about X, then Y, then Z, in radians. Many sets of angles fit, and this returns
 * the set nearest to `previous`.
 */
export function eulerAngles(m: Float64Array, previous: Vector3): Vector3 {
  const level = Math.hypot(m[0], m[1]);
  const y = Math.atan2(-m[2], level);
  const z = level < GIMBAL_LOCK ? previous[2] : Math.atan2(m[1], m[0]);
  // X is worked out from Z, so that near gimbal lock X makes up for the noise in Z.
  const [sin, cos] = [Math.sin(z), Math.cos(z)];
  const x = Math.atan2(sin * m[6] - cos * m[7], cos * m[4] - sin * m[3]);

  const unwrapped = (...angles: Vector3) =>
    angles.map((angle, axis) => angle + TURN * Math.round((previous[axis] - angle) / TURN)) as Vector3;
  const change = (angles: Vector3) => angles.reduce((sum, angle, axis) => sum + Math.abs(angle - previous[axis]), 0);
  const [direct, flipped] = [unwrapped(x, y, z), unwrapped(x + Math.PI, Math.PI - y, z + Math.PI)];
  return change(flipped) < change(direct) ? flipped : direct;
}
