import { animatedProperties } from "../../gltf/bundle-properties.js";
import type { Side } from "./moved-clips.js";

/** The frame on which a clip's visibility, material value or curve differs most from its old version. */
export interface ChangedTrack {
  clip: string;
  /** Such as `visibility of Bomb`, `emissiveFactor of Eye` or `curve glow`. */
  track: string;
  frame: number;
  old: number[];
  new: number[];
}

/** A share of the value, or of 1 if the value is less. Two bundles of the same keys may differ by this much. */
const NOISE = 2e-3;

/** Compares the clips that both sides have, on the frames that both have. @internal */
export function changedTracks(before: Side, after: Side): ChangedTrack[] {
  const properties = new Map([before, after].flatMap(({ player }) => [...animatedProperties(player)]));
  const shared = Object.keys(after.data.clips).filter((clip) => Object.hasOwn(before.data.clips, clip));
  return shared.flatMap((clip) =>
    [...properties].flatMap(([track, read]) => {
      let [worst, largest]: [ChangedTrack[], number] = [[], NOISE];
      for (let frame = 1; frame <= Math.min(before.data.clips[clip].frames, after.data.clips[clip].frames); frame++) {
        const [old, now] = [before, after].map(({ player }) => read(player, clip, (frame - 1) / after.data.fps));
        if (!old || !now) break;
        const change = Math.max(...now.map((value, k) => Math.abs(value - old[k]) / Math.max(1, Math.abs(value))));
        if (change > largest)
          [worst, largest] = [[{ clip, track, frame, old: rounded(old), new: rounded(now) }], change];
      }
      return worst;
    }),
  );
}

function rounded(values: readonly number[]): number[] {
  return values.map((value) => Number(value.toFixed(3)) + 0);
}
