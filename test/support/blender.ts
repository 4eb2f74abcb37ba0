import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { findExecutables } from "../../src/blender/find-executables.js";
import { systemCode } from "../../src/diagnostics/failure.js";

export const REPO = fileURLToPath(new URL("../..", import.meta.url));
const SUPPORT = fileURLToPath(new URL(".", import.meta.url));

/** The Blender under test. CI runs the suite once for each version. */
export const BLENDER: string = process.env.CLIPWRIGHT_BLENDER ?? findExecutables()[0];

export function temporaryFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), "clipwright-test-")));
}

export function removeFolder(folder: string): void {
  for (let tries = 1; ; tries++) {
    try {
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
      return;
    } catch (thrown) {
      // On Windows, a process that is still ending holds its working folder, and `maxRetries` does not cover that.
      if (systemCode(thrown) !== "EBUSY" || tries === 50) throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    }
  }
}

/** Runs a Python file in Blender, and throws with the end of its log if it raises. */
export async function runScript(script: string, args: string[], options: { blender?: string; cwd?: string } = {}) {
  const { blender = BLENDER, cwd } = options;
  const setUp = `import sys; sys.dont_write_bytecode = True; sys.path.insert(0, ${JSON.stringify(SUPPORT)})`;
  const flags = ["--background", "--factory-startup", "--threads", "1", "--python-exit-code", "1"];
  const command = [...flags, "--python-expr", setUp, "--python", script, "--", ...args];
  const { failed, all } = await execa(blender, command, { cwd, all: true, reject: false, stdin: "ignore" });
  if (failed) throw new Error(`Blender failed on ${script}:\n${all.slice(-3000)}`);
}

/** Takes the first line's indent off every line. */
export function dedent(python: string): string {
  const indent = /^ *(?=\S)/m.exec(python)?.[0] ?? "";
  return python.replace(new RegExp(`^${indent}`, "gm"), "");
}

/** Runs Python in Blender, in `cwd`, with everything of `kit.py` imported. Returns what it passes to `answer`. */
export async function inBlender<Answer = undefined>(cwd: string, python: string, blender = BLENDER): Promise<Answer> {
  const folder = temporaryFolder();
  const [script, answer] = [join(folder, "script.py"), join(folder, "answer.json")];
  writeFileSync(script, `from kit import *\n${dedent(python)}`);
  writeFileSync(answer, "null");
  try {
    await runScript(script, [answer], { blender, cwd });
    return JSON.parse(readFileSync(answer, "utf8")) ?? undefined;
  } finally {
    removeFolder(folder);
  }
}
