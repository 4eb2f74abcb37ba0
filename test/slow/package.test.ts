import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { BLENDER, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, writeFiles } from "../support/cli.js";
import { gltfErrors } from "../support/validate-gltf.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const QUIETLY = ["--no-audit", "--no-fund", "--prefer-offline"];
const CONFIG = `import { defineConfig, defineSpec, platformFighter } from "clipwright";

// @ts-expect-error The shipped types know the profiles.
defineConfig({ profile: "tiny" });

export default defineConfig({
  spec: defineSpec({ extends: platformFighter, states: { Taunt: { aliases: ["victory dance"] } } }),
});
`;

async function gitUrl(): Promise<string> {
  const { stdout: commit } = await execa("git", ["rev-parse", "HEAD"], { cwd: REPO });
  await execa("git", ["clone", "--quiet", REPO, join(root, "clone")]);
  return `git+${pathToFileURL(join(root, "clone"))}#${commit}`;
}

// The tutorial's test installs the tarball.
test("installed from a git URL in an empty folder, it builds a character", async () => {
  const cwd = join(root, "game");
  const inProject = execa({ cwd, env: { CLIPWRIGHT_BLENDER: BLENDER } });
  writeFiles(cwd, { "package.json": '{ "type": "module" }' });
  await inProject`npm install ${QUIETLY} ${await gitUrl()}`;
  cpSync(join(REPO, "characters/sprout/sprout.blend"), join(cwd, "characters/hero.blend"));

  await inProject`npx --no clipwright build characters/hero.blend`;
  const { data, glb } = readPublished(join(cwd, "out"), "hero");
  expect(Object.keys(data.clips)).toContain("full_hop");
  expect(await gltfErrors(glb)).toEqual([]);

  writeFiles(cwd, { "pipeline.config.ts": CONFIG });
  const checking = ["--noEmit", "--strict", "--module", "nodenext", "pipeline.config.ts"];
  const { all } = await inProject(join(REPO, "node_modules/.bin/tsc"), checking, { all: true, reject: false });
  expect(all).toBe("");
  await inProject`npx --no clipwright build`;
  const { states } = readPublished(join(cwd, "out"), "hero").data;
  expect(states).toMatchObject({ Taunt: { clip: "Taunt" }, FullHop: { clip: "Jump" } });
  expect(existsSync(join(cwd, "node_modules/clipwright/schemas/character.schema.json"))).toBe(true);

  await inProject`npx --no clipwright preview --export site`;
  expect(existsSync(join(cwd, "site/clipwright-preview.js"))).toBe(true);
  expect(existsSync(join(cwd, "node_modules/clipwright/integrations/blender/set_up.py"))).toBe(true);
});
