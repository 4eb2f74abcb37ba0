import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

const LOCK_NAMES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];
const RESOLUTION_NAMES = ["package.json", "tsconfig.json"];

/**
 * The lock files nearest to the config within its repository (at the top of a monorepo, for example), and the lock
 * files in `installRoots`.
 */
export function lockFiles(configFolder: string, installRoots: Iterable<string>): string[] {
  const folders = new Set([nearestWith(configFolder, [...LOCK_NAMES, ".git"]) ?? configFolder, ...installRoots]);
  return [...folders].flatMap((folder) => LOCK_NAMES.map((name) => join(folder, name))).filter(existsSync);
}

/** The files that decide how imports resolve, including files that would do so if they were added beside the config. */
export function resolutionFiles(configFolder: string, sources: Iterable<string>): string[] {
  const folders = [...new Set([...sources].map((source) => dirname(source)))];
  return [
    ...[...RESOLUTION_NAMES, ...LOCK_NAMES].map((name) => join(configFolder, name)),
    ...RESOLUTION_NAMES.flatMap((name) => folders.map((folder) => join(nearestWith(folder, [name]) ?? folder, name))),
  ];
}

function nearestWith(folder: string, names: readonly string[]): string | undefined {
  if (names.some((name) => existsSync(join(folder, name)))) return folder;
  return dirname(folder) === folder ? undefined : nearestWith(dirname(folder), names);
}
