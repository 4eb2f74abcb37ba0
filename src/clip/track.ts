import { JOINT_PATHS, type TrackPath } from "../math/curve.js";
import type { WorstError } from "./error-measure.js";
import { morphGroups, type Rig } from "./rig.js";
import type { Skeleton } from "./skeleton.js";

/** How each key's value is stored. The last two are meshopt's filters. */
export type Storage = "float" | "snorm16" | "quaternion" | "exponential";

/** One channel of one clip, as it is stored in the bundle. */
export interface Track {
  /** The index of a joint, or of a morph group if the path is `weights`. */
  target: number;
  path: TrackPath;
  stepped: boolean;
  seconds: Float32Array;
  storage: Storage;
  bytes: Uint8Array;
}

export function restValues({ target, path }: Pick<Track, "target" | "path">, rig: Rig, skeleton: Skeleton): number[] {
  if (path === "weights") {
    const { first, count } = morphGroups(rig.morphs)[target];
    return rig.morphs.slice(first, first + count).map((morph) => morph.rest);
  }
  const { offset, width } = JOINT_PATHS[path];
  return skeleton.joints[target].rest.slice(offset, offset + width);
}

/** The value with which an additive clip leaves a channel as it is. */
export function noDifference(path: TrackPath, width: number): number[] {
  return path === "rotation" ? [0, 0, 0, 1] : Array<number>(width).fill(path === "scale" ? 1 : 0);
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
}
