/** The files that `model` and `sources` name in a character's settings. */

import { basename, dirname, extname, resolve } from "node:path";
import { diskSpelling } from "../../../config/disk-spelling.js";
import { isFolder } from "./folder-listing.js";
import { formatOf, isBlend } from "./formats.js";
import type { InputFiles } from "./input-files.js";
import { type FurtherSyntax, isPattern, matchPaths } from "./wildcards.js";

/** Finds one file, ignoring case. If there is no such file, it returns the typed path, and opening that reports it. */
export function namedFile(inputs: InputFiles, folder: string, name: string): string {
  const path = name.replaceAll("\\", "/");
  const typed = resolve(folder, path);
  const find = (): string[] => {
    const found = isPattern(folder, path) ? [] : matchPaths(folder, path);
    return found.length === 1 ? found : [diskSpelling(typed)];
  };
  return inputs.list(dirname(typed), find)[0];
}

/**
 * The sources that a glob matches, or the one file that a path names. If a glob matches .blend files, it takes files of
 * another format only if it names that format, or `anyFormat` is set.
 */
export async function namedFiles(
  inputs: InputFiles,
  folder: string,
  name: string,
  anyFormat = false,
): Promise<string[]> {
  const pattern = name.replaceAll("\\", "/");
  if (!pattern.includes("*") || !isPattern(folder, pattern)) return [namedFile(inputs, folder, name)];
  const globbed = await globSyntax();
  const trimmed = pattern.replace(/\/$/, "");
  // A glob that ends in a folder's name matches everything below that folder.
  const within = (path: string): string[] => (trimmed.endsWith("*") ? [] : globbed(path, ["**"]));
  const isAskedFor = (path: string): boolean =>
    anyFormat || isBlend(path) || basename(trimmed).toLowerCase().includes(extname(path).slice(1).toLowerCase());
  const sources = (): string[] => {
    const found = matchPaths(folder, trimmed, globbed)
      .flatMap((path) => (isFolder(path) ? within(path).sort() : [path]))
      // On a drive that is not in a Mac format, macOS leaves a ._ file beside each file.
      .filter((path) => formatOf(path) && !basename(path).startsWith("._"));
    return found.some(isBlend) ? found.filter(isAskedFor) : found;
  };
  return inputs.list(dirname(resolve(folder, `${pattern.split("*")[0]}x`)), sources);
}

/** Reads `**`, `{a,b}`, `[a-z]` and `(a|b)`. Each part is tried as a plain name before it is tried as syntax. */
async function globSyntax(): Promise<FurtherSyntax> {
  const { globSync } = await import("tinyglobby");
  return (folder, parts) => {
    // A range such as [A-Z] is matched with its case, since ignoring case would change its meaning.
    const hasRange = (reading: string): boolean => /(?<!\\)\[[^\]]*\w-\w/.test(reading);
    for (const reading of readingsOf(parts)) {
      const found = globSync(reading, { cwd: folder, absolute: true, caseSensitiveMatch: hasRange(reading) });
      if (found.length > 0) return found.map((path) => resolve(path));
    }
    return [];
  };
}

function* readingsOf([part, ...rest]: readonly string[]): Iterable<string> {
  for (const first of new Set([part.replace(/[()[\]{}|!+@]/g, "\\$&"), part.replace(/^!(?!\()/, "\\!")])) {
    if (rest.length === 0) yield first;
    else for (const others of readingsOf(rest)) yield `${first}/${others}`;
  }
}
