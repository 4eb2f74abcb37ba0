/** Gives each of the rig's properties its place in the model, and turns the clips' tracks of it into channels. */

import { gatheringTarget, type RigProperty } from "../clip/properties.js";
import type { Rig } from "../clip/rig.js";
import { ownJoint, type Skeleton } from "../clip/skeleton.js";
import type { EncodedClip, Track } from "../clip/track.js";
import {
  ANIMATION_POINTER,
  type ChannelTarget,
  type GltfJson,
  type MaterialJson,
  NODE_VISIBILITY,
  TYPE_OF_WIDTH,
} from "../format/gltf-json.js";
import { BASE_COLOR, canHold } from "../format/material-values.js";
import { isStowed } from "./costume-nodes.js";
import { isMadeFrom, setMaterialValue, useExtension } from "./edit-materials.js";
import { addHidingNodes, addNode, HIDDEN_SCALE } from "./hiding-nodes.js";
import { bytesOf } from "./packers.js";

/** The keys of one glTF channel. `flags` are unsigned bytes, as glTF stores true and false. */
export interface Keys extends Pick<Track, "stepped" | "seconds" | "bytes"> {
  /** Keys with one such name are stored together, which helps them to compress. */
  stream: string;
  type: string;
  storage: Track["storage"] | "flags";
}

export interface Channel {
  target: ChannelTarget;
  keys: Keys;
}

interface Clip {
  encoded: Pick<EncodedClip, "tracks">;
  additive?: boolean;
}

type Curve = Pick<Track, "stepped" | "seconds"> & { values: Float32Array };
type ChannelsOf = (clip: Clip) => Channel[];
type Property<Kind> = RigProperty & { kind: Kind };

/** One property's curves. */
interface Curves {
  index: number;
  rest: number[];
  /** Some clip has another value than `rest`. */
  isLive: boolean;
  of(clip: Clip): Curve;
}

const START = Float32Array.of(0);

/** Changes `json`. Every clip gets the same channels, except that an additive clip has none for visibility's pointer. */
export function addProperties(json: GltfJson, rig: Rig, skeleton: Skeleton, clips: readonly Clip[]): ChannelsOf {
  const all = rig.properties.map((property, index): ChannelsOf => {
    const { rest } = property;
    if (!rest || property.kind === "box") return () => [];
    const usual = ({ additive }: Clip): number[] => (additive ? rest.map(() => 0) : rest);
    const of = (clip: Clip): Curve => curveIn(clip, "property", index, usual(clip));
    const isLive = clips.some((clip) =>
      of(clip).values.some((value, at) => Math.abs(value - usual(clip)[at % rest.length]) > 1e-4),
    );
    const curves = { index, rest, isLive, of };
    if (property.kind === "visibility") return visibilityChannels(json, property, curves, rig, skeleton);
    if (property.kind === "material") return materialChannels(json, property, curves, clips);
    return curveChannels(json, property, curves, skeleton);
  });
  return (clip) => all.flatMap((channelsOf) => channelsOf(clip));
}

