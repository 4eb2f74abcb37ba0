/** Works out what the preview shows, from the viewer's choices and the current build. */

import { computed, effect } from "@preact/signals";
import type { CharacterData } from "../../../format/character-data.js";
import type { Finding } from "../../../format/preview-status.js";
import { unstretchedLength } from "../../../format/timing.js";
import { findings, previousBuild } from "./builds.js";
import { chosen } from "./choices.js";
import { draftedCharacter } from "./drafts.js";
import { isLive } from "./live.js";
import { ownValue } from "./own-value.js";
import { canPlay, type Moment, type PlayRequest, record, stateData } from "./sequence.js";

/** The chosen character, with the edits that have not been built yet. */
export const character = draftedCharacter;

/** The state that is shown first: the character's idle, or else the first state or clip that has motion to show. */
export const openingState = computed(() => {
  const own = character.value;
  if (!own) return undefined;
  const names = [...Object.keys(own.data.states), ...Object.keys(own.data.clips)];
  const moving = names.filter((name) => canPlay(own, name) && stateData(own, name).clip !== null);
  return idleAmong(moving, own.data);
});

/** The state that the character fidgets in, or one that is named as an idle, or else the first. */
export function idleAmong(names: string[], { fidgets }: CharacterData): string | undefined {
  return names.find((name) => name === fidgets?.during) ?? names.find((name) => /idle/i.test(name)) ?? names.at(0);
}

/** The name of the state that is shown. There is none while the controller runs. */
export const stateName = computed(() => {
  if (isLive.value) return undefined;
  return character.value && canPlay(character.value, chosen.state.value) ? chosen.state.value : openingState.value;
});

// The opening state is stored as a choice. Otherwise a save that adds a clip could change what is shown.
effect(() => {
  if (character.value?.id === chosen.character.value) chosen.state.value ??= openingState.value;
});

export const state = computed(() =>
  character.value && stateName.value !== undefined ? stateData(character.value, stateName.value) : undefined,
);

/** The states that may follow, the usual one first. */
export const nextStates = computed(() => {
  const { next = [], landingClip, onLanding = [] } = state.value ?? {};
  const landings = [...(landingClip ? [landingClip] : []), ...onLanding].map((name) => ({ state: name }));
  const all: NonNullable<PlayRequest["next"]>[] = [...next, ...landings];
  return all.filter((item, index) => all.findIndex((other) => other.state === item.state) === index);
});

export const nextState = computed(() => {
  const [own, wanted] = [character.value, chosen.next.value];
  if (!own || !chosen.joins.value) return undefined;
  const name = [wanted, nextStates.value[0]?.state, own.data.fidgets?.during, stateName.value].find((candidate) =>
    canPlay(own, candidate),
  );
  return name === undefined ? undefined : (nextStates.value.find((next) => next.state === name) ?? { state: name });
});

const LONGEST_BY_DEFAULT = 120;

/** For a state whose length the game supplies: the name of that length, its range, and its value. */
export const givenLength = computed(() => {
  const { stretch, lasts, clip, frames } = state.value ?? {};
  const name = stretch && stretch.to !== "frames" ? stretch.to : lasts && "length";
  if (name === undefined) return undefined;
  const clipFrames = ownValue(character.value?.data.clips, clip ?? undefined)?.frames ?? frames ?? 1;
  const unstretched = unstretchedLength({ stretch }, clipFrames);
  const { min = 1, max = Math.max(LONGEST_BY_DEFAULT, 2 * min, unstretched) } = lasts ?? {};
  return { name, min, max, value: Math.min(max, Math.max(min, chosen.length.value ?? unstretched)) };
});

const playRequest = computed((): PlayRequest | undefined =>
  stateName.value === undefined
    ? undefined
    : {
        state: stateName.value,
        length: givenLength.value?.value,
        airborne: chosen.airborne.value,
        next: nextState.value,
      },
);

export const moments = computed(() =>
  character.value && playRequest.value ? record(character.value, playRequest.value) : [],
);

/** The same request, played by the previous build. */
export const previousMoments = computed(() => {
  const [before, wanted] = [previousBuild.value?.character, playRequest.value];
  if (!before || !wanted || !canPlay(before, wanted.state)) return [];
  return record(before, { ...wanted, next: canPlay(before, wanted.next?.state) ? wanted.next : undefined });
});

/** The index of the shown frame in `moments`. */
export const position = computed(() => Math.max(0, Math.min(chosen.frame.value, moments.value.length) - 1));
export const moment = computed((): Moment | undefined => moments.value[position.value]);

// A ring goes when its finding does, and when the controller takes over from the finding's clip.
effect(() => {
  const ringed = chosen.finding.value;
  const isRinged = ({ code, clip, bone }: Finding): boolean =>
    code === ringed?.code && clip === ringed.clip && bone === ringed.bone;
  if (!findings.value.some(isRinged) || (isLive.value && ringed?.clip !== undefined)) chosen.finding.value = undefined;
});

/**
 * Finds the moment that shows a finding's clip frame, or -1 if the clip is not played. A stretched state skips or
 * repeats clip frames.
 */
export function positionOf(sequence: readonly Moment[], { clip, frame = 1 }: Finding): number {
  const { frames = frame, loopStart } = ownValue(character.value?.data.clips, clip) ?? {};
  // The last pose of a closed loop is not a frame of its own. The game shows it where the loop starts again.
  const shown = loopStart !== undefined && frame === frames + 1 ? loopStart : frame;
  const found = sequence.findIndex((other) => other.clip === clip && other.clipFrame >= shown - 0.5);
  return found >= 0 ? found : sequence.findLastIndex((other) => other.clip === clip);
}
