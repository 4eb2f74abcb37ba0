import { existsSync } from "node:fs";
import { join } from "node:path";

/** What the slow tests use if it is there. `.ci/run` sets both. */
const { CLIPWRIGHT_TEST_TOOLS: tools = "", CLIPWRIGHT_TEST_CHARACTERS: characters = "" } = process.env;

export const REAL_CHARACTERS = existsSync(characters) ? characters : undefined;

/** Undefined for a version that is not installed. */
export function blenderVersion(version: "3.4" | "4.3" | "5.2"): string | undefined {
  const path = join(tools, `blender-${version}`);
  return tools && existsSync(path) ? path : undefined;
}
