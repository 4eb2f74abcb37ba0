/** What a clip can change besides the pose: whether a mesh shows, a material's value, a curve for the game, or a box. */

import { column } from "../math/column.js";
import { groupBy } from "../math/group-by.js";
import type { Motion } from "./motion.js";

export type RigProperty = {
  width: number;
  /** The value in a clip that does not change it. It is known once every clip has been sampled. */
  rest?: number[];
} & (
  | {
      kind: "visibility";
      /** The mesh's name. */
      holder: string;
      /** For a skinned mesh, the nodes that it is skinned to. */
      skinnedTo: number[];
    }
  | { kind: "material"; holder: string; pointer: string }
  | {
      /** It goes into the data file, and not into the bundle. */
      kind: "box";
      /** The name of the object that stands for the box. */
      holder: string;
      part: "visibility" | "size" | "custom";
      /** The name of a field of the box's data. */
      name: string;
    }
  | {
      kind: "curve";
      /** The curve's name. */
      holder: string;
      /** The node that it is masked with, or -1. */
      node: number;
    }
);

/** For each property, its value in one pose. It is null if the clip's file does not have the property. */
export type PropertyValues = (number[] | null)[];

/** Where each property starts in a pose's row. The last entry is the row's length. */
export function propertyOffsets(properties: readonly Pick<RigProperty, "width">[]): number[] {
  const offsets = [0];
  for (const { width } of properties) offsets.push(offsets[offsets.length - 1] + width);
  return offsets;
}

export function propertiesIn(motion: Motion, properties: readonly RigProperty[], pose: number): PropertyValues {
  const offsets = propertyOffsets(properties);
  const row = motion.properties.subarray(pose * motion.propertyWidth);
  return properties.map((_, at) =>
    Number.isNaN(row[offsets[at]]) ? null : [...row.subarray(offsets[at], offsets[at + 1])],
  );
}

/** The meshes that are shown in some poses and hidden in others. */
export function blinkingMeshes(motion: Motion, properties: readonly RigProperty[]): string[] {
  const offsets = propertyOffsets(properties);
  const changes = (at: number): boolean =>
    new Set(column(motion.properties, motion.propertyWidth, offsets[at], 1)).size > 1;
  return properties.flatMap(({ kind, holder }, at) => (kind === "visibility" && changes(at) ? holder : []));
}

/**
 * Each property rests at the value that most of these poses have. So a loader that cannot animate a material still shows
 * it as most clips do.
 */
export function withRests(properties: readonly RigProperty[], poses: readonly PropertyValues[]): RigProperty[] {
  return properties.map((property, at) => {
    const values = poses.map((pose) => pose[at]).filter((value) => value !== null);
    const [commonest] = [...groupBy(values, String).values()].sort((a, b) => b.length - a.length);
    return { ...property, rest: commonest?.[0] };
  });
}

/** Numbers the pair of a mesh's visibility and one of the nodes that the mesh is skinned to. */
export function gatheringTarget(property: number, node: number, nodeCount: number): number {
  return property * nodeCount + node;
}
