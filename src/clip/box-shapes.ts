/** Works out where a hitbox or a hurtbox is in a pose. */

import type { GameData } from "../format/combat-data.js";
import type { BoxRole } from "../format/state-boxes.js";
import { affine, axisLength, determinant, inverse, product, transformPoint, type Vector3 } from "../math/affine.js";
import { distanceToSegment, subtract } from "../math/vector.js";
import { type Motion, worldMatrix, worldOffset } from "./motion.js";
import { propertiesIn } from "./properties.js";
import type { Rig } from "./rig.js";

/** An object of the source that stands for a box: a ball, which its own scale can draw out into a capsule. */
export interface SourceBox {
  role: BoxRole;
  name: string;
  object: string;
  node: number;
  /** From the object's own space to its node's. */
  bake: number[];
  /** The ball's radius, in the object's own space. */
  size: number;
  data: Record<string, GameData>;
}

export interface Anchor {
  node: number;
  offset: Vector3;
}

export type BoxShape = { from: Anchor; to: Anchor; radius: number } | { source: SourceBox; radius?: number };

export interface Capsule {
  from: Vector3;
  to: Vector3;
  radius: number;
}

/** What the source animates of a box. */
export interface BoxValues {
  /** Absent if its visibility is not animated. */
  isShown?: boolean;
  size: number;
  data: Record<string, GameData>;
}

/** A ball whose axes differ by less than this share is a sphere. */
const ROUND_ENOUGH = 1e-3;

/** The distance from a capsule's surface to a point. It is negative inside. */
export function gapTo({ from, to, radius }: Capsule, point: Vector3): number {
  return distanceToSegment(point, from, subtract(to, from)) - radius;
}

export function capsuleIn(motion: Motion, rig: Rig, shape: BoxShape, pose: number): Capsule {
  if (!("source" in shape)) {
    const [from, to] = [shape.from, shape.to].map(({ node, offset }) =>
      transformPoint(motion.worlds, worldOffset(motion, pose, node), ...offset),
    );
    return { from, to, radius: shape.radius };
  }
  const worldOf = (node: number): Float64Array => worldMatrix(motion, pose, node);
  const { node, bake } = shape.source;
  const [world, parent] = [product(worldOf(node), affine(bake)), worldOf(rig.nodes[node].parent)];
  // A bone that stretches moves the ball and scales it evenly, so that a sphere stays a sphere.
  const parentScale = Math.cbrt(Math.abs(determinant(parent, 0)));
  const own = product(inverse(parent), world);
  const lengths = [0, 1, 2].map((axis) => axisLength(own, 0, axis));
  const [longest, middle] = lengths.toSorted((a, b) => b - a);
  const { size } = valuesIn(motion, rig, shape.source, pose);
  const drawnOut = middle < longest * (1 - ROUND_ENOUGH) ? size * (1 - middle / longest) : 0;
  const [from, to] = [-drawnOut, drawnOut].map((along) =>
    transformPoint(world, 0, ...([0, 0, 0].with(lengths.indexOf(longest), along) as Vector3)),
  );
  return { from, to, radius: shape.radius ?? Math.abs(size) * middle * parentScale };
}

export function valuesIn(motion: Motion, { properties }: Rig, box: SourceBox, pose: number): BoxValues {
  const values: BoxValues = { size: box.size, data: { ...box.data } };
  for (const [index, numbers] of propertiesIn(motion, properties, pose).entries()) {
    const property = properties[index];
    if (property.kind !== "box" || property.holder !== box.object) continue;
    // The clip's file may not have the object.
    if (property.part === "visibility") values.isShown = numbers ? numbers[0] > 0 : box.role === "hurtboxes";
    else if (numbers && property.part === "size") values.size = numbers[0];
    else if (numbers) values.data[property.name] = likeSaved(box.data[property.name], numbers);
  }
  return values;
}

/** Keys are 32-bit floats, so 0.1 comes with noise in its eighth digit. */
function likeSaved(saved: GameData, numbers: readonly number[]): GameData {
  if (Array.isArray(saved)) return numbers.map((number, at) => likeSaved(saved[at], [number]));
  return typeof saved === "boolean" ? numbers[0] !== 0 : Number(numbers[0].toPrecision(7));
}
