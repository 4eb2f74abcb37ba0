import type { Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { type EncodedClip, noDifference, restValues, type Track } from "../clip/track.js";
import { TRACK_KINDS, TRACK_PATHS } from "../clip/track-kinds.js";
import { readGlb, writeGlb } from "../format/glb.js";
import { ANIMATION_POINTER, type GltfJson, isNodeTarget } from "../format/gltf-json.js";
import { animationOf } from "./animation-json.js";
import { KeyBuffers } from "./key-buffers.js";
import { bytesOf, type Encoder } from "./packers.js";
import { addProperties, type Channel } from "./property-channels.js";
import { writePack } from "./write-pack.js";

export interface Assembly {
  /** The model's .glb, whose first nodes are the skeleton's joints. */
  model: Uint8Array;
  /** The node of each of the rig's morph groups. */
  morphNodes: readonly number[];
  rig: Rig;
  skeleton: Skeleton;
  clips: readonly Clip[];
  /** Present for a compact model. */
  encoder?: Encoder;
}

/** An assembly that has the model's JSON and the length of its binary chunk, in place of its bytes. */
export interface ClipAssembly extends Omit<Assembly, "model"> {
  json: GltfJson;
  binaryBytes: number;
}

interface Clip {
  name: string;
  encoded: Pick<EncodedClip, "tracks" | "durationSeconds">;
  additive?: boolean;
  pack?: string;
}

export interface AssembledFiles {
  glb: Uint8Array;
  /** In the order of their names. */
  packs: Uint8Array[];
}

type ChannelId = Pick<Track, "target" | "path">;

const NODE_TYPES = { translation: "VEC3", rotation: "VEC4", scale: "VEC3", weights: "SCALAR" };
export const AT_REST: Clip = { name: "clipwright:rest", encoded: { tracks: [], durationSeconds: 0 } };
const ROOT_PLACE: ChannelId = { target: 0, path: "translation" };
const START = Float32Array.of(0);

/**
 * Adds the clips to the model. This edits the JSON directly, because it runs at every save. A document model takes
 * seconds for the tens of thousands of channels that a character can have.
 */
export function assemble({ model, ...rest }: Assembly): AssembledFiles {
  if (rest.clips.length === 0) return { glb: model, packs: [] };
  const { json, binary } = readGlb<GltfJson>(model);
  const { text, keys, packs } = addClips({ ...rest, json, binaryBytes: binary.length });
  return { glb: writeGlb(text, [binary, ...keys]), packs };
}

/** Changes `json`. Returns its text, the bytes that go after the model's in the binary chunk, and the packs. */
export function addClips({ json, binaryBytes, morphNodes, rig, skeleton, clips, encoder }: ClipAssembly) {
  const buffers = new KeyBuffers(json);
  const morphedMeshes = morphNodes.map((node) => json.nodes[node].mesh);
  const propertiesOf = addProperties(json, rig, skeleton, clips);
  // A mesh that can be hidden has just been given a new node.
  const nodesOfMorphs = morphedMeshes.map((mesh) => json.nodes.findIndex((node) => node.mesh === mesh));

  const channels = movedChannels(clips);
  const rests = channels.map((channel) => restValues(channel, rig, skeleton));
  const restTracks = channels.map((channel, index) => heldTrack(channel, rests[index]));
  const neutralTracks = channels.map((channel, index) =>
    heldTrack(channel, noDifference(channel.path, rests[index].length)),
  );
  const targets = channels.flatMap(({ target, path }) => TRACK_KINDS[path].gltfTarget?.(target, nodesOfMorphs) ?? []);

  const channelOf = ({ path, stepped, seconds, storage, bytes }: Track, index: number): Channel => ({
    target: targets[index],
    keys: { stream: path, type: NODE_TYPES[targets[index].path], stepped, seconds, storage, bytes },
  });
  const tracksOf = ({ encoded, additive }: Clip) => {
    const own = new Map(encoded.tracks.map((track) => [orderOf(track), track]));
    return (additive ? neutralTracks : restTracks).map((rest) => own.get(orderOf(rest)) ?? rest);
  };

  // A game learns from the bundle which channels move, so it keeps one animation even if every clip is in a pack.
  const inBundle = clips.some(({ pack }) => !pack) ? clips.filter(({ pack }) => !pack) : [AT_REST];
  const channelsOfClips = inBundle.map((clip): Channel[] => {
    const posing = lastingToEnd(tracksOf(clip), clip.encoded.durationSeconds).map(channelOf);
    const added = propertiesOf(clip);
    return [...posing, ...added.filter(movesNode), ...added.filter((channel) => !movesNode(channel))];
  });
  json.animations = inBundle.map(({ name }, index) => animationOf(name, channelsOfClips[index], buffers));
  // Release 1.0 cannot play an animation that has pointers, and plays the last animation of a name.
  if (json.extensionsUsed?.includes(ANIMATION_POINTER)) {
    for (const [index, { name }] of inBundle.entries()) {
      const plain = animationOf(name, channelsOfClips[index].filter(movesNode), buffers);
      json.animations.push({ ...plain, extras: { withoutPointers: true } });
    }
  }
  const keys = buffers.finish(binaryBytes, encoder);

  /** Only what the clip moves, since the rest depends on the character's other clips. */
  const channelsInPack = (clip: Clip): Channel[] => {
    const { tracks, durationSeconds } = clip.encoded;
    const all = tracksOf(clip);
    // The first channel is the root's place. It gives the animation a channel of a bone, and its length.
    const kept = [...all.keys()].filter((index) => index === 0 || tracks.includes(all[index]));
    const posing = lastingToEnd(
      kept.map((index) => all[index]),
      durationSeconds,
    );
    const usual = propertiesOf({ ...AT_REST, additive: clip.additive });
    const isMoved = ({ keys: own }: Channel, at: number): boolean =>
      Buffer.compare(own.bytes, usual[at].keys.bytes) !== 0;
    return [...posing.map((track, at) => channelOf(track, kept[at])), ...propertiesOf(clip).filter(isMoved)];
  };
  const bones = [...skeleton.joints.keys()].filter((joint) => rig.nodes[skeleton.joints[joint].node].kind !== "object");
  const packs = packNames(clips).map((name) => {
    const own = clips
      .filter(({ pack }) => pack === name)
      .map((clip) => ({ name: clip.name, channels: channelsInPack(clip) }));
    return writePack({ name, skeleton, bones, clips: own, encoder });
  });
  return { text: JSON.stringify(json), keys, packs };
}

/** In the order in which an assembly gives the packs' files. */
export function packNames(clips: readonly { pack?: string }[]): string[] {
  return [...new Set(clips.flatMap(({ pack }) => pack ?? []))].sort();
}

function movesNode({ target }: Channel): boolean {
  return isNodeTarget(target);
}

function orderOf({ target, path }: ChannelId): number {
  return target * TRACK_PATHS.length + TRACK_PATHS.indexOf(path);
}

/**
 * Every clip keys every channel that any clip moves, so that an engine never keeps part of the previous clip's pose.
 */
function movedChannels(clips: readonly Clip[]): ChannelId[] {
  const moved = new Map<number, ChannelId>();
  for (const { encoded } of clips)
    for (const track of encoded.tracks) if (TRACK_KINDS[track.path].gltfTarget) moved.set(orderOf(track), track);
  // glTF wants at least one channel in an animation.
  if (moved.size === 0 || clips.some(({ pack }) => pack)) moved.set(orderOf(ROOT_PLACE), ROOT_PLACE);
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
