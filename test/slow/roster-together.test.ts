import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { diffOutputs } from "../../src/commands/diff/diff-outputs.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { REDIS, startRedis, startWorker } from "../support/farm.js";
import { Figure } from "../support/gltf-figure.js";
import { useTwoBlenders } from "../support/two-blenders.js";
import { gltfErrors } from "../support/validate-gltf.js";

useTwoBlenders();

const root = temporaryFolder();
const build = (name: string, ...flags: string[]) =>
  run(root, ["build", "--out", name, "--cache-dir", `${name}-cache`, ...flags]);
const filesIn = (name: string) => snapshot(join(root, name));

// A prop, a character with costumes and a palette, and a textured figure. All have levels of detail and packs.
beforeAll(async () => {
  for (const id of ["shuriken", "sprout"])
    cpSync(join(REPO, "characters", id), join(root, "characters", id), { recursive: true });
  const shared = {
    profile: "compact",
    export: { lods: [0.5], textures: "ktx2" },
    packs: { late: ["Burst", "Wave", "*dle"] },
  };
  writeFiles(root, {
    "pipeline.config.ts": `export default ${JSON.stringify(shared)};`,
    "characters/figure.glb": await new Figure().glb(),
  });
  expect((await build("alone")).status).toBe(0);
});
afterAll(() => removeFolder(root));

test("each is valid glTF, and matches its source", async () => {
  for (const id of ["figure", "shuriken", "sprout"]) {
    const { data, glb } = readPublished(join(root, "alone"), id);
    expect([Object.keys(data.packs ?? {}), data.lods?.length], id).toEqual([["late"], 2]);
    expect(await gltfErrors(glb), id).toEqual([]);
  }
  const verified = await run(root, ["verify", "--out", "alone", "--cache-dir", "alone-cache"]);
  expect([verified.status, verified.of("verified").length]).toEqual([0, 3]);
});

test("shards merge into the same bytes, in which diff finds nothing", async () => {
  for (const shard of [1, 2]) await build(`s${shard}`, "--shard", `${shard}/2`, "--cache-dir", "alone-cache");
  expect((await run(root, ["merge", "s1", "s2", "--out", "merged"])).status).toBe(0);
  expect(filesIn("merged")).toEqual(filesIn("alone"));
  expect(await diffOutputs(join(root, "alone"), join(root, "merged"))).toEqual([]);
});

test.skipIf(!REDIS)("a queue gives the same bytes", async () => {
  const redis = await startRedis(root);
  onTestFinished(redis.stop);
  const worker = await startWorker(root, redis.url);
  onTestFinished(async () => void (await worker.stop()));
  mkdirSync(join(root, "shared"));
  expect((await build("queued", "--queue", redis.url, "--shared-cache", "shared")).status).toBe(0);
  expect(filesIn("queued")).toEqual(filesIn("alone"));
});
