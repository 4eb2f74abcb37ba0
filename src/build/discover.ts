import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { displayPath } from "../config/paths.js";
import type { Project } from "../config/project.js";
import { failure, systemCode } from "../diagnostics/failure.js";
import { compareText } from "../diagnostics/wording.js";
import { MANIFEST_NAME } from "../format/manifest.js";

/** Where a character's files are. */
export interface Character {
  id: string;
  /** The folder, or the one .blend file. */
  path: string;
  /** What paths in its settings are relative to. */
  folder: string;
  isFolder: boolean;
}

export interface Roster {
  characters: Character[];
  /** All of the project's characters were asked for, so any other is gone. */
  complete: boolean;
}

const BLEND = /\.blend$/i;
// Blender writes x.blend@, renames x.blend to x.blend1, and only then renames x.blend@ to x.blend.
const BLEND_OR_SAVING = /\.blend@?$/i;
const SAVE_SECONDS = 10;
const SETTINGS_NAMES = ["character.yaml", "character.yml"];
// JavaScript drops a key named __proto__ from most objects that it is copied into.
const RESERVED_IDS = [MANIFEST_NAME, "__proto__"];
const MOST_DEPTH = 16;

/** `paths` are the command line's. None means the characters folder. */
export function findCharacters(project: Project, paths: readonly string[]): Roster {
  const wanted = paths.length > 0 ? paths.map((path) => resolve(project.cwd, path)) : [project.charactersDir];
  const found = wanted.flatMap((path) =>
    path === project.charactersDir ? allCharacters(project) : [oneCharacter(project, path)],
  );
  const characters = [...new Map(found.map((character) => [character.path, character])).values()];
  const byFoldedId = new Map<string, Character>();
  for (const character of characters) {
    const { id, path } = character;
    const file = displayPath(project.root, path);
    if (id === "" || id.startsWith(".") || id.includes("\\") || RESERVED_IDS.includes(id.toLowerCase())) {
      throw failure("usage", "character-id", `"${id}" cannot be a character's id.`, "Rename the file or folder.", {
        file,
      });
    }
    const twin = byFoldedId.get(id.toLowerCase());
    if (twin) {
      const why =
        twin.id === id
          ? "have the same id"
          : "have ids that differ only by case, which Windows and macOS cannot tell apart";
      throw failure(
        "usage",
        "character-id",
        `${displayPath(project.root, twin.path)} and ${file} ${why}.`,
        "Rename one of them.",
      );
    }
    byFoldedId.set(id.toLowerCase(), character);
  }
  return {
    characters: characters.sort((a, b) => compareText(a.id, b.id)),
    complete: wanted.includes(project.charactersDir),
  };
}

/** The character's own .blend files, with any that is away for a moment while Blender saves it. */
export function listSources({ path, isFolder }: Character): string[] {
  return isFolder ? sourcesUnder(path) : [path];
}

export async function waitForSave(file: string): Promise<void> {
  while (!existsSync(file) && isBeingSaved(file)) await setTimeout(10);
}

/** The settings file, whether or not it exists. The characters folder's belongs to no one character. */
export function settingsPaths(project: Project, { folder }: Character): string[] {
  return folder === project.charactersDir ? [] : SETTINGS_NAMES.map((name) => join(folder, name));
}

function isSourceName(name: string): boolean {
  return !name.startsWith("_") && !name.startsWith(".") && name !== "node_modules";
}

function allCharacters({ charactersDir, root }: Project): Character[] {
  if (!isFolder(charactersDir)) {
    const fix =
      'Name a .blend file to build, as in "clipwright build hero.blend", or start a project with "clipwright init".';
    throw failure("usage", "no-characters", `There is no folder ${displayPath(root, charactersDir)} in ${root}.`, fix);
  }
  const folders = entriesOf(charactersDir).filter(
    (path) => isFolder(path) && (sourcesUnder(path).length > 0 || hasSettings(path)),
  );
  return [...folders.map(folderCharacter), ...blendFilesIn(charactersDir).map(fileCharacter)];
}

function oneCharacter(project: Project, path: string): Character {
  if (isFolder(path)) return folderCharacter(path);
  const exists = existsSync(path) || isBeingSaved(path);
  if (exists && BLEND.test(path)) return fileCharacter(path);
  const inCharacters = join(project.charactersDir, basename(path));
  const meant = [`${path}.blend`, inCharacters, `${inCharacters}.blend`].find(existsSync);
  const fix = meant
    ? `Did you mean ${displayPath(project.cwd, meant)}?`
    : "Name a .blend file, or a character's folder.";
  throw failure(
    "usage",
    "no-characters",
    `${displayPath(project.cwd, path)} ${exists ? "is not a .blend file or a folder" : "does not exist"}.`,
    fix,
  );
}

// macOS may spell an accent as two characters, and the id must be the same on every machine.
function folderCharacter(path: string): Character {
  return { id: basename(path).normalize("NFC"), path, folder: path, isFolder: true };
}

function fileCharacter(path: string): Character {
  return { id: basename(path).replace(BLEND, "").normalize("NFC"), path, folder: dirname(path), isFolder: false };
}

function hasSettings(folder: string): boolean {
  return SETTINGS_NAMES.some((name) => existsSync(join(folder, name)));
}

function sourcesUnder(folder: string, depth = 0): string[] {
  const folders = depth < MOST_DEPTH ? entriesOf(folder).filter(isFolder) : [];
  return [...blendFilesIn(folder), ...folders.flatMap((inner) => sourcesUnder(inner, depth + 1))];
}

function blendFilesIn(folder: string): string[] {
  const files = entriesOf(folder).filter((path) => BLEND_OR_SAVING.test(path) && !isFolder(path));
  // In this order, a save that finishes meanwhile is seen by one test or the other.
  return [...new Set(files.map((path) => path.replace(/@$/, "")))].filter(
    (path) => isBeingSaved(path) || existsSync(path),
  );
}

function entriesOf(folder: string): string[] {
  return namesIn(folder)
    .filter(isSourceName)
    .sort(compareText)
    .map((name) => join(folder, name));
}

/** A folder that cannot be read is not an empty one, whose character would be removed. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (thrown) {
    if (!isFolder(folder)) return [];
    const message = `The folder ${folder} cannot be read (${systemCode(thrown)}).`;
    throw failure("machine", "unreadable-file", message, "Check its permissions.");
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** An old x.blend@ is only what a crash left behind. */
function isBeingSaved(file: string): boolean {
  const partial = statSync(`${file}@`, { throwIfNoEntry: false });
  return partial !== undefined && Math.abs(Date.now() - partial.ctimeMs) < SAVE_SECONDS * 1000;
}