function visibilityChannels(
  json: GltfJson,
  { holder, skinnedTo }: Property<"visibility">,
  { index, rest, isLive, of }: Curves,
  rig: Rig,
  skeleton: Skeleton,
): ChannelsOf {
  const node = json.nodes.findIndex(({ name, mesh }) => name === holder && mesh !== undefined);
  const isShownAtRest = rest[0] > 0;
  // A driver on a switch of costumes hides the mesh in every clip. The game's choice takes the place of that switch.
  if (node < 0 || (!isLive && (isShownAtRest || isStowed(json.nodes[node])))) return () => [];
  const { meshNode, leaves } = addHidingNodes(json, { node, skinnedTo, isShownAtRest }, rig.nodes, skeleton);
  const target = pointerTo(json, `/nodes/${meshNode}/extensions/${NODE_VISIBILITY}/visible`);

  return (clip) => {
    const shown = { ...(clip.additive ? held([1]) : of(clip)), stepped: true };
    const scales = floatKeys(shown, "scale", (value) => Array<number>(3).fill(value || HIDDEN_SCALE));
    const flags: Keys = {
      ...shown,
      stream: "visibility",
      type: "SCALAR",
      storage: "flags",
      bytes: Uint8Array.from(shown.values),
    };
    const gathering = leaves.slice(1).map((leaf, at): Channel => {
      const atRest = (!clip.additive && json.nodes[leaf].translation) || [0, 0, 0];
      const curve = curveIn(clip, "gathering", gatheringTarget(index, skinnedTo[at + 1], rig.nodes.length), atRest);
      return { target: { node: leaf, path: "translation" }, keys: floatKeys(curve, "translation") };
    });
    return [
      ...leaves.map((leaf): Channel => ({ target: { node: leaf, path: "scale" }, keys: scales })),
      ...gathering,
      ...(clip.additive ? [] : [{ target, keys: flags }]),
    ];
  };
}

function materialChannels(
  json: GltfJson,
  { holder, pointer }: Property<"material">,
  { rest, isLive, of }: Curves,
  clips: readonly Clip[],
): ChannelsOf {
  const all = json.materials ?? [];
  // A palette's copy of a material differs from it only in its base colour.
  const originalOf = (material: MaterialJson): MaterialJson =>
    (pointer !== BASE_COLOR && all[material.extras?.recolors ?? -1]) || material;
  const materials = [...all.entries()].filter(
    ([, material]) => isMadeFrom(originalOf(material), holder) && canHold(material, pointer),
  );
  const fades = (clip: Clip): boolean =>
    of(clip).values.some((value, at) => at % 4 === 3 && value < (clip.additive ? 0 : 1));
  for (const [, material] of materials) {
    setMaterialValue(json, material, pointer, rest, isLive);
    if (pointer.endsWith("baseColorFactor") && clips.some(fades)) material.alphaMode ??= "BLEND";
  }
  const targets = isLive ? materials.map(([index]) => pointerTo(json, `/materials/${index}/${pointer}`)) : [];
  return (clip) => targets.map((target) => ({ target, keys: floatKeys(of(clip), "material") }));
}

/** A curve is the position of a node of its own, so that every engine blends it, and none needs an extension. */
function curveChannels(
  json: GltfJson,
  { holder, node }: Property<"curve">,
  { rest, of }: Curves,
  skeleton: Skeleton,
): ChannelsOf {
  const own = { name: `curve_${holder}`, translation: [rest[0], 0, 0], extras: { curve: holder } };
  const target = { node: addNode(json, node < 0 ? -1 : ownJoint(skeleton, node), own), path: "translation" } as const;
  return (clip) => [{ target, keys: floatKeys(of(clip), "translation", (value) => [value, 0, 0]) }];
}

function pointerTo(json: GltfJson, pointer: string): ChannelTarget {
  useExtension(json, ANIMATION_POINTER);
  return { path: "pointer", extensions: { [ANIMATION_POINTER]: { pointer } } };
}

function curveIn({ encoded }: Clip, path: Track["path"], target: number, usual: readonly number[]): Curve {
  const track = encoded.tracks.find((each) => each.path === path && each.target === target);
  return track ? { ...track, values: new Float32Array(new Uint8Array(track.bytes).buffer) } : held(usual);
}

function held(value: readonly number[]): Curve {
  return { stepped: false, seconds: START, values: Float32Array.from(value) };
}

function floatKeys({ stepped, seconds, values }: Curve, stream: string, widen?: (value: number) => number[]): Keys {
  const floats = widen ? Float32Array.from([...values].flatMap(widen)) : values;
  return {
    stepped,
    seconds,
    stream,
    type: TYPE_OF_WIDTH[floats.length / seconds.length],
    storage: "float",
    bytes: bytesOf(floats),
  };
}
