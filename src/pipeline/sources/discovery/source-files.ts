/** Gathers the files that a character's folder holds and its settings name. */

import type { SourceSettings } from "../../../config/character-schema.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import { displayPath } from "../../../config/paths.js";
import { type Diagnostic, note } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list } from "../../../diagnostics/wording.js";
import { type CharacterLocation, listSources } from "./discover.js";
import { listFolder } from "./folder-listing.js";
import { ANY_SOURCE, formatOf } from "./formats.js";
import type { InputFiles } from "./input-files.js";
import { namedFile, namedFiles } from "./named-files.js";

export type SourceOptions = Omit<SourceSettings, "file">;

/** Source files, by their paths. */
export interface SourceFiles {
  /** Those in the character's own folder. */
  own: readonly string[];
  /** The one that is known to hold the model. */
  model?: string;
  /** Those that `sources` lists. */
  listed: ReadonlyMap<string, SourceOptions>;
}

interface Search {
  character: CharacterLocation;
  project: { root: string };
  settings: Pick<CharacterSettings, "model" | "sources" | "costumes" | "placeOf">;
  inputFiles: InputFiles;
  findings: Diagnostic[];
}

export async function findSourceFiles(search: Search): Promise<SourceFiles> {
  const { character, project, settings, inputFiles } = search;
  const ofCostumes = Object.values(settings.costumes).flatMap(({ file }) =>
    file === undefined ? [] : namedFile(inputFiles, character.folder, file),
  );
  const isSource = (path: string): boolean => !ofCostumes.includes(path);
  const found = inputFiles.list(character.folder, () => listSources(character)).filter(isSource);
  const unlisted = character.isFolder
    ? inputFiles.list(character.folder, () => listFolder(character.path).unlisted).filter(isSource)
    : [];
  // A costume's .blend file does not set aside the model of another format that lies beside it.
  const own = found.length > 0 ? found : unlisted;
  const model = settings.model === undefined ? undefined : namedFile(inputFiles, character.folder, settings.model);
  const files = { own, model, listed: new Map([...(await listedSources(search))].filter(([path]) => isSource(path))) };
  const paths = allPaths(files);
  if (paths.length === 0) {
    const fix = "Save one in the folder, under a name that does not start with an underscore.";
    throw failure("content", "no-sources", "There is no .blend, glTF, FBX or BVH file here.", fix, {
      file: displayPath(project.root, character.path),
    });
  }
  for (const path of [...paths, ...ofCostumes].filter((each) => !formatOf(each))) {
    throw failure("content", "unreadable-file", `This is not ${ANY_SOURCE}.`, "Export it in one of those formats.", {
      file: displayPath(project.root, path),
    });
  }

  const leftOut = unlisted.filter((path) => !paths.includes(path));
  if (leftOut.length > 0) {
    const message = `Beside a .blend file, other formats are read only if sources lists them. Left out: ${list(leftOut.map((path) => displayPath(character.folder, path)))}.`;
    const fix = "List them under sources in character.yaml, or start their names with an underscore.";
    search.findings.push(note("source-left-out", message, fix));
  }
  return files;
}

export function allPaths({ own, model, listed }: SourceFiles): string[] {
  return [...new Set([...own, ...(model === undefined ? [] : [model]), ...listed.keys()])];
}

async function listedSources({ settings, character, inputFiles }: Search): Promise<Map<string, SourceOptions>> {
  const listed = new Map<string, SourceOptions>();
  for (const [index, { file, ...options }] of settings.sources.entries()) {
    const paths = await namedFiles(inputFiles, character.folder, file, options.retarget);
    if (paths.length === 0) {
      const message = `sources has "${file}", which matches no source file.`;
      throw failure("content", "no-sources", message, "Correct the path.", settings.placeOf(["sources", index]));
    }
    for (const match of paths) listed.set(match, { ...listed.get(match), ...options });
  }
  return listed;
}
