import { nameKey } from "../../../spec/name-key.js";
import { words } from "../../../spec/names.js";
import { stemOf } from "../discovery/formats.js";
import { narrowed } from "./narrowed.js";

const MODEL_WORDS = ["rig", "model", "mesh", "sk"];

/** Of the files that could hold a character's model, those that are named as if they did. */
export function namedAsModel<File extends { path: string }>(files: readonly File[], id: string): File[] {
  const namesakes = narrowed(files, ({ path }) => nameKey(stemOf(path), {}) === nameKey(id, {}));
  return narrowed(namesakes, ({ path }) =>
    words(stemOf(path)).some((word) => MODEL_WORDS.includes(word.toLowerCase())),
  );
}
