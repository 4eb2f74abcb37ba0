import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { findConfig } from "../config/project.js";
import { writeFailure } from "../diagnostics/failure.js";

const IGNORED = ["out/", ".clipwright/", "*.blend1"];

function configText(spec: string): string {
  return `import { defineConfig } from "clipwright";

export default defineConfig({
  // With "platform-fighter", actions are matched to its states. With "none", each is a clip under its own name.
  spec: "${spec}",
});
`;
}

const CHARACTERS_README = `Each character is a .blend file here, or a folder of them with an optional character.yaml.
Names that start with an underscore are not built, though other files can link them.
`;

/** Adds what a project lacks, and overwrites nothing. */
export async function init(folder: string, spec: string): Promise<void> {
  const root = resolve(folder);
  const create = async (name: string, text: string, present = existsSync(join(root, name))): Promise<void> => {
    if (!present) await writeFile(join(root, name), text, { flag: "wx" });
    console.log(`${present ? "kept   " : "created"}  ${name}`);
  };
  try {
    await mkdir(join(root, "characters"), { recursive: true });
    await create("pipeline.config.ts", configText(spec), findConfig({ cwd: root }) !== undefined);
    await create("characters/README.txt", CHARACTERS_README);
    const ignored = await readFile(join(root, ".gitignore"), "utf8").catch(() => "");
    const missing = IGNORED.filter((pattern) => !ignored.split(/\r?\n/).includes(pattern));
    if (missing.length > 0)
      await appendFile(join(root, ".gitignore"), `${/[^\n]$/.test(ignored) ? "\n" : ""}${missing.join("\n")}\n`);
  } catch (thrown) {
    throw writeFailure(thrown, root);
  }
  console.log('\nSave a .blend file in characters, then run "clipwright build" or "clipwright watch".');
}
