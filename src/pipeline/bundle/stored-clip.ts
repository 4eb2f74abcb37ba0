/** A reduced clip as a cache entry. */

import type { EncodedClip, Track } from "../../clip/track.js";
import { bytesOf } from "../../gltf/packers.js";

/** `times` is an index into `timeCounts`: most tracks share their times. */
type StoredTrack = [
  target: number,
  path: Track["path"],
  stepped: boolean,
  storage: Track["storage"],
  times: number,
  bytes: number,
];

export interface StoredClip extends Omit<EncodedClip, "tracks"> {
  timeCounts: number[];
  tracks: StoredTrack[];
}

/** The payload is each list of times, then each track's values. */
export function storeClip({ tracks, ...rest }: EncodedClip): { meta: StoredClip; payload: Uint8Array } {
  const times: Float32Array[] = [];
  const indexOf = (seconds: Float32Array): number => {
    const known = times.findIndex(
      (other) => other.length === seconds.length && other.every((time, key) => time === seconds[key]),
    );
    return known >= 0 ? known : times.push(seconds) - 1;
  };
  const stored = tracks.map(
    ({ target, path, stepped, storage, seconds, bytes }): StoredTrack => [
      target,
      path,
      stepped,
      storage,
      indexOf(seconds),
      bytes.length,
    ],
  );
  return {
    meta: { ...rest, timeCounts: times.map(({ length }) => length), tracks: stored },
    payload: Buffer.concat([...times.map(bytesOf), ...tracks.map(({ bytes }) => bytes)]),
  };
}

/** An entry that a watch keeps in memory is restored only once. */
const restored = new WeakMap<StoredClip, EncodedClip>();

export function restoreClip(meta: StoredClip, { buffer, byteOffset }: Uint8Array): EncodedClip {
  const known = restored.get(meta);
  if (known) return known;
  let at = byteOffset;
  const take = (bytes: number): number => {
    at += bytes;
    return at - bytes;
  };
  const times = meta.timeCounts.map((count) => new Float32Array(buffer, take(count * 4), count));
  const tracks = meta.tracks.map(
    ([target, path, stepped, storage, list, length]): Track => ({
      target,
      path,
      stepped,
      storage,
      seconds: times[list],
      bytes: new Uint8Array(buffer, take(length), length),
    }),
  );
  const clip = { durationSeconds: meta.durationSeconds, error: meta.error, tracks };
  restored.set(meta, clip);
  return clip;
}
