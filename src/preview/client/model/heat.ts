/** How far the shown clip's skin is from Blender's. The watch measures a long clip in runs of frames. */

import { computed, signal } from "@preact/signals";
import { type NoComparison, SKIN_ERRORS_PATH, type SkinErrors } from "../../../format/preview-comparisons.js";
import { isWorn } from "../../../format/wardrobe.js";
import { type Answer, Answers, isRefusal, shownBundle, shownClips } from "./answers.js";
import { lookOf } from "./looks.js";
import { character, moment } from "./showing.js";

type Run = Answer<SkinErrors>;

export const showsHeat = signal(false);

/** A stretched state shows poses between the clip's frames, and only whole frames are measured. */
const shownFrame = computed(() => Math.round(moment.value?.clipFrame ?? 1));
const shownClip = computed(() => (showsHeat.value ? moment.value?.clip : undefined));

const answers = new Answers<SkinErrors>({
  path: SKIN_ERRORS_PATH,
  partOf: ({ firstFrame }) => firstFrame,
  next(known) {
    if (shownClip.value === undefined) return undefined;
    const own = known(shownClip.value);
    if (!isRefusal(own) && !runWith(own, shownFrame.value)?.binary)
      return { clip: shownClip.value, frame: shownFrame.value };
    return shownClips.value
      .map((clip) => ({ clip, frame: firstUnmeasured(known(clip)) }))
      .find(({ frame }) => frame !== undefined);
  },
});

/** The runs that have been measured, in their order. */
const runs = computed((): Run[] | NoComparison => {
  const found = shownClip.value === undefined ? [] : answers.about(shownClip.value);
  if (isRefusal(found)) return found;
  return found
    .filter(({ json }) => json.bundle === shownBundle.value)
    .sort((a, b) => a.json.firstFrame - b.json.firstFrame);
});

export const whyNoHeat = computed(() => (isRefusal(runs.value) ? runs.value.reason : undefined));

export const clipHeat = computed(() => {
  const all = isRefusal(runs.value) ? [] : runs.value.map(({ json }) => json);
  if (all.length === 0) return undefined;
  const [{ toleranceMetres, frameCount }] = all;
  // Of equal frames, `verify` names the last.
  const worst = all.flatMap((run) => run.worst ?? []).sort((a, b) => b.metres - a.metres || b.frame - a.frame);
  const measured = all.reduce((sum, { metres }) => sum + metres.length, 0);
  return { toleranceMetres, frameCount, measured, worst: worst.at(0) };
});

/** Each worn mesh on the shown frame. `metres` is null if the mesh could not be compared there. */
export const frameHeat = computed(() => {
  const run = isRefusal(runs.value) ? undefined : runWith(runs.value, shownFrame.value);
  if (!run?.binary || !character.value) return undefined;
  const { json, binary } = run;
  const step = within(json, shownFrame.value) - json.firstFrame;
  let end = step * json.meshes.reduce((sum, { vertexCount }) => sum + vertexCount, 0);
  const meshes = json.meshes.map(({ name, node, vertexCount }, place) => {
    end += vertexCount;
    return { name, node, metres: json.metres[step][place], levels: binary.subarray(end - vertexCount, end) };
  });
  const { data } = character.value;
  const worn = meshes.filter(({ name }) => isWorn(name, data.costumes, lookOf(data).costume));
  return { frame: json.firstFrame + step, meshes: worn };
});

function runWith(all: readonly Run[], frame: number): Run | undefined {
  return all.find(({ json }) => within(json, frame) >= json.firstFrame && within(json, frame) < frameAfter(json));
}

function firstUnmeasured(known: Run[] | NoComparison): number | undefined {
  if (isRefusal(known)) return undefined;
  return [1, ...known.map(({ json }) => frameAfter(json))].find((frame) => !runWith(known, frame));
}

function frameAfter({ firstFrame, metres }: SkinErrors): number {
  return firstFrame + metres.length;
}

function within({ frameCount }: SkinErrors, frame: number): number {
  return Math.max(1, Math.min(frame, frameCount));
}
