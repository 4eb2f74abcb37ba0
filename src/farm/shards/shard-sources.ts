/** Records the sources of a shard's characters, so that a merge can tell an old shard from a fresh one. */

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { sha256 } from "../../cache/digest.js";
import type { Project } from "../../config/project.js";
import { settingsChain } from "../../config/settings-files.js";
import { compareText } from "../../diagnostics/wording.js";
import {
  type CharacterLocation,
  findCharacters,
  listSources,
  settingsPaths,
} from "../../pipeline/sources/discovery/discover.js";
import type { Sources } from "./shard-record.js";

/** Digests of files, keyed by absolute path. */
export type Digests = ReadonlyMap<string, string>;

const LFS_POINTER = /^version https:\/\/git-lfs\S+\s+oid sha256:([0-9a-f]{64})/;
const POINTER_BYTES = 200;

/** `read` has the files that the character's build read, with the digests that they had then. */
export async function sourcesOf(
  project: Project,
  character: CharacterLocation,
  read: Digests = new Map(),
): Promise<Sources> {
  const own = new Map<string, string>();
  const settings = settingsPaths(project, character);
  const shared = await settingsChain(project, settings.find(existsSync));
  for (const path of new Set([...listSources(character), ...settings, ...shared])) {
    const digest = read.get(path) ?? (await digestAt(path));
    if (digest) own.set(path, digest);
  }
  const named = (files: [string, string][]) =>
    Object.fromEntries(
      files
        .map(([path, digest]) => [nameOf(project, path), digest])
        .filter(([name]) => !isAbsolute(name))
        .sort(([a], [b]) => compareText(a, b)),
    );
  return {
    path: nameOf(project, character.path),
    own: named([...own]),
    linked: named([...read].filter(([path]) => !own.has(path))),
  };
}

/** The files that differ from those that the shard was built from. Undefined if this checkout lacks the character. */
export async function changedSince(project: Project, { path, own, linked }: Sources): Promise<string[] | undefined> {
  const place = resolve(project.root, path);
  if (!existsSync(place)) return undefined;
  const [character] = findCharacters(project, [place]).characters;
  if (listSources(character).length === 0) return undefined;
  const { own: now } = await sourcesOf(project, character);
  const changed = Object.keys({ ...own, ...now }).filter((name) => own[name] !== now[name]);
  // A missing linked file is not a change, since only the build machines may have it.
  for (const [name, digest] of Object.entries(linked))
    if (((await digestAt(resolve(project.root, name))) ?? digest) !== digest) changed.push(name);
  return changed;
}

/**
 * The digest is the same in any checkout of one revision, even if Git changes line endings or leaves an LFS pointer.
 */
async function digestAt(path: string): Promise<string | undefined> {
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes) return undefined;
  if (/\.ya?ml$/i.test(path)) return sha256(bytes.toString().replaceAll("\r\n", "\n"));
  return LFS_POINTER.exec(bytes.toString("latin1", 0, POINTER_BYTES))?.[1] ?? sha256(bytes);
}

/** The path relative to the project's root. It is absolute only for a file on another drive. */
function nameOf({ root }: Project, path: string): string {
  return relative(root, path).split(sep).join("/");
}
