/** Decides which of a character's files give its model, and which are libraries. */

import { inOrder } from "../../../concurrency/in-order.js";
import { note } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list } from "../../../diagnostics/wording.js";
import { namedAsModel } from "../common/model-names.js";
import { narrowed } from "../common/narrowed.js";
import { nameOf, type SourceReader } from "../common/source-request.js";
import { isBlend } from "../discovery/formats.js";
import { allPaths, type SourceFiles } from "../discovery/source-files.js";
import { type Library, readLibrary } from "./read-library.js";

/**
 * A .blend model is read along with the other .blend files that are not retargeted, since those may link its rig or
 * play on it. The libraries are in order of precedence: those that are not listed, and then as `sources` lists them.
 */
export async function sortFiles(reader: SourceReader): Promise<{ modelFiles: SourceFiles; libraries: Library[] }> {
  const { own, model, listed } = reader.files;
  const all = [...allPaths(reader.files).filter((path) => !listed.has(path)), ...listed.keys()];
  const isKept = (path: string): boolean => !listed.get(path)?.retarget;
  const candidates = model === undefined ? narrowed(narrowed(all, isKept), (path) => own.includes(path)) : [model];
  const isInDoubt = candidates.length > 1 && !candidates.some(isBlend);
  const rivals = isInDoubt ? await inOrder(candidates.map((path) => readLibrary(reader, path))) : [];
  const chosen = candidates.some(isBlend)
    ? all.filter((path) => isBlend(path) && (isKept(path) || candidates.includes(path)))
    : [rivals.length > 0 ? chooseModel(reader, rivals) : candidates[0]];
  const isChosen = (path: string): boolean => chosen.includes(path);
  const others = all.filter((path) => !isChosen(path));
  return {
    modelFiles: { own: own.filter(isChosen), model, listed: new Map([...listed].filter(([path]) => isChosen(path))) },
    libraries: await inOrder(
      others.map(async (path) => rivals.find((rival) => rival.path === path) ?? readLibrary(reader, path)),
    ),
  };
}

function chooseModel(reader: SourceReader, files: readonly Library[]): string {
  const objectsOf = ({ source }: Library) => Object.entries(source.rig.placements);
  let choices = narrowed(files, (file) => objectsOf(file).some(([, { node }]) => node < 0));
  choices = narrowed(choices, (file) => objectsOf(file).length > 0);
  choices = narrowed(namedAsModel(choices, reader.character.id), ({ source }) => source.clips.length === 0);
  if (choices.length > 1) {
    const names = list(
      choices.map(({ path }) => nameOf(reader, path)),
      6,
      "or",
    );
    const fix = "Set model in character.yaml to one of them.";
    const inventories = new Set(choices.map(({ source }) => Object.keys(source.rig.placements).join()));
    if (inventories.size > 1) throw failure("content", "ambiguous-model", `The model could be in ${names}.`, fix);
    reader.findings.push(note("model-chosen", `The model could be in ${names}. The first was used.`, fix));
  }
  return choices[0].path;
}
