import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { FRESH_MS } from "../../../blender/file-stamp.js";
import { folded } from "../../../config/disk-spelling.js";
import { displayPath } from "../../../config/paths.js";
import type { Project } from "../../../config/project.js";
import { identityOf, settingsChain } from "../../../config/settings-files.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { nearest } from "../../../diagnostics/wording.js";
import { type CharacterLocation, listSources, settingsInFolders, settingsPaths } from "./discover.js";
import type { InputFiles } from "./input-files.js";

// Windows hides the .txt that Notepad adds, and TextEdit adds .rtf.
const YAML_SUFFIX = /([., ]+(ya?ml|yam|yaml[ls]|yalm|ymal|ayml|yal))+(\.(txt|rtf))?\s*$/i;
const OTHER_SUFFIX = /\.(txt|rtf|json|toml)$/i;

/** The last folder that was listed. Thousands of lone .blend files may share one. */
let lastListing: { stamp: string; names: string[] } | undefined;

/** Finds files that look like settings but are not read. Without a warning, the bundle would be silently wrong. */
export async function unreadSettings(
  project: Project,
  character: CharacterLocation,
  inputFiles: InputFiles,
): Promise<Diagnostic[]> {
  const nameOf = (path: string): string => displayPath(project.root, path);
  const { id, folder } = character;
  const places = settingsPaths(project, character);
  const read = places.find(existsSync);
  const folders = new Set([folder, ...listSources(character).map((source) => dirname(source))]);
  const unread = (): string[] =>
    [...folders]
      .flatMap((inner) =>
        candidatesIn(inner)
          .filter((name) => looksLikeSettings(name, id, read !== undefined))
          .map((name) => join(inner, name)),
      )
      // On a disk that ignores case, Character.yaml is the file that was read.
      .filter((path) => read === undefined || identityOf(path) !== identityOf(read));

  const fixFor = (path: string): string => {
    if (places.length === 0)
      return `Make a folder ${nameOf(join(folder, id))}, and put the .blend file and character.yaml in it.`;
    if (!existsSync(path)) return "It is a link to a file that is not there. Mend the link.";
    if (read) return `Move its settings into ${nameOf(read)}.`;
    return dirname(path) === folder ? "Name it character.yaml." : `Move it to ${nameOf(places[0])}.`;
  };
  const message = `It is not read as the settings of ${id}.`;
  const suspects = inputFiles.list(folder, unread);
  if (suspects.length === 0) return [];
  // A lone file's folder is the characters folder, where the files that other characters extend may be.
  const users = places.length > 0 ? [read] : settingsInFolders(project.charactersDir);
  const chains = await Promise.all(users.map((path) => settingsChain(project, path)));
  const shared = new Set(chains.flat().map(identityOf));
  return suspects
    .filter((path) => !shared.has(identityOf(path)))
    .map((path) => warning("settings-ignored", message, fixFor(path), { file: nameOf(path) }));
}

/** If the character has settings that are read, a copy or a file of another kind is most likely there on purpose. */
export function looksLikeSettings(name: string, id: string, hasSettings: boolean): boolean {
  const isYaml = YAML_SUFFIX.test(name);
  const stem = folded(name.replace(isYaml ? YAML_SUFFIX : OTHER_SUFFIX, "")).trim();
  const isNearName = nearest(stem, ["character"]) !== undefined;
  if (!isYaml) return !hasSettings && (stem === "character" || stem === "characters");
  return isNearName || stem === id.toLowerCase() || (!hasSettings && /character|^(char|settings)$/.test(stem));
}

/** The files in a folder that could hold settings. Names that start with _ or a dot are skipped, as for sources. */
function candidatesIn(folder: string): string[] {
  try {
    const { ino, mtimeMs, ctimeMs } = statSync(folder);
    const stamp = `${folder} ${ino} ${mtimeMs} ${ctimeMs}`;
    if (lastListing?.stamp === stamp) return lastListing.names;
    const names = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory() && !/^[_.]|\.blend\d*$/i.test(entry.name))
      .map(({ name }) => name)
      .sort();
    if (Date.now() - ctimeMs > FRESH_MS) lastListing = { stamp, names };
    return names;
  } catch {
    // A folder that cannot be read is reported by the search for the character's sources.
    return [];
  }
}
