/**
 * How much of each motion a blend tree plays. Weights are never negative, and they sum to 1. At a motion's own point,
 * that motion has weight 1 and the others have 0.
 */

import type { BlendKind } from "../../format/controller-data.js";
import { checkAllFinite } from "../../runtime/finite.js";

type Points = readonly (readonly number[])[];
type Weigher = (points: Points, at: ArrayLike<number>, weights: Float64Array) => void;

// In a directional blend, how much a difference in direction counts compared with a difference in speed.
const ANGLE_WEIGHT = 2;
const TURN = 2 * Math.PI;

/**
 * `at` has the value of each parameter. No two points may be equal, and a `1d` blend's points must be in rising order.
 */
export function blendWeights(kind: BlendKind, points: Points, at: ArrayLike<number>, weights: Float64Array): void {
  checkAllFinite("A blend's at", at);
  for (let k = 0; k < points.length; k++) checkAllFinite("A blend's point", points[k]);
  weighPoints(kind, points, at, weights);
}

/** Does what `blendWeights` does without checking its arguments, which the build has checked for a controller. */
export function weighPoints(kind: BlendKind, points: Points, at: ArrayLike<number>, weights: Float64Array): void {
  WEIGHERS[kind](points, at, weights);
}

const WEIGHERS: Record<BlendKind, Weigher> = {
  "1d": alongLine,
  simpleDirectional: betweenDirections,
  freeformDirectional: polarBands,
  freeformCartesian: cartesianBands,
};

function alongLine(points: Points, at: ArrayLike<number>, weights: Float64Array): void {
  weights.fill(0);
  let upper = 0;
  while (upper < points.length - 1 && points[upper][0] < at[0]) upper++;
  const lower = Math.max(0, upper - 1);
  const share = upper === 0 ? 1 : Math.min(1, (at[0] - points[lower][0]) / (points[upper][0] - points[lower][0]));
  weights[lower] = 1 - share;
  weights[upper] = share;
}

/**
 * Blends within the triangle of the origin and the two points on either side of the input. If no point is at the
 * origin, all the points share the origin's weight.
 */
function betweenDirections(points: Points, at: ArrayLike<number>, weights: Float64Array): void {
  weights.fill(0);
  const x = at[0];
  const y = at[1];
  let centre = -1;
  let left = 0;
  let right = 0;
  let least = Number.POSITIVE_INFINITY;
  let most = -1;
  for (let k = 0; k < points.length; k++) {
    const point = points[k];
    if (point[0] === 0 && point[1] === 0) {
      centre = k;
      continue;
    }
    const angle = Math.atan2(x * point[1] - y * point[0], x * point[0] + y * point[1]);
    const anticlockwise = angle < 0 ? angle + TURN : angle;
    if (anticlockwise < least) left = k;
    if (anticlockwise > most) right = k;
    least = Math.min(least, anticlockwise);
    most = Math.max(most, anticlockwise);
  }

  if (most >= 0 && (x !== 0 || y !== 0)) {
    const a = points[right];
    const b = points[left];
    const area = a[0] * b[1] - a[1] * b[0];
    if (area > 0) {
      weights[right] = Math.max(0, (x * b[1] - y * b[0]) / area);
      weights[left] = Math.max(0, (a[0] * y - a[1] * x) / area);
    } else {
      // Points that are half a turn or more apart make no triangle. Each point takes the part of the input that lies
      // along it, and fades out toward the other point.
      const across = left === right ? 0.5 : (TURN - most) / (TURN - most + least);
      weights[right] = Math.min(1, 2 - 2 * across) * Math.max(0, (x * a[0] + y * a[1]) / (a[0] * a[0] + a[1] * a[1]));
      weights[left] = Math.min(1, 2 * across) * Math.max(0, (x * b[0] + y * b[1]) / (b[0] * b[0] + b[1] * b[1]));
    }
  }
  const rest = Math.max(0, 1 - weights[left] - (left === right ? 0 : weights[right]));
  if (centre >= 0) weights[centre] = rest;
  else for (let k = 0; k < points.length; k++) weights[k] += rest / points.length;
  normalise(weights);
}

/**
 * Johansen's gradient bands: a point gets a weight against each other point, and keeps the smallest of those weights.
 */
function cartesianBands(points: Points, at: ArrayLike<number>, weights: Float64Array): void {
  for (let i = 0; i < points.length; i++) {
    const own = points[i];
    let weight = 1;
    for (let j = 0; j < points.length && weight > 0; j++) {
      if (j === i) continue;
      const x = points[j][0] - own[0];
      const y = points[j][1] - own[1];
      weight = Math.min(weight, 1 - ((at[0] - own[0]) * x + (at[1] - own[1]) * y) / (x * x + y * y));
    }
    weights[i] = Math.max(0, weight);
  }
  normalise(weights);
}

/** Gradient bands over speed and direction, so that a blend of two directions is no slower than they are. */
function polarBands(points: Points, at: ArrayLike<number>, weights: Float64Array): void {
  const speed = Math.sqrt(at[0] * at[0] + at[1] * at[1]);
  for (let i = 0; i < points.length; i++) {
    const own = points[i];
    const ownSpeed = Math.sqrt(own[0] * own[0] + own[1] * own[1]);
    const ownToInput = Math.atan2(own[0] * at[1] - own[1] * at[0], own[0] * at[0] + own[1] * at[1]);
    let weight = 1;
    for (let j = 0; j < points.length && weight > 0; j++) {
      if (j === i) continue;
      const other = points[j];
      const otherSpeed = Math.sqrt(other[0] * other[0] + other[1] * other[1]);
      const mean = (ownSpeed + otherSpeed) / 2;
      // The origin has no direction, so it is given the input's direction.
      let toOther = ownToInput;
      if (ownSpeed === 0)
        toOther = Math.atan2(at[0] * other[1] - at[1] * other[0], at[0] * other[0] + at[1] * other[1]);
      else if (otherSpeed > 0)
        toOther = Math.atan2(own[0] * other[1] - own[1] * other[0], own[0] * other[0] + own[1] * other[1]);
      // An opposite point can be reached by turning either way, so turn the same way as toward the input.
      if (Math.abs(toOther) === Math.PI && ownSpeed > 0) toOther = ownToInput < 0 ? -Math.PI : Math.PI;
      const x = (otherSpeed - ownSpeed) / mean;
      const y = speed === 0 && ownSpeed * otherSpeed === 0 ? 0 : toOther * ANGLE_WEIGHT;
      const turned = speed === 0 || ownSpeed === 0 ? 0 : ownToInput * ANGLE_WEIGHT;
      weight = Math.min(weight, 1 - (((speed - ownSpeed) / mean) * x + turned * y) / (x * x + y * y));
    }
    weights[i] = Math.max(0, weight);
  }
  normalise(weights);
}

function normalise(weights: Float64Array): void {
  let sum = 0;
  for (let k = 0; k < weights.length; k++) sum += weights[k];
  for (let k = 0; k < weights.length; k++) weights[k] = sum > 0 ? weights[k] / sum : 1 / weights.length;
}
