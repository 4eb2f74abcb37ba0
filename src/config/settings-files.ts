/** Reads a character.yaml, and the shared files that it extends. */

import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { error, type FindingLocation } from "../diagnostics/diagnostic.js";
import { ClipwrightError, failure, throwIfErrors } from "../diagnostics/failure.js";
import { nearest } from "../diagnostics/wording.js";
import { extendsSchema } from "./character-schema.js";
import { inAnyCase, namesIn } from "./disk-spelling.js";
import { isMap } from "./merging.js";
import { displayPath } from "./paths.js";
import type { Project } from "./project.js";
import type { YamlFile } from "./read-yaml.js";
import { validate } from "./schema-issues.js";

export interface SettingsFile {
  path: string;
  /** The file's name in messages. */
  name: string;
  yaml: YamlFile;
}

/** Is told of each file before it is read, even if the file then turns out to be missing or broken. */
export type BeforeRead = (path: string) => void;

type Reading = Pick<Project, "root" | "limits">;

/**
 * Returns the files in the order in which they apply, so the character's own is last. A file that is reached twice
 * applies only the first time, so that it does not undo the changes that were made to it in between.
 */
export async function readSettingsFiles(
  { root, limits }: Reading,
  ownPath: string,
  beforeRead?: BeforeRead,
): Promise<SettingsFile[]> {
  // The YAML parser is slow to load, and many characters have no settings.
  const { readYaml } = await import("./read-yaml.js");
  const applied = new Map<string, SettingsFile>();

  const read = async (path: string, extenders: readonly SettingsFile[]): Promise<void> => {
    const name = displayPath(root, path);
    const file = { path, name, yaml: await readYaml(path, name, limits) };
    const chain = [...extenders, file];
    for (const { written, place } of extendedBy(file)) {
      const shared = inAnyCase(resolve(dirname(path), written.replaceAll("\\", "/")));
      beforeRead?.(shared);
      if (!existsSync(shared)) throw missing(root, shared, place);
      refuseCycle(chain, shared, place);
      if (!applied.has(identityOf(shared))) await read(shared, chain);
    }
    applied.set(identityOf(path), file);
  };
  beforeRead?.(ownPath);
  await read(ownPath, []);
  return [...applied.values()];
}

/** The paths of a settings file and of all that it extends, as far as a mistake lets them be followed. */
export async function settingsChain(project: Reading, ownPath: string | undefined): Promise<string[]> {
  if (ownPath === undefined) return [];
  const paths = new Set<string>();
  try {
    await readSettingsFiles(project, ownPath, (path) => paths.add(path));
  } catch (thrown) {
    // The character's own build reports the mistake.
    if (!(thrown instanceof ClipwrightError)) throw thrown;
  }
  return [...paths];
}

function extendedBy({ name, yaml }: SettingsFile): { written: string; place: FindingLocation }[] {
  const placeOf = (path: PropertyKey[]): FindingLocation => ({ file: name, line: yaml.lineOf(path) });
  const written = isMap(yaml.data) ? yaml.data.extends : undefined;
  const { value = [], issues } = validate(extendsSchema, written ?? [], ["extends"]);
  throwIfErrors(
    "usage",
    issues.map(({ path, message, fix }) => error("bad-settings", message, fix, placeOf(path))),
  );
  return [value].flat().map((each, index) => ({ written: each, place: placeOf(["extends", index]) }));
}

function missing(root: string, path: string, place: FindingLocation): Error {
  const near = nearest(basename(path), namesIn(dirname(path)));
  const fix = near && near !== basename(path) ? `Did you mean ${near}?` : "Write its path from this file's folder.";
  return failure("usage", "bad-settings", `It extends ${displayPath(root, path)}, which is not there.`, fix, place);
}

function refuseCycle(chain: readonly SettingsFile[], next: string, place: FindingLocation): void {
  const start = chain.findIndex(({ path }) => identityOf(path) === identityOf(next));
  if (start < 0) return;
  const names = [...chain.slice(start), chain[start]].map(({ name }) => name);
  const message = `These files extend each other in a cycle: ${names.join(" → ")}.`;
  throw failure("usage", "bad-settings", message, "Take one of them out of extends.", place);
}

/** The same for every path that leads to one file, through links or in another case. */
export function identityOf(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}
