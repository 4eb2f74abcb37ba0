/** On Windows and macOS many spellings lead to one file. A path that a person typed is respelled before it is compared. */

import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isInside } from "./paths.js";

/** The names in each folder, so that many paths in one folder cost one listing. */
export type Listings = Map<string, string[]>;

/** A name without its case, and with each accent spelled one way. */
export function folded(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

/** An absolute path as its folders list it. Links are not followed, and what does not exist stays as it was typed. */
export function diskSpelling(path: string, listings: Listings = new Map()): string {
  if (dirname(path) === path) return path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  if (isCanonical(path)) return path;
  const [folder, name] = [diskSpelling(dirname(path), listings), basename(path)];
  const typed = join(folder, name);
  if (!isThere(typed) || !isThere(join(folder, inOtherCase(name)))) return typed;
  const names = listings.get(folder) ?? namesIn(folder);
  listings.set(folder, names);
  return names.includes(name) ? typed : join(folder, names.find((other) => folded(other) === folded(name)) ?? name);
}

/** As `isInside`, but by the disk's own rule for case, even for folders that are not made yet. */
export function isInsideOnDisk(folder: string, path: string): boolean {
  const [outer, inner] = [diskSpelling(folder), diskSpelling(path)];
  return isInside(outer, inner) || (isInside(folded(outer), folded(inner)) && ignoresCase(outer));
}

/** None for what is not a folder, or cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** It saves listing folders. Linux does not respell a path, even on a disk that ignores case. */
function isCanonical(path: string): boolean {
  try {
    return ["win32", "darwin"].includes(process.platform) && realpathSync.native(path) === path;
  } catch {
    return false;
  }
}

/** Tries the last name in the path that exists and has letters. */
function ignoresCase(path: string): boolean {
  const [folder, name] = [dirname(path), basename(path)];
  if (folder === path) return false;
  if (inOtherCase(name) === name || !isThere(path)) return ignoresCase(folder);
  return diskSpelling(join(folder, inOtherCase(name))) === path;
}

/** Only A to Z, on which all disks agree. */
function inOtherCase(name: string): string {
  return name.replace(/[a-z]/gi, (letter) => (letter < "a" ? letter.toLowerCase() : letter.toUpperCase()));
}

function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
