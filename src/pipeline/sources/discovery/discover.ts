import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { diskSpelling, type Listings } from "../../../config/disk-spelling.js";
import { displayPath } from "../../../config/paths.js";
import type { Project } from "../../../config/project.js";
import { failure } from "../../../diagnostics/failure.js";
import { compareText } from "../../../diagnostics/wording.js";
import { MANIFEST_NAME } from "../../../format/manifest.js";
import { isBeingSaved, isFolder, isSetAside, listFolder, listLevel } from "./folder-listing.js";
import { ANY_SOURCE, formatOf, isBlend, stemOf } from "./formats.js";
import { type Gap, gapAt, unreachable } from "./gaps.js";
import { isPattern, matchPaths } from "./wildcards.js";

/** Where a character's files are. */
export interface CharacterLocation {
  id: string;
  /** The folder, or the one source file. */
  path: string;
  /** The folder that paths in the character's settings are relative to. */
  folder: string;
  isFolder: boolean;
  /** The paths that could not be reached. While there are any, the character fails and keeps its published files. */
  gaps?: Gap[];
}

export interface Roster {
  characters: CharacterLocation[];
  /** All of the project's characters were asked for, so a published character that is not listed has been deleted. */
  complete: boolean;
  /**
   * The folders that have no source, and are empty or hold an empty folder. Such a folder counts as a character only if
   * a character of its name is published.
   */
  empty?: CharacterLocation[];
}

const SETTINGS_NAMES = ["character.yaml", "character.yml"];
// JavaScript drops a key named __proto__ from most objects that it is copied into.
const RESERVED_IDS = [MANIFEST_NAME, "__proto__"];
const NAME_ONE = `Name ${ANY_SOURCE}, or a character's folder.`;

/** `paths` come from the command line. If there are none, the characters folder is used. */
export function findCharacters(project: Project, paths: readonly string[]): Roster {
  const listings: Listings = new Map();
  const pathsFor = (argument: string): string[] =>
    isPattern(project.cwd, argument)
      ? charactersMatching(project, argument)
      : [diskSpelling(resolve(project.cwd, argument), listings)];
  const wanted = paths.length > 0 ? paths.flatMap(pathsFor) : [project.charactersDir];
  const all = wanted.includes(project.charactersDir) ? allCharacters(project) : undefined;
  const named = wanted.filter((path) => path !== project.charactersDir).map((path) => oneCharacter(project, path));
  const found = [...(all?.found ?? []), ...named.map((item) => ({ ...item, gaps: findGaps(project, item) }))];
  const characters = [...new Map(found.map((character) => [character.path, character])).values()];
  const byFoldedId = new Map<string, CharacterLocation>();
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
    complete: all !== undefined,
    empty: all?.empty.filter(({ id }) => !byFoldedId.has(id.toLowerCase())),
  };
}

/** The character's own source files, including any that is missing for a moment while Blender saves it. */
export function listSources({ path, isFolder }: CharacterLocation): string[] {
  return isFolder ? listFolder(path).sources : [path];
}

/** The paths that could hold the character's sources or settings, and cannot be reached now. */
export function findGaps(project: Project, character: CharacterLocation): Gap[] {
  if (character.isFolder) return listFolder(character.path).gaps;
  return [character.path, ...settingsPaths(project, character)].flatMap((path) => gapAt(path) ?? []);
}

export async function waitForSave(file: string): Promise<void> {
  while (!existsSync(file) && isBeingSaved(file)) await setTimeout(10);
}

/**
 * The possible paths of the settings file, existing or not. A file directly in the characters folder has none.
 */
export function settingsPaths(project: Project, { folder }: CharacterLocation): string[] {
  return folder === project.charactersDir ? [] : SETTINGS_NAMES.map((name) => join(folder, name));
}

