import type { Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { type EncodedClip, noDifference, restValues, type Track } from "../clip/track.js";
import { TRACK_KINDS, TRACK_PATHS } from "../clip/track-kinds.js";
import { readGlb, writeGlb } from "../format/glb.js";
import type { AnimationJson, GltfJson } from "../format/gltf-json.js";
import { ANIMATION_POINTER, isNodeTarget } from "../format/gltf-json.js";
import { KeyBuffers } from "./key-buffers.js";
import { bytesOf, type Encoder } from "./packers.js";
import { addProperties, type Channel } from "./property-channels.js";

export interface Assembly {
  /** The model's .glb, whose first nodes are the skeleton's joints. */
  model: Uint8Array;
  /** The node of each of the rig's morph groups. */
  morphNodes: readonly number[];
  rig: Rig;
  skeleton: Skeleton;
  clips: readonly { name: string; encoded: EncodedClip; additive?: boolean }[];
  /** Present for a compact model. */
  encoder?: Encoder;
}

/** An assembly that has the model's JSON and the length of its binary chunk, in place of its bytes. */
export interface ClipAssembly extends Omit<Assembly, "model"> {
  json: GltfJson;
  binaryBytes: number;
}

type ChannelId = Pick<Track, "target" | "path">;

const NODE_TYPES = { translation: "VEC3", rotation: "VEC4", scale: "VEC3", weights: "SCALAR" };
const START = Float32Array.of(0);

/**
 * Adds the clips to the model. This edits the JSON directly, because it runs at every save. A document model takes
 * seconds for the tens of thousands of channels that a character can have.
 */
export function assemble({ model, ...rest }: Assembly): Uint8Array {
  if (rest.clips.length === 0) return model;
  const { json, binary } = readGlb<GltfJson>(model);
  const { text, keys } = addClips({ ...rest, json, binaryBytes: binary.length });
  return writeGlb(text, [binary, ...keys]);
}

/** Changes `json`. Returns its text, and the bytes that go after the model's in the binary chunk. */
export function addClips({ json, binaryBytes, morphNodes, rig, skeleton, clips, encoder }: ClipAssembly) {
  const buffers = new KeyBuffers(json);
  const morphedMeshes = morphNodes.map((node) => json.nodes[node].mesh);
  const propertiesOf = addProperties(json, rig, skeleton, clips);
  // A mesh that can be hidden has just been given a new node.
  const nodesOfMorphs = morphedMeshes.map((mesh) => json.nodes.findIndex((node) => node.mesh === mesh));

  const channels = movedChannels(clips.map((clip) => clip.encoded));
  const rests = channels.map((channel) => restValues(channel, rig, skeleton));
  const restTracks = channels.map((channel, index) => heldTrack(channel, rests[index]));
  const neutralTracks = channels.map((channel, index) =>
    heldTrack(channel, noDifference(channel.path, rests[index].length)),
  );
  const targets = channels.flatMap(({ target, path }) => TRACK_KINDS[path].gltfTarget?.(target, nodesOfMorphs) ?? []);

  const channelsOfClips = clips.map((clip): Channel[] => {
    const own = new Map(clip.encoded.tracks.map((track) => [orderOf(track), track]));
    const tracks = lastingToEnd(
      (clip.additive ? neutralTracks : restTracks).map((rest) => own.get(orderOf(rest)) ?? rest),
      clip.encoded.durationSeconds,
    );
    const posing = tracks.map(({ path, stepped, seconds, storage, bytes }, index) => ({
      target: targets[index],
      keys: { stream: path, type: NODE_TYPES[targets[index].path], stepped, seconds, storage, bytes },
    }));
    const added = propertiesOf(clip);
    return [...posing, ...added.filter(movesNode), ...added.filter((channel) => !movesNode(channel))];
  });
  json.animations = clips.map(({ name }, index) => animationOf(name, channelsOfClips[index], buffers));
  // Release 1.0 cannot play an animation that has pointers, and plays the last animation of a name.
  if (json.extensionsUsed?.includes(ANIMATION_POINTER)) {
    for (const [index, { name }] of clips.entries()) {
      const plain = animationOf(name, channelsOfClips[index].filter(movesNode), buffers);
      json.animations.push({ ...plain, extras: { withoutPointers: true } });
    }
  }
  const keys = buffers.finish(binaryBytes, encoder);
  return { text: JSON.stringify(json), keys };
}

function movesNode({ target }: Channel): boolean {
  return isNodeTarget(target);
}

function animationOf(name: string, own: readonly Channel[], buffers: KeyBuffers): AnimationJson {
  const samplers: AnimationJson["samplers"] = [];
  const samplerOf = new Map<number, number>();
  const channels = own.map(({ target, keys }) => {
    const input = buffers.times(keys.seconds);
    const output = buffers.values(keys);
    const key = (input * 2 ** 26 + output) * 2 + Number(keys.stepped);
    const sampler =
      samplerOf.get(key) ?? samplers.push({ input, output, interpolation: keys.stepped ? "STEP" : undefined }) - 1;
    samplerOf.set(key, sampler);
    return { sampler, target };
  });
  return { name, channels, samplers };
}

function orderOf({ target, path }: ChannelId): number {
  return target * TRACK_PATHS.length + TRACK_PATHS.indexOf(path);
}

/**
 * Every clip keys every channel that any clip moves, so that an engine never keeps part of the previous clip's pose.
 */
function movedChannels(clips: readonly EncodedClip[]): ChannelId[] {
  const moved = new Map<number, ChannelId>();
  for (const { tracks } of clips)
    for (const track of tracks) if (TRACK_KINDS[track.path].gltfTarget) moved.set(orderOf(track), track);
  // glTF wants at least one channel in an animation.
  if (moved.size === 0) return [{ target: 0, path: "translation" }];
  return [...moved].sort(([a], [b]) => a - b).map(([, channel]) => channel);
}

function heldTrack({ target, path }: ChannelId, values: number[]): Track {
  return { target, path, stepped: false, seconds: START, storage: "float", bytes: bytesOf(Float32Array.from(values)) };
}

/** An animation lasts until its last key, so a clip that ends on a held pose repeats a key at its end. */
function lastingToEnd(tracks: Track[], durationSeconds: number): Track[] {
  if (tracks.some(({ seconds }) => seconds[seconds.length - 1] >= durationSeconds)) return tracks;
  const { seconds, bytes } = tracks[0];
  const lastKey = bytes.subarray(-bytes.length / seconds.length);
  return tracks.with(0, {
    ...tracks[0],
    seconds: Float32Array.of(...seconds, durationSeconds),
    bytes: Buffer.concat([bytes, lastKey]),
  });
}
