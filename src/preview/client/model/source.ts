/** The library's own motion, for a shown clip that a library lends. */

import { computed, signal } from "@preact/signals";
import { SOURCE_MOTION_PATH, type SourceMotion } from "../../../format/preview-comparisons.js";
import { Answers, isRefusal, shownClips } from "./answers.js";
import { moment } from "./showing.js";

export interface ShownSource extends SourceMotion {
  /** Three for each joint, frame after frame. */
  coordinates: Float32Array;
}

export const showsSource = signal(false);

const wantedClips = computed(() => (showsSource.value ? shownClips.value : []));
const shownClip = computed(() => moment.value?.clip);

const answers = new Answers<SourceMotion>({
  path: SOURCE_MOTION_PATH,
  next: (known) =>
    wantedClips.value
      .map((clip) => ({ clip }))
      .find(({ clip }) => {
        const found = known(clip);
        return !isRefusal(found) && found.length === 0;
      }),
});

/** By each shown clip that has been answered: its source, or why it has none. */
export const sources = computed(() => {
  const all = new Map<string | undefined, ShownSource | string>();
  for (const clip of wantedClips.value) {
    const found = answers.about(clip);
    if (isRefusal(found)) all.set(clip, found.reason);
    else if (found[0]?.binary) all.set(clip, { ...found[0].json, coordinates: floatsIn(found[0].binary) });
  }
  return all;
});

export const source = computed(() => sources.value.get(shownClip.value));

/** The two frames that a clip frame lies between, counted from 0, and how far it is from the first to the second. */
export function framesAround({ sourceFrames }: SourceMotion, clipFrame: number): [number, number, number] {
  const time = Math.max(0, Math.min(clipFrame, sourceFrames.length) - 1);
  return [Math.floor(time), Math.ceil(time), time % 1];
}

function floatsIn({ buffer, byteOffset, length }: Uint8Array): Float32Array {
  return new Float32Array(buffer, byteOffset, length / Float32Array.BYTES_PER_ELEMENT);
}
