import { join } from "node:path";
import { execa } from "execa";
import { tool } from "./machine.js";

/** Undefined where Godot is not installed. */
export const GODOT = tool("godot");

// After an error in a script, Godot idles instead of quitting.
const TIME_LIMIT_MS = 180_000;

/**
 * Runs headless Godot in a folder that has a `project.godot`. It does not throw, and Godot's status is 0 after most
 * errors, so look at `stderr` too. On Linux, the editor's settings and caches stay in the project.
 */
export function runGodot(projectFolder: string, args: string[]) {
  if (!GODOT) throw new Error("Godot is in neither CLIPWRIGHT_TEST_TOOLS nor PATH.");
  const home = join(projectFolder, ".home");
  return execa(GODOT, ["--headless", "--path", projectFolder, ...args], {
    cwd: projectFolder,
    env: { XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home, GODOT_SILENCE_ROOT_WARNING: "1" },
    all: true,
    reject: false,
    stdin: "ignore",
    timeout: TIME_LIMIT_MS,
  });
}
