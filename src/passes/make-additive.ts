import type { Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { curveOf, type EncodedClip, noDifference, type Packer, restValues, type Track } from "../clip/track.js";
import { TRACK_KINDS, type TrackPath } from "../clip/track-kinds.js";
import { failure } from "../diagnostics/failure.js";
import { sampleCurve } from "../math/curve.js";
import { quaternionProduct } from "../math/trs.js";

export interface AdditiveOptions {
  name: string;
  rig: Rig;
  skeleton: Skeleton;
  packer: Packer;
  /** If this is absent, the reference is the rest pose. */
  reference?: { clip: EncodedClip; seconds: number };
}

// A difference below this is only a float's rounding error.
const NOISE = 1e-7;
const VANISHED = 1e-6;

/**
 * Turns each key into its difference from the reference. A channel with no difference has no track.
 *
 * Blending keys and taking the difference can be done in either order, and floats add no error that matters. So the
 * reference plus the result is as close to Blender as the original clip was.
 */
export function makeAdditive(clip: EncodedClip, options: AdditiveOptions): EncodedClip {
  const { name, rig, skeleton, packer, reference } = options;
  const idOf = ({ target, path }: Track): string => `${target} ${path}`;
  const own = new Map(clip.tracks.map((track) => [idOf(track), track]));
  const others = new Map(reference?.clip.tracks.map((track) => [idOf(track), track]));

  const tracks = [...new Map([...others, ...own])].flatMap(([id, { target, path }]): Track[] => {
    // To be shown or hidden is no amount, so it has no difference.
    if (path === "gathering" || (path === "property" && rig.properties[target].kind === "visibility")) return [];
    const rest = restValues({ target, path }, rig, skeleton);
    const base = Float64Array.from(rest);
    const other = others.get(id);
    if (other && reference) sampleCurve(base, 0, curveOf(other, packer), reference.seconds);

    const track = own.get(id);
    const keys = track ? packer.unpack(track.storage, track.bytes) : Float32Array.from(rest);
    const deltas = new Float32Array(keys.length);
    for (let at = 0; at < keys.length; at += base.length)
      deltas.set(difference(path, [...keys.subarray(at, at + base.length)], [...base]), at);
    if (!deltas.every(Number.isFinite)) {
      const bone = TRACK_KINDS[path].nameOf(target, rig, skeleton);
      const message = `${bone} is scaled to nothing in the reference pose, so no difference can bring it back.`;
      throw failure("content", "bad-reference", message, "Give additive another reference.", { clip: name, bone });
    }

    const none = noDifference(path, base.length);
    if (deltas.every((value, index) => Math.abs(value - none[index % none.length]) < NOISE)) return [];
    const { stepped = false, seconds = Float32Array.of(0) } = track ?? {};
    return [{ target, path, stepped, seconds, storage: "float", bytes: new Uint8Array(deltas.buffer) }];
  });
  return { ...clip, tracks };
}

function difference(path: TrackPath, value: number[], base: number[]): number[] {
  if (path === "scale") {
    const vanished = (size: number): boolean => Math.abs(size) < VANISHED;
    return value.map((size, k) => (vanished(base[k]) ? (vanished(size) ? 1 : Number.NaN) : size / base[k]));
  }
  if (path !== "rotation") return value.map((amount, k) => amount - base[k]);
  const turn = quaternionProduct([-base[0], -base[1], -base[2], base[3]], value);
  // Keep w positive, so that an engine that scales the difference with a straight blend turns the short way.
  const size = Math.sqrt(turn.reduce((sum, part) => sum + part * part, 0)) * (turn[3] < 0 ? -1 : 1);
  return turn.map((part) => part / size);
}
