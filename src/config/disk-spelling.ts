/**
 * On Windows and macOS, many spellings of a path lead to the same file. Before a typed path is compared, it is changed
 * to the spelling on the disk.
 */

import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { existsEvenIfBroken, isInside } from "./paths.js";

/** The names in each folder, so that many paths in one folder cost one listing. */
export type Listings = Map<string, string[]>;

/** The name in lower case, with its accents in one Unicode form. */
export function folded(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

/** Spells an absolute path as the disk lists it. Links are not followed, and parts that do not exist stay as typed. */
export function diskSpelling(path: string, listings: Listings = new Map()): string {
  if (dirname(path) === path) return path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  if (isCanonical(path)) return path;
  const [folder, name] = [diskSpelling(dirname(path), listings), basename(path)];
  const typed = join(folder, name);
  if (!existsEvenIfBroken(typed) || !existsEvenIfBroken(join(folder, inOtherCase(name)))) return typed;
  const names = listings.get(folder) ?? namesIn(folder);
  listings.set(folder, names);
  return names.includes(name) ? typed : join(folder, names.find((other) => folded(other) === folded(name)) ?? name);
}

/** Finds an absolute path whatever its case, on any disk. Parts that do not exist stay as typed. */
export function inAnyCase(path: string): string {
  if (dirname(path) === path || existsEvenIfBroken(path)) return diskSpelling(path);
  const [folder, name] = [inAnyCase(dirname(path)), basename(path)];
  const matches = namesIn(folder).filter((other) => folded(other) === folded(name));
  return join(folder, matches.length === 1 ? matches[0] : name);
}

/** Like `isInside`, but it ignores case if the disk does, even for folders that do not exist yet. */
export function isInsideOnDisk(folder: string, path: string): boolean {
  const [outer, inner] = [diskSpelling(folder), diskSpelling(path)];
  return isInside(outer, inner) || (isInside(folded(outer), folded(inner)) && ignoresCase(outer));
}

/** Returns no names if the path is not a folder or cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/**
 * A quick test that avoids listing folders. It cannot be used on Linux, where `realpath` keeps the typed spelling even
 * on a disk that ignores case.
 */
function isCanonical(path: string): boolean {
  try {
    return ["win32", "darwin"].includes(process.platform) && realpathSync.native(path) === path;
  } catch {
    return false;
  }
}

/** Whether the disk ignores case. The test uses the last name in the path that exists and has letters. */
function ignoresCase(path: string): boolean {
  const [folder, name] = [dirname(path), basename(path)];
  if (folder === path) return false;
  if (inOtherCase(name) === name || !existsEvenIfBroken(path)) return ignoresCase(folder);
  return diskSpelling(join(folder, inOtherCase(name))) === path;
}

/** Swaps the case of A to Z only, because all disks agree on those letters. */
function inOtherCase(name: string): string {
  return name.replace(/[a-z]/gi, (letter) => (letter < "a" ? letter.toLowerCase() : letter.toUpperCase()));
}
