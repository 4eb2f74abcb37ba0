/** The chosen character's current build, and its build from before the last save that changed its bundle. */

import { batch, computed, effect, signal } from "@preact/signals";
import type { ThreeCharacter } from "../../../three/index.js";
import { chosen } from "./choices.js";
import { loadBuild } from "./load-build.js";
import { ownValue } from "./own-value.js";
import { characterIds, published, revisionOf, status } from "./server.js";

export const characterId = computed(() => {
  const wanted = chosen.character.value;
  const firstPublished = characterIds.value.find((id) => Object.hasOwn(published.value, id));
  return wanted !== undefined && characterIds.value.includes(wanted)
    ? wanted
    : (firstPublished ?? characterIds.value.at(0));
});

// The shown character is stored as a choice. Otherwise a new character that sorts first would take over the view.
effect(() => {
  chosen.character.value ??= characterId.value;
});

/** The character that was asked for, if there is none of that name. Another is shown until it appears. */
export const absentCharacter = computed(() =>
  characterId.value === undefined || characterId.value === chosen.character.value ? undefined : chosen.character.value,
);

export const characterStatus = computed(() => ownValue(status.value?.characters, characterId.value));
export const findings = computed(() => characterStatus.value?.findings ?? []);

export const build = signal<ThreeCharacter | undefined>();
export const previousBuild = signal<ThreeCharacter | undefined>();
export const loadError = signal<string | undefined>();

const revision = computed(() => revisionOf(characterId.value));

effect(() => {
  const [wanted, id] = [revision.value, characterId.value];
  if (build.peek()?.character.id !== id) build.value = previousBuild.value = undefined;
  loadError.value = undefined;
  if (wanted === undefined || id === undefined) return;
  return loadBuild(id, adopt, (message) => {
    loadError.value = message;
  });
});

export function bundleHash({ character }: ThreeCharacter): string {
  return character.contents.entry.bundle.sha256;
}

function adopt(loaded: ThreeCharacter): void {
  const before = build.peek();
  batch(() => {
    if (before && bundleHash(before) !== bundleHash(loaded)) previousBuild.value = before;
    build.value = loaded;
    loadError.value = undefined;
  });
}
