import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { REPO } from "./blender.js";

/** Packs a copy under `folder`, because packing compiles afresh and other tests are running the compiled code. */
export async function packTarball(folder: string): Promise<string> {
  const cwd = join(folder, "packed");
  const { stdout: files } = await execa("git", ["ls-files"], { cwd: REPO, lines: true });
  for (const file of files.filter((file) => existsSync(join(REPO, file)))) cpSync(join(REPO, file), join(cwd, file));
  symlinkSync(join(REPO, "node_modules"), join(cwd, "node_modules"), "junction");
  const { stdout } = await execa("npm", ["pack", "--silent"], { cwd, lines: true });
  return join(cwd, stdout.at(-1) ?? "");
}
