import { length3, type Vector3 } from "./affine.js";

export function add(a: Vector3, b: Vector3): Vector3 {
  return [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
}

export function subtract(a: Vector3, b: Vector3): Vector3 {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

export function scale(a: Vector3, factor: number): Vector3 {
  return [a[0] * factor, a[1] * factor, a[2] * factor];
}

export function dot(a: Vector3, b: Vector3): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function length(a: Vector3): number {
  return length3(a[0], a[1], a[2]);
}

/** The direction of a vector, or the zero vector if it has none. */
export function unit(a: Vector3): Vector3 {
  return scale(a, 1 / (length(a) || 1));
}

/** The part of a vector that is square to a unit vector. */
export function across(a: Vector3, axis: Vector3): Vector3 {
  return subtract(a, scale(axis, dot(a, axis)));
}

/** In radians. */
export function angleBetween(a: Vector3, b: Vector3): number {
  return Math.atan2(length(cross(a, b)), dot(a, b));
}

export function distance(a: Vector3, b: Vector3): number {
  return length3(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

export function mean(points: readonly Vector3[]): Vector3 {
  return scale(points.reduce(add), 1 / points.length);
}

/** The vector with its height (Y) set to 0. */
export function flat(a: Vector3): Vector3 {
  return [a[0], 0, a[2]];
}

/** The distance from a point to the nearest point on the segment from `start` to `start + step`. */
export function distanceToSegment(point: Vector3, start: Vector3, step: Vector3): number {
  const along = dot(subtract(point, start), step) / (dot(step, step) || 1);
  return distance(point, add(start, scale(step, Math.min(1, Math.max(0, along)))));
}

export function cross(a: Vector3, b: Vector3): Vector3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}
