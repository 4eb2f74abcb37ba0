import type { Curve } from "../math/curve.js";
import type { WorstError } from "./error-measure.js";
import type { Rig } from "./rig.js";
import type { Skeleton } from "./skeleton.js";
import { TRACK_KINDS, type TrackPath } from "./track-kinds.js";

/** How each key's value is stored. The last two are meshopt's filters. */
export type Storage = "float" | "snorm16" | "quaternion" | "exponential";

/** One channel of one clip, as it is stored in the bundle. */
export interface Track {
  /** An index whose meaning the path gives: a joint's, or for `weights` a morph group's. */
  target: number;
  path: TrackPath;
  stepped: boolean;
  seconds: Float32Array;
  storage: Storage;
  bytes: Uint8Array;
}

export function restValues({ target, path }: Pick<Track, "target" | "path">, rig: Rig, skeleton: Skeleton): number[] {
  return TRACK_KINDS[path].rest(target, rig, skeleton);
}

/** The value with which an additive clip leaves a channel as it is. */
export function noDifference(path: TrackPath, width: number): number[] {
  return TRACK_KINDS[path].noDifference ?? Array<number>(width).fill(0);
}

/** A reduced clip. A channel that stays at rest has no track. */
export interface EncodedClip {
  durationSeconds: number;
  tracks: Track[];
  error: WorstError;
}

/** A profile's ways of storing values. Every key takes the same number of bytes, and does not depend on other keys. */
export interface Packer {
  /** The ways to store the values with about this precision, smallest first. Plain floats are the last resort. */
  candidates(path: TrackPath, values: Float32Array, precision: number): Iterable<Pick<Track, "storage" | "bytes">>;
  unpack(storage: Storage, bytes: Uint8Array): Float32Array;
  /** How many bytes a key adds to the file, for each byte that it takes before compression. */
  compressionRatio: number;
  /** Whether each bit of precision that a track does without makes the file smaller. */
  paysPerBit: boolean;
}

export function curveOf({ path, stepped, seconds, storage, bytes }: Track, packer: Packer): Curve {
  return { path, stepped, seconds, values: packer.unpack(storage, bytes) };
}
