/** The clips that settings cut from the takes of libraries, and of files that are not .blend files. */

import { resolve } from "node:path";
import type { ClipSettings } from "../../../config/character-schema.js";
import { folded } from "../../../config/disk-spelling.js";
import { failure } from "../../../diagnostics/failure.js";
import { list, quoted, suggest } from "../../../diagnostics/wording.js";
import { narrowed } from "../common/narrowed.js";
import type { CharacterSource, SourceClip } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { isBlend } from "../discovery/formats.js";
import { allPaths, type SourceFiles } from "../discovery/source-files.js";

export type Cuts = Record<string, ClipSettings>;

/** A file's clips, before any is cut. */
interface Takes {
  path: string;
  source: Pick<CharacterSource, "clips">;
}

function namesFile({ character }: SourceReader, { file }: ClipSettings, path: string): boolean {
  return file !== undefined && folded(resolve(character.folder, file.replaceAll("\\", "/"))) === folded(path);
}

/** Only Blender can play NLA tracks together, so a .blend library declares such clips itself. */
export function declaredIn(reader: SourceReader, path: string): Cuts {
  const all = Object.entries(reader.settings.clips);
  return Object.fromEntries(all.filter(([, clip]) => clip.tracks && isBlend(path) && namesFile(reader, clip, path)));
}

/** Parts the clips' settings into those for the reader of the model's .blend files, and the cuts that are made here. */
export function splitCuts(reader: SourceReader, modelFiles: SourceFiles, libraries: readonly Takes[]) {
  const isBlendModel = allPaths(modelFiles).every(isBlend);
  const [inBlender, cuts]: Cuts[] = [{}, {}];
  for (const [name, clip] of Object.entries(reader.settings.clips)) {
    const library = libraries.find(({ path }) => namesFile(reader, clip, path));
    if (library && Object.hasOwn(declaredIn(reader, library.path), name)) continue;
    const hasTake = ({ source }: Takes): boolean => source.clips.some((take) => take.name === (clip.action ?? name));
    const isElsewhere = library || !isBlendModel || (!clip.file && !clip.tracks && libraries.some(hasTake));
    (isElsewhere && (clip.action || clip.range || clip.tracks) ? cuts : inBlender)[name] = clip;
  }
  return { inBlender, cuts };
}

/** Finds the take that a clip is cut from. `takes` are in order of precedence. */
export function takeOf(
  reader: SourceReader,
  name: string,
  cut: ClipSettings,
  takes: readonly SourceClip[],
): SourceClip {
  const { action, file, tracks, range } = cut;
  const refuse = (key: string, problem: string, fix: string): Error =>
    failure(
      "content",
      "unknown-name",
      `clips.${name}.${key} ${problem}.`,
      fix,
      reader.settings.placeOf(["clips", name, key]),
    );
  if (tracks) throw refuse("tracks", "needs a .blend file", "Name the take with action.");
  const inFile = takes.filter((take) => file === undefined || namesFile(reader, cut, take.file.path));
  if (file !== undefined && inFile.length === 0)
    throw refuse("file", `is "${file}", which has none of the character's clips`, "List that file under sources.");
  const choices = narrowed(inFile, (take) => take.name === (action ?? name));
  const names = inFile.map((take) => take.name);
  if (action && !names.includes(action))
    throw refuse("action", `is "${action}", which the character does not have`, suggest(action, names));
  if (new Set(choices.map((take) => take.name)).size !== 1)
    throw refuse(
      "range",
      `could be cut from ${list(quoted(names), 6, "or") || "nothing"}`,
      "Name its take with action.",
    );

  const [take] = choices;
  const [first, last] = take.range;
  if (range && (range[0] < first - 1 || range[1] > last + 1)) {
    const frames = `${Math.round(first)} to ${Math.round(last)}`;
    throw refuse("range", `goes outside ${take.origin}`, `Keep it within frames ${frames}.`);
  }
  return take;
}
