/** Turns the rig's visibilities and curves into properties of an FBX file's nodes. */

import { type FbxProperty, packed } from "../../blender/fbx-job.js";
import type { RigProperty } from "../../clip/properties.js";
import { curveOf, type Packer, type Track } from "../../clip/track.js";
import { sampleCurve } from "../../math/curve.js";
import { freeName } from "../../passes/make-skeleton.js";

/** One of the rig's properties that FBX can hold. */
export interface CarriedProperty {
  kind: "visibility" | "curve";
  /** The name of the mesh, or of the curve. */
  holder: string;
  /** The target of its tracks. */
  target: number;
  rest: number;
}

/** `values` has one for each frame of the file. */
export type PlayedProperty = CarriedProperty & { values: number[] };

/** Every FBX node has these already. */
const BUILT_IN_NAMES = ["Visibility", "Show", "Freeze"];

export function carriedProperties(properties: readonly RigProperty[], meshes: readonly string[]): CarriedProperty[] {
  return properties.flatMap(({ kind, holder, rest }, target) =>
    rest && (kind === "curve" || (kind === "visibility" && meshes.includes(holder)))
      ? [{ kind, holder, target, rest: rest[0] }]
      : [],
  );
}

export function playProperty(
  property: CarriedProperty,
  tracks: readonly Track[],
  packer: Packer,
  times: readonly number[],
): PlayedProperty {
  const values = new Float64Array(times.length).fill(property.rest);
  const track = tracks.find(({ path, target }) => path === "property" && target === property.target);
  if (track) {
    const curve = curveOf(track, packer);
    let key = 0;
    for (const [frame, time] of times.entries()) key = sampleCurve(values, frame, curve, time, key);
  }
  return { ...property, values: [...values] };
}

/**
 * A mesh's visibility is written twice. Unity reads the node's own `Visibility`. Unreal joins the meshes into one, but
 * makes a curve of each custom property of a bone. That curve is 1 for hidden, since a curve that is absent reads as 0.
 */
export function nodeProperties(
  played: readonly PlayedProperty[],
  root: number,
  nodeOf: (mesh: string) => number,
): FbxProperty[] {
  const curveNames = played.filter(({ kind }) => kind === "curve").map(({ holder }) => holder);
  const taken = new Set([...BUILT_IN_NAMES, ...curveNames]);
  const onRoot = (wanted: string, ownsName: boolean) => {
    const name = ownsName ? wanted : freeName(wanted, taken);
    taken.add(name);
    return { node: root, name, isCustom: true };
  };
  return played.flatMap(({ kind, holder, rest, values }): FbxProperty[] => {
    const keys = (convert: (value: number) => number) => ({
      stepped: kind === "visibility",
      rest: convert(rest),
      values: packed(Float32Array.from(values, convert)),
    });
    if (kind === "curve") return [{ ...onRoot(holder, !BUILT_IN_NAMES.includes(holder)), ...keys(Number) }];
    return [
      { node: nodeOf(holder), name: "Visibility", isCustom: false, ...keys(Math.round) },
      { ...onRoot(`${holder}_hidden`, false), ...keys((shown) => 1 - Math.round(shown)) },
    ];
  });
}
