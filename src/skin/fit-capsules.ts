/** Proposes hurtboxes: one capsule for each part of the body that moves as a whole. */

import { type Capsule, gapTo } from "../clip/box-shapes.js";
import type { RigNode } from "../clip/rig.js";
import { transformPoint, type Vector3 } from "../math/affine.js";
import { groupBy } from "../math/group-by.js";
import { add, distance, distanceToSegment, dot, length, mean, scale, subtract } from "../math/vector.js";
import { bodySize, type SkinPoint } from "./skin-points.js";

/** In the world, at rest. */
export interface FittedCapsule extends Capsule {
  node: number;
}

// These distances are shares of the body's size.
/** A part that strays less than this from where another bone would carry it can share that bone's capsule. */
const MOST_STRAYING = 0.035;
/** A part that is shorter than this, and has less volume than a ball of that radius, is a finger or a toe. */
const [LEAST_EXTENT, LEAST_RADIUS] = [0.15, 0.035];
/** A part whose skin is this near to the other capsules needs none of its own. */
const NEAR_ENOUGH = 0.01;
/** Two parts share a capsule only if it is at most this much larger than their own two. */
const MOST_GROWTH = 1.15;
/** The share of a part's skin that its capsule holds. The rest is tips and corners, which would make it too large. */
const COVERED = 0.9;

/** Each of `poses` has every node's skinning matrix. */
export function fitCapsules(
  nodes: readonly RigNode[],
  all: readonly SkinPoint[],
  poses: readonly Float64Array[][],
): FittedCapsule[] {
  const size = bodySize(all);
  const byNode = groupBy(
    all.filter(({ isBody }) => isBody),
    ({ node }) => node,
  );
  const parts = new Map([...byNode].map(([node, own]) => [node, own.map(({ position }) => position)]));
  const hostOf = (node: number): number => (node < 0 || parts.has(node) ? node : hostOf(nodes[node].parent));

  // Children come after their parents, so fingers have joined their hand before the hand is judged.
  for (const node of [...parts.keys()].sort((a, b) => b - a)) {
    const host = hostOf(nodes[node].parent);
    const [own = [], hosts] = [parts.get(node), parts.get(host)];
    if (!hosts) continue;
    const capsule = capsuleAround(own);
    const strays = (pose: Float64Array[]): boolean =>
      [capsule.from, capsule.to].some(
        (end) =>
          distance(transformPoint(pose[node], 0, ...end), transformPoint(pose[host], 0, ...end)) > size * MOST_STRAYING,
      );
    const isSmall =
      distance(capsule.from, capsule.to) + 2 * capsule.radius < size * LEAST_EXTENT &&
      volumeOf(capsule) < volumeOf({ ...capsule, to: capsule.from, radius: size * LEAST_RADIUS });
    const joined = [...hosts, ...own];
    const fits = volumeOf(capsuleAround(joined)) < (volumeOf(capsule) + volumeOf(capsuleAround(hosts))) * MOST_GROWTH;
    if (isSmall || (fits && !poses.some(strays))) parts.set(host, joined).delete(node);
  }
  const fitted = new Set([...parts].sort(([a], [b]) => a - b).map(([node, own]) => ({ node, ...capsuleAround(own) })));
  for (const capsule of [...fitted].sort((a, b) => volumeOf(a) - volumeOf(b))) {
    const [own = [], others] = [parts.get(capsule.node), [...fitted].filter((other) => other !== capsule)];
    const isHeld = (point: Vector3): boolean => others.some((other) => gapTo(other, point) < size * NEAR_ENOUGH);
    if (own.filter(isHeld).length > own.length * COVERED) fitted.delete(capsule);
  }
  return [...fitted];
}

/** The capsule lies along the points' longest direction. Of some lengths, it has the one that gives the least volume. */
function capsuleAround(points: readonly Vector3[]): Capsule {
  const centre = mean(points);
  const centred = points.map((point) => subtract(point, centre));
  let axis: Vector3 = [0.5, 0.7, 0.5];
  for (let round = 0; round < 32; round++) {
    const pulled = centred.map((offset) => scale(offset, dot(offset, axis))).reduce(add);
    axis = length(pulled) > 0 ? scale(pulled, 1 / length(pulled)) : axis;
  }
  const along = centred.map((offset) => dot(offset, axis));
  const [low, high] = [Math.min(...along), Math.max(...along)];
  const candidates = Array.from({ length: 11 }, (_, step): Capsule => {
    const inset = ((high - low) * step) / 20;
    const [from, to] = [low + inset, high - inset].map((at) => add(centre, scale(axis, at)));
    const distances = points.map((point) => distanceToSegment(point, from, subtract(to, from))).sort((a, b) => a - b);
    return { from, to, radius: distances[Math.floor((distances.length - 1) * COVERED)] };
  });
  return candidates.reduce((best, each) => (volumeOf(each) < volumeOf(best) ? each : best));
}

function volumeOf({ from, to, radius }: Capsule): number {
  return Math.PI * radius ** 2 * (distance(from, to) + (radius * 4) / 3);
}
