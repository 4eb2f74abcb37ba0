import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { BLENDER, REPO } from "./blender.js";
import { CLI } from "./cli.js";

/** The environment that keeps a Blender's preferences and add-ons in `folder`. */
export function userFolders(folder: string) {
  return { BLENDER_USER_CONFIG: join(folder, "user config"), BLENDER_USER_SCRIPTS: join(folder, "user scripts") };
}

export async function installAddon(folder: string, project: string): Promise<void> {
  // Off PATH, as an animator's is. A Blender that runs over another /usr can also see it there.
  const node = process.platform === "linux" ? join(folder, "own node") : process.execPath;
  if (node !== process.execPath) copyFileSync(process.execPath, node);
  await execa(node, [CLI, "addon", "--blender", BLENDER], { cwd: project, env: userFolders(folder) });
}

/** Runs Python in a Blender that has the preferences in `folder`. Returns what it puts in `seen`. */
export async function runAsUser(folder: string, project: string, python: string) {
  const [script, answer] = [join(folder, "script.py"), join(folder, "answer.json")];
  const support = JSON.stringify(join(REPO, "test/support"));
  const start = `import sys; sys.dont_write_bytecode = True; sys.path.insert(0, ${support})\nfrom kit import *\nseen = {}`;
  writeFileSync(script, `${start}\n${python}\nanswer(seen)`);
  const flags = ["--background", "--threads", "1", "--python-exit-code", "1", "--python", script, "--", answer];
  const options = { cwd: project, env: { ...userFolders(folder), CLIPWRIGHT_BLENDER: undefined }, reject: false };
  const { failed, all } = await execa(BLENDER, flags, { ...options, all: true, stdin: "ignore" });
  if (failed) throw new Error(all.slice(-3000));
  return JSON.parse(readFileSync(answer, "utf8"));
}
