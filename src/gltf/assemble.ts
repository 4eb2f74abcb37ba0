import type { Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { type EncodedClip, noDifference, restValues, type Track } from "../clip/track.js";
import { TRACK_KINDS, TRACK_PATHS } from "../clip/track-kinds.js";
import { readGlb, writeGlb } from "../format/glb.js";
import type { AnimationJson, GltfJson } from "../format/gltf-json.js";
import { isNodeTarget } from "../format/gltf-json.js";
import { KeyBuffers } from "./key-buffers.js";
import { bytesOf, type Encoder } from "./packers.js";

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
  const channels = movedChannels(clips.map((clip) => clip.encoded));
  const rests = channels.map((channel) => restValues(channel, rig, skeleton));
  const restTracks = channels.map((channel, index) => heldTrack(channel, rests[index]));
  const neutralTracks = channels.map((channel, index) =>
    heldTrack(channel, noDifference(channel.path, rests[index].length)),
  );
  const targets = channels.map(({ target, path }) => TRACK_KINDS[path].gltfTarget(target, morphNodes));
  for (const extension of targets.flatMap((target) => (isNodeTarget(target) ? [] : Object.keys(target.extensions))))
    json.extensionsUsed = [...new Set([...(json.extensionsUsed ?? []), extension])];

  json.animations = clips.map(({ name, encoded, additive }): AnimationJson => {
    const own = new Map(encoded.tracks.map((track) => [orderOf(track), track]));
    const tracks = lastingToEnd(
      (additive ? neutralTracks : restTracks).map((rest) => own.get(orderOf(rest)) ?? rest),
      encoded.durationSeconds,
    );
    const samplers: AnimationJson["samplers"] = [];
    const samplerOf = new Map<number, number>();
    const animationChannels = tracks.map((track, index) => {
      const input = buffers.times(track.seconds);
      const output = buffers.values(track.path, track.storage, track.bytes);
      const key = (input * 2 ** 26 + output) * 2 + Number(track.stepped);
      const sampler =
        samplerOf.get(key) ?? samplers.push({ input, output, interpolation: track.stepped ? "STEP" : undefined }) - 1;
      samplerOf.set(key, sampler);
      return { sampler, target: targets[index] };
    });
    return { name, channels: animationChannels, samplers };
  });
  const keys = buffers.finish(binaryBytes, encoder);
  return { text: JSON.stringify(json), keys };
}

function orderOf({ target, path }: ChannelId): number {
  return target * TRACK_PATHS.length + TRACK_PATHS.indexOf(path);
}

/**
 * Every clip keys every channel that any clip moves, so that an engine never keeps part of the previous clip's pose.
 */
function movedChannels(clips: readonly EncodedClip[]): ChannelId[] {
  const moved = new Map<number, ChannelId>();
  for (const { tracks } of clips) for (const track of tracks) moved.set(orderOf(track), track);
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