/** The settings files of the characters whose folders are in `parent`. */
export function settingsInFolders(parent: string): string[] {
  return listLevel(parent).folders.flatMap(
    (folder) => SETTINGS_NAMES.map((name) => join(folder, name)).find(existsSync) ?? [],
  );
}

function allCharacters({ charactersDir, root }: Project): { found: CharacterLocation[]; empty: CharacterLocation[] } {
  const level = listLevel(charactersDir);
  const gap = level.gaps.find(({ path }) => path === charactersDir) ?? gapAt(charactersDir);
  if (gap) throw unreachable(root, [gap]);
  if (!isFolder(charactersDir)) {
    const fix =
      'Name a .blend file to build, as in "clipwright build hero.blend", or start a project with "clipwright init".';
    throw failure("usage", "no-characters", `There is no folder ${displayPath(root, charactersDir)} in ${root}.`, fix);
  }
  const found: CharacterLocation[] = [];
  const empty: CharacterLocation[] = [];
  for (const path of level.folders) {
    const { sources, gaps, emptyFolders } = listFolder(path);
    if (sources.length + gaps.length > 0 || hasSettings(path)) found.push({ ...folderCharacter(path), gaps });
    else if (emptyFolders.length > 0)
      empty.push({ ...folderCharacter(path), gaps: [{ path: emptyFolders[0], cause: "empty" }] });
  }
  found.push(...level.sources.filter(isBlend).map(fileCharacter));
  // A hero.fbx beside hero.blend is an export of it, and no second character.
  const taken = new Set(found.map(({ id }) => id.toLowerCase()));
  found.push(...level.sources.map(fileCharacter).filter(({ id }) => !taken.has(id.toLowerCase())));
  for (const lost of level.gaps) found.push({ ...characterAt(lost.path), gaps: [lost] });
  return { found, empty };
}

/** Leaves out the same things as a full build: notes, backups, folders with no sources, and names that start with _. */
function charactersMatching({ cwd }: Project, pattern: string): string[] {
  const isCharacter = (path: string): boolean => {
    if (!isFolder(path)) return formatOf(path) !== undefined || gapAt(path) !== undefined;
    const { sources, gaps } = listFolder(path);
    return sources.length + gaps.length > 0 || hasSettings(path);
  };
  const found = matchPaths(cwd, pattern).filter(
    (path) => (basename(pattern).startsWith("_") || !isSetAside(basename(path))) && isCharacter(path),
  );
  if (found.length > 0) return found;
  throw failure("usage", "no-characters", `${pattern} matches no character.`, NAME_ONE);
}

/** Guesses the kind of character from the name alone, for a path that cannot be reached. */
function characterAt(path: string): CharacterLocation {
  return formatOf(path) ? fileCharacter(path) : folderCharacter(path);
}

function oneCharacter(project: Project, path: string): CharacterLocation {
  if (isFolder(path)) return folderCharacter(path);
  if (gapAt(path)) return characterAt(path);
  const exists = existsSync(path) || isBeingSaved(path);
  if (exists && formatOf(path)) return fileCharacter(path);
  const inCharacters = join(project.charactersDir, basename(path));
  const meant = [`${path}.blend`, inCharacters, `${inCharacters}.blend`].find(existsSync);
  const fix = meant ? `Did you mean ${displayPath(project.cwd, meant)}?` : NAME_ONE;
  throw failure(
    "usage",
    "no-characters",
    `${displayPath(project.cwd, path)} ${exists ? `is not a folder or ${ANY_SOURCE}` : "does not exist"}.`,
    fix,
  );
}

// macOS may spell an accent as two characters, and the id must be the same on every machine.
function folderCharacter(path: string): CharacterLocation {
  return { id: basename(path).normalize("NFC"), path, folder: path, isFolder: true };
}

function fileCharacter(path: string): CharacterLocation {
  return { id: stemOf(path), path, folder: dirname(path), isFolder: false };
}

function hasSettings(folder: string): boolean {
  return SETTINGS_NAMES.some((name) => existsSync(join(folder, name)));
}
