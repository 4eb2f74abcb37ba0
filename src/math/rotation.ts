/** Rotations as unit quaternions. Each function returns a new value, so code that ships in a game does not use these. */

import type { Vector3 } from "./affine.js";
import { across, cross, dot, length, unit } from "./vector.js";

export type Rotation = readonly [x: number, y: number, z: number, w: number];

export const NO_TURN: Rotation = [0, 0, 0, 1];

/** The rotation that turns by `first`, and then by `second`. */
export function after(second: Rotation, first: Rotation): Rotation {
  const [a, b] = [second, first];
  return [
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
    a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
  ];
}

export function undone(q: Rotation): Rotation {
  return [-q[0], -q[1], -q[2], q[3]];
}

export function rotate(q: Rotation, v: Vector3): Vector3 {
  const x = 2 * (q[1] * v[2] - q[2] * v[1]);
  const y = 2 * (q[2] * v[0] - q[0] * v[2]);
  const z = 2 * (q[0] * v[1] - q[1] * v[0]);
  return [
    v[0] + q[3] * x + q[1] * z - q[2] * y,
    v[1] + q[3] * y + q[2] * x - q[0] * z,
    v[2] + q[3] * z + q[0] * y - q[1] * x,
  ];
}

/** `axis` is a unit vector. */
export function about(axis: Vector3, radians: number): Rotation {
  const sine = Math.sin(radians / 2);
  return [axis[0] * sine, axis[1] * sine, axis[2] * sine, Math.cos(radians / 2)];
}

/** The least rotation that takes one direction to another. It is no turn if either vector is zero. */
export function swing(from: Vector3, to: Vector3): Rotation {
  const size = Math.sqrt(dot(from, from) * dot(to, to));
  const w = size + dot(from, to);
  if (w > size * 1e-9) {
    const axis = cross(from, to);
    return normalised([axis[0], axis[1], axis[2], w]);
  }
  if (size === 0) return NO_TURN;
  const aside = cross(from, [0, 1, 0]);
  return about(unit(length(aside) > 0 ? aside : [1, 0, 0]), Math.PI);
}

/** The rotation about a unit axis that brings `from` nearest to `to`. */
export function roll(axis: Vector3, from: Vector3, to: Vector3): Rotation {
  const [a, b] = [across(from, axis), across(to, axis)];
  return about(axis, Math.atan2(dot(cross(a, b), axis), dot(a, b)));
}

/** How far a rotation turns about a unit axis, from −π to π. */
export function twistOf(q: Rotation, axis: Vector3): number {
  const sign = q[3] < 0 ? -1 : 1;
  return 2 * Math.atan2(sign * (q[0] * axis[0] + q[1] * axis[1] + q[2] * axis[2]), sign * q[3]);
}

/** From 0 to π. */
export function angleOf(q: Rotation): number {
  return 2 * Math.atan2(length([q[0], q[1], q[2]]), Math.abs(q[3]));
}

/** The rotation that is `share` of the way from `a` to `b`, by the shorter way. */
export function between(a: Rotation, b: Rotation, share: number): Rotation {
  const step = after(b, undone(a));
  const sign = step[3] < 0 ? -1 : 1;
  return after(about(unit([step[0], step[1], step[2]]), sign * angleOf(step) * share), a);
}

function normalised(q: Rotation): Rotation {
  const size = Math.sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
  return [q[0] / size, q[1] / size, q[2] / size, q[3] / size];
}
