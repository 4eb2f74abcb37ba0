import { existsSync, lstatSync } from "node:fs";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { findConfig } from "../config/project.js";
import { writeFailure } from "../diagnostics/failure.js";

const IGNORED = ["node_modules/", "out/", ".clipwright/", "*.blend1"];

function configText(spec: string): string {
  return `import { defineConfig } from "clipwright";

export default defineConfig({
  // With "platform-fighter", actions are matched to its states. With "none", each is a clip under its own name.
  spec: "${spec}",
  // Adds joints and morph targets wherever a game's skinning would not match what Blender shows.
  export: { skin: "exact" },
});
`;
}

const CHARACTERS_README = `Each character is a .blend, .glb, .gltf, .fbx or .bvh file here, or a folder of them with an optional character.yaml.
Names that start with an underscore are not built, though other files can link them.
`;

/** Adds what a project lacks, and overwrites nothing. */
export async function init(folder: string, spec: string): Promise<void> {
  const root = resolve(folder);
  const create = async (name: string, text: string): Promise<void> => {
    // A broken link counts as present too.
    const present = lstatSync(join(root, name), { throwIfNoEntry: false }) !== undefined;
    if (!present) await writeFile(join(root, name), text, { flag: "wx" });
    console.log(`${present ? "kept   " : "created"}  ${name}`);
  };
  try {
    await mkdir(join(root, "characters"), { recursive: true });
    await create(basename(findConfig({ cwd: root }) ?? "pipeline.config.ts"), configText(spec));
    await create("characters/README.txt", CHARACTERS_README);
    await ignoreOutput(join(root, ".gitignore"));
  } catch (thrown) {
    throw writeFailure(thrown, root);
  }
  const place = root === resolve() ? "" : ` in ${folder}`;
  console.log(`\nSave a .blend file in ${join(folder, "characters")}, then run "npx clipwright watch"${place}.`);
}

async function ignoreOutput(path: string): Promise<void> {
  const text = existsSync(path) ? await readFile(path, "utf8") : "";
  const bare = (pattern: string): string => pattern.trim().replace(/^\/|\/$/g, "");
  const present = text.split("\n").map(bare);
  const missing = IGNORED.filter((pattern) => !present.includes(bare(pattern)));
  if (missing.length === 0) return;
  await appendFile(path, `${/[^\n]$/.test(text) ? "\n" : ""}${missing.join("\n")}\n`);
  console.log(`${text ? "updated" : "created"}  ${basename(path)}`);
}
