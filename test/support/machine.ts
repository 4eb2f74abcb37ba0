import { existsSync } from "node:fs";
import { join } from "node:path";
import { resolveExecutable } from "../../src/blender/find-executables.js";

/** `.ci/run` sets all four. */
const {
  CLIPWRIGHT_TEST_TOOLS: tools = "",
  CLIPWRIGHT_TEST_SERVERS: servers = "",
  CLIPWRIGHT_TEST_CHARACTERS: characters = "",
  CLIPWRIGHT_TEST_NO_SKIPS: noSkips = "",
} = process.env;

export const UNDER_WINE = process.platform === "win32" && Boolean(process.env.WINEPREFIX);

/** Gives `found` back. If it is absent, CI fails, and a developer is told why some tests are skipped. */
export function needed<Found>(what: string, found: Found): Found {
  if (found) return found;
  if (noSkips) throw new Error(`These tests need ${what}, and CLIPWRIGHT_TEST_NO_SKIPS forbids skipping them.`);
  console.warn(`SKIPPED: the tests that need ${what}.`);
  return found;
}

/** The path of a program that some tests need. */
export function tool(name: string): string | undefined {
  const inFolders = [tools, servers].filter(Boolean).map((folder) => join(folder, name));
  const places = [...inFolders.flatMap((path) => [path, `${path}.exe`]), name];
  const found = places.map((place) => resolveExecutable(place)).find(Boolean);
  return needed(`${name} in CLIPWRIGHT_TEST_TOOLS, CLIPWRIGHT_TEST_SERVERS or PATH`, found);
}

export function realCharacters(): string | undefined {
  return needed("the public characters in CLIPWRIGHT_TEST_CHARACTERS", existsSync(characters) ? characters : undefined);
}

export function blenderVersion(version: "3.4" | "4.3" | "5.2"): string | undefined {
  return tool(`blender-${version}`);
}
