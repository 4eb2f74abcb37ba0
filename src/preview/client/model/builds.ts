/** The chosen character's current build, and its build from before the last save that changed its bundle. */

import { batch, computed, effect, signal } from "@preact/signals";
import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
import type { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { openLibrary } from "../../../runtime/library.js";
import { loadCharacter, type ThreeCharacter } from "../../../three/index.js";
import { chosen } from "./choices.js";
import { ktx2Loader } from "./ktx2.js";
import { characterIds, MANIFEST_URL, published, status, timeToRetry } from "./server.js";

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

/** Changes only when there is something new to load. */
const revision = computed(() => {
  const entry = ownValue(published.value, characterId.value);
  return entry && [characterId.value, entry.bundle.sha256, entry.data.sha256].join(" ");
});

effect(() => {
  const [wanted, id] = [revision.value, characterId.value];
  if (build.peek()?.character.id !== id) build.value = previousBuild.value = undefined;
  loadError.value = undefined;
  if (wanted === undefined || id === undefined) return;
  const wish = new AbortController();
  void keepLoading(id, wish.signal);
  return () => wish.abort();
});

/** A load may fail for a reason that passes, such as a stopped watch or a phone's lost signal. */
async function keepLoading(id: string, wish: AbortSignal): Promise<void> {
  for (let failures = 0; !wish.aborted; failures++) {
    try {
      const loaded = await load(id);
      return wish.aborted ? loaded.dispose() : adopt(loaded);
    } catch (thrown) {
      if (!wish.aborted) loadError.value = (thrown as Error).message;
      await timeToRetry(failures);
    }
  }
}

export function ownValue<Value>(record: Record<string, Value> | undefined, key: string | undefined): Value | undefined {
  return record && key !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function bundleHash({ character }: ThreeCharacter): string {
  return character.contents.entry.bundle.sha256;
}

/** Each build gets its own library, so that the previous build stays unchanged for the ghost. */
async function load(id: string): Promise<ThreeCharacter> {
  const library = await openLibrary(MANIFEST_URL, {
    meshoptDecoder: MeshoptDecoder,
    onStale: () => {},
    allPacks: true,
  });
  return loadCharacter(library, id, { configureLoader: (loader) => leaveOutClips(loader.setKTX2Loader(ktx2Loader)) });
}

/**
 * three.js skips the clips. The runtime plays them, and three.js would take longer to read them than the build took to
 * make them.
 */
function leaveOutClips(loader: GLTFLoader): void {
  loader.register((parser) => {
    parser.json.animations = [];
    return { name: "clipwright_no_clips" };
  });
}

function adopt(loaded: ThreeCharacter): void {
  const before = build.peek();
  batch(() => {
    if (before && bundleHash(before) !== bundleHash(loaded)) previousBuild.value = before;
    build.value = loaded;
    loadError.value = undefined;
  });
}
