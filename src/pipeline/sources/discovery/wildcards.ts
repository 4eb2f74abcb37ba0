/** Matches paths with `*` and `?`. Case is ignored on every disk, so that a farm finds the same files as the artist. */

import { existsSync } from "node:fs";
import { basename, join, parse, resolve, sep } from "node:path";
import { diskSpelling, folded, namesIn } from "../../../config/disk-spelling.js";
import { failure } from "../../../diagnostics/failure.js";
import { compareText, list } from "../../../diagnostics/wording.js";
import { isBeingSaved, isFolder } from "./folder-listing.js";

/** Matches the rest of a pattern, starting at a part that uses more syntax than `*` and `?`. */
export type FurtherSyntax = (folder: string, parts: readonly string[]) => string[];

const WILDCARD = /[*?]/;
const SEPARATOR = sep === "/" ? "/" : /[\\/]/;

/**
 * Whether an argument is a pattern that the shell did not expand, as in cmd and PowerShell. An existing path is not.
 */
export function isPattern(cwd: string, argument: string): boolean {
  return WILDCARD.test(argument.slice(parse(argument).root.length)) && !existsSync(resolve(cwd, argument));
}

/** The absolute paths that match, in order. In each part of the pattern, a real name wins over any other reading. */
export function matchPaths(cwd: string, pattern: string, further?: FurtherSyntax): string[] {
  const walk = (folder: string, parts: readonly string[]): string[] => {
    if (parts.length === 0) return [folder];
    const [part, ...rest] = parts;
    if (part === "" || part === "." || part === "..") return walk(join(folder, part), rest);
    if (further && part === "**") return further(folder, parts);
    const found = namesMatching(folder, part).flatMap((name) => walk(join(folder, name), rest));
    return found.length === 0 && further && /[[({]/.test(part) ? further(folder, parts) : found;
  };
  const { root } = parse(pattern);
  const found = walk(diskSpelling(resolve(cwd, root)), pattern.slice(root.length).split(SEPARATOR));
  return [...new Set(found)].sort(compareText);
}

/** The folders that an argument stands for. A pattern that matches none stays as it was typed, as in a POSIX shell. */
export function foldersFor(cwd: string, argument: string): string[] {
  const found = isPattern(cwd, argument) ? matchPaths(cwd, argument).filter(isFolder) : [];
  return found.length > 0 ? found : [argument];
}

export function tooManyMatches(argument: string, matches: readonly string[], wanted: string): Error {
  return failure("usage", "ambiguous-path", `${argument} matches ${list(matches)}.`, `Name ${wanted}.`);
}

function namesMatching(folder: string, part: string): string[] {
  if (existsSync(join(folder, part))) return [basename(diskSpelling(join(folder, part)))];
  // A .blend file is away for a moment while Blender saves it.
  const names = namesIn(folder).map((name) =>
    name.endsWith("@") && isBeingSaved(join(folder, name.slice(0, -1))) ? name.slice(0, -1) : name,
  );
  const source = folded(part)
    .replace(/[\\^$.+|()[\]{}]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  const expression = new RegExp(`^${source}$`, "su");
  return names.filter((name) => (part.startsWith(".") || !name.startsWith(".")) && expression.test(folded(name)));
}
