/** One project whose characters have different specs, and share settings. */

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { build } from "../../src/index.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { Figure, NO_BLENDER } from "../support/gltf-figure.js";
import { Watching } from "../support/watching.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const PROJECTILE = { name: "projectile", fps: 12, states: { Fly: { play: "free", aliases: ["Wave"] } } };
const SHARED = "shared/fighter.yaml";
const moves = (frames: number): string =>
  `spec: platform-fighter\nattacks:\n  Slap: { clip: Wave, frames: ${frames} }\n`;
const configOf = (config: object) => ({ "pipeline.config.ts": `export default ${JSON.stringify(config, null, 1)};` });

async function project(name: string, files: Record<string, string | Uint8Array> = {}) {
  const cwd = join(root, name);
  const glb = await new Figure().glb();
  writeFiles(cwd, {
    ...configOf({
      spec: { name: "crowd", states: { Cheer: { play: "free" } } },
      specs: { projectile: PROJECTILE },
      types: "names.ts",
      csharp: "Names.cs",
    }),
    [SHARED]: moves(20),
    "characters/fighter/model.glb": glb,
    "characters/fighter/character.yaml": `extends: ../../${SHARED}\nvalues: { grabBone: head }`,
    "characters/fireball/model.glb": glb,
    "characters/fireball/character.yaml": "spec: projectile",
    "characters/fan.glb": glb,
    ...files,
  });
  return { cwd, dataOf: (id: string) => readPublished(join(cwd, "out"), id).data };
}

test("each character has the states, rate and generated names of its own spec", async () => {
  const { cwd, dataOf } = await project("specs");
  expect(await build({ cwd })).toMatchObject({ status: 0 });
  expect(dataOf("fighter")).toMatchObject({ fps: 60, states: { Slap: { frames: 20 }, JumpSquat: {} } });
  expect(dataOf("fireball")).toMatchObject({
    fps: 12,
    states: { Fly: { clip: "Fly" } },
    clips: { Fly: { frames: 13 } },
  });
  expect(Object.keys(dataOf("fan").states)).toEqual(["Cheer"]);
  expect(readFileSync(join(cwd, "names.ts"), "utf8")).toContain('"fireball": {\n    states: "Fly";');
  expect(readFileSync(join(cwd, "Names.cs"), "utf8")).toContain('"Cheer"');

  await build({ cwd, spec: "none" });
  expect([dataOf("fan").states, Object.keys(dataOf("fireball").states)]).toEqual([{}, ["Fly"]]);

  writeFiles(cwd, { "characters/fireball/character.yaml": "spec: platform-fighter\nvalues: { grabBone: head }" });
  await build({ cwd });
  await build({ cwd, out: "clean", cacheDir: "empty" });
  expect(dataOf("fireball").fps).toBe(60);
  expect(snapshot(join(cwd, "out"))).toEqual(snapshot(join(cwd, "clean")));
});

test.each([
  [{ none: PROJECTILE }, 3, /preset's name/],
  [{ shot: { name: "shot", states: { Fly: { play: "loop", fallback: "Rest" } } } }, 8, /"Rest", which is not a state/],
])("a mistake in the config's specs has its line", async (specs, line, message) => {
  const { cwd } = await project(`config-${line}`, configOf({ specs }));
  const diagnostics = [{ code: "bad-config", line, message: expect.stringMatching(message) }];
  expect(await build({ cwd })).toMatchObject({ status: 2, diagnostics });
});

test("a shared file's sources are found from its own folder, and a later mistake has its line", async () => {
  const { cwd, dataOf } = await project("paths", {
    "shared/rigs/body.glb": await new Figure().glb(),
    "shared/body.yaml": "sources: [rigs/*.glb]\nclips:\n  Wvae: { loop: true }",
    "characters/twin/character.yaml": "extends: ../../shared/body.yaml",
  });
  const found = async (code: string) =>
    (await build({ cwd, paths: ["characters/twin"] })).diagnostics.filter((finding) => finding.code === code);
  expect(await found("unknown-clip")).toMatchObject([{ file: "shared/body.yaml", line: 3 }]);
  expect(Object.keys(dataOf("twin").clips)).toEqual(["Wave"]);
  writeFiles(cwd, {
    "shared/body.yaml": "sources: [rigs/*.glb]\nclips:\n  Wave:\n    events: [{ name: a, frame: 99 }]",
  });
  expect(await found("event-outside-clip")).toMatchObject([{ file: "shared/body.yaml", line: 4 }]);
  writeFiles(cwd, { "shared/body.yaml": "sources: [rigs/*.glb]\n\nsockets: { grip: Gripp }" });
  expect(await found("unknown-name")).toMatchObject([{ file: "shared/body.yaml", line: 3 }]);
});

test("a file that is extended is not reported as unread", async () => {
  const { cwd } = await project("unread", {
    "characters/base-character.yaml": "",
    "characters/old-character.yaml": "",
    "characters/fireball/fireball.yaml": "extends: ../base-character.yaml",
    "characters/fireball/character.yaml": "extends: fireball.yaml",
  });
  const ignored = (await build({ cwd })).diagnostics.filter(({ code }) => code === "settings-ignored");
  expect(ignored.map(({ file }) => file)).toEqual(["characters/old-character.yaml"]);
});

test("a watch follows a shared file as it is changed, lost and restored", async () => {
  const { cwd, dataOf } = await project("watch");
  const watching = new Watching();
  await watching.start({ cwd });
  try {
    await watching.until("watching");
    writeFiles(cwd, { [SHARED]: moves(21) });
    expect((await watching.until("built")).character).toBe("fighter");
    expect(dataOf("fighter").states.Slap.frames).toBe(21);
    rmSync(join(cwd, SHARED));
    expect((await watching.until("failed", "fighter")).codes).toContain("bad-settings");
    writeFiles(cwd, { [SHARED]: moves(22) });
    await watching.until("built", "fighter");
    expect(dataOf("fighter").states.Slap.frames).toBe(22);
  } finally {
    await watching.close();
  }
});

test("a merge refuses a shard that was built from another shared file, but not for its line endings", async () => {
  const { cwd } = await project("shards");
  const env = { ...NO_BLENDER, CLIPWRIGHT_RUN_ID: "" };
  expect((await run(cwd, ["build", "--shard", "1/1", "--out", "shard"], env)).status).toBe(0);
  writeFiles(cwd, { [SHARED]: moves(21) });
  const refused = await run(cwd, ["merge", "shard"], env);
  expect(refused.findings(undefined, "bad-shards")).toMatchObject([{ message: expect.stringContaining(SHARED) }]);
  writeFiles(cwd, { [SHARED]: moves(20).replaceAll("\n", "\r\n") });
  expect((await run(cwd, ["merge", "shard"], env)).status).toBe(0);
});
