import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, type Run, run, snapshot, writeFiles } from "../support/cli.js";
import { checkOut, writeVersions } from "../support/edits.js";
import { seeded } from "../support/random.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
// The compiled command and the sources are different code to the cache, so each has a project of its own.
const [versions, built, commanded] = ["versions", "built", "commanded"].map((name) => join(root, name));
const builder = new WarmBuilder();
let atOnce: Run[];
let good: Record<string, string>;

const outputOf = (project: string) => snapshot(join(project, "out"));
const cacheOf = (project: string) => join(project, ".clipwright/cache");
const entriesOf = (project: string) =>
  Object.keys(snapshot(cacheOf(project)))
    .filter((name) => basename(name).length === 64)
    .map((name) => join(cacheOf(project), name));
const bytesOf = (project: string) => entriesOf(project).reduce((sum, path) => sum + statSync(path).size, 0);

/** The built project in a new folder, with its cache and without its output. */
function copyOfBuilt(name: string, from = built): string {
  const project = join(root, name);
  cpSync(from, project, { recursive: true });
  removeFolder(join(project, "out"));
  return project;
}

beforeAll(async () => {
  mkdirSync(versions);
  await writeVersions(versions, [["key"], ["constraint"], ["texture file"], ["vertex"]]);
  checkOut(join(versions, "base"), built);
  await builder.build(built);
  good = outputOf(built);
  checkOut(join(versions, "base"), commanded);
  atOnce = await Promise.all(["1", "2"].map((jobs) => run(commanded, ["build", "--jobs", jobs])));
});
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

test("a checkout at another path, with a library and a texture, sends no job to Blender", async () => {
  const project = copyOfBuilt("else where/é", commanded);
  renameSync(commanded, `${commanded}-away`);
  const result = await run(project).finally(() => renameSync(`${commanded}-away`, commanded));
  expect(result.of("finished")).toMatchObject([{ status: 0, blenderJobs: 0 }]);
  expect(outputOf(project)).toEqual(good);
});

test("at the other path, its own texture is the one that counts", async () => {
  const project = copyOfBuilt("repainted");
  cpSync(join(versions, "2-0/skin.png"), join(project, "characters/hero/skin.png"));
  expect((await builder.build(project)).changed).toMatchObject({ clips: [], model: true });
  expect(outputOf(project)).not.toEqual(good);
});

test.each<[string, (bytes: Buffer, other: Buffer) => Buffer]>([
  ["empty", () => Buffer.alloc(0)],
  ["zeroed", (bytes) => Buffer.alloc(bytes.length)],
  ["cut off", (bytes) => bytes.subarray(0, -1)],
  ["off by a bit", (bytes) => bytes.fill(bytes[bytes.length >> 1] ^ 1, bytes.length >> 1, (bytes.length >> 1) + 1)],
  ["under another's name", (_, other) => other],
])("entries that are %s are noticed and made again", async (name, damage) => {
  const project = copyOfBuilt(name);
  const entries = entriesOf(project);
  const contents = entries.map((path) => readFileSync(path));
  for (const [index, path] of entries.entries())
    writeFileSync(path, damage(contents[index], contents[(index + 1) % entries.length]));
  const { events } = await builder.build(project);
  expect(outputOf(project)).toEqual(good);
  expect(events).toContainEqual(expect.objectContaining({ kind: "model", reason: "its cache entry was damaged" }));
  expect((await builder.build(project)).jobs).toBe(0);
});

test.each([1, 2])("a random half of the entries may vanish (seed %i)", async (seed) => {
  const project = copyOfBuilt(`half-${seed}`);
  const random = seeded(seed);
  for (const path of entriesOf(project)) if (random() < 0.5) removeFolder(path);
  await builder.build(project);
  expect(outputOf(project)).toEqual(good);
});

test("the cache is cut down to its limit, and the output is whole", async () => {
  const project = copyOfBuilt("limited", commanded);
  const limit = Math.floor(bytesOf(project) / 2);
  writeFiles(project, { "pipeline.config.ts": `export default { cacheLimitMb: ${limit / 1e6} };` });
  expect((await run(project, ["build", "--profile", "compact"])).status).toBe(0);
  expect(bytesOf(project)).toBeLessThanOrEqual(limit);
  expect(bytesOf(project)).toBeGreaterThan(0);
  const unlimited = copyOfBuilt("unlimited");
  await builder.build(unlimited, { profile: "compact" });
  expect(outputOf(project)).toEqual(outputOf(unlimited));
});

test("clipwright cache shows it, and clears it without touching other files", async () => {
  const project = copyOfBuilt("cleared");
  writeFiles(cacheOf(project), { "notes.txt": "mine" });
  const contents = `${entriesOf(project).length} entries, ${Math.round(bytesOf(project) / 1000)} kB`;
  expect((await clipwright(project, ["cache"])).all).toBe(`${cacheOf(project)}: ${contents} of 2.05 GB`);
  expect((await clipwright(project, ["cache", "clear"])).all).toBe(`Cleared ${cacheOf(project)}: ${contents}`);
  expect(entriesOf(project)).toEqual([]);
  expect(existsSync(join(cacheOf(project), "notes.txt"))).toBe(true);
});

test.each([
  ["0-0", { kind: "poses", subject: "Walk", reason: "its keys changed" }],
  ["1-0", { kind: "poses", subject: "Spare", reason: "the rig changed" }],
  ["2-0", { kind: "model", reason: "a file that shapes a mesh and a texture changed" }],
  ["3-0", { kind: "model", reason: "a mesh or material changed" }],
])("an explanation names the cause: %s, %o", async (version, explanation) => {
  const project = copyOfBuilt(version);
  checkOut(join(versions, version), project);
  expect((await builder.build(project)).events).toContainEqual(expect.objectContaining(explanation));
});

test("--explain prints its reasons, and none when nothing was made", async () => {
  const project = copyOfBuilt("explained", commanded);
  expect((await clipwright(project, ["build", "--explain"])).all).not.toContain("because");
  const { all } = await clipwright(project, ["build", "--explain", "--profile", "compact"]);
  expect(all).toContain("hero: made reduced keys of Walk, because the profile or rate changed");
});

test("two processes at once, with one job and with two, give the same bytes", () => {
  expect(atOnce.map(({ status }) => status)).toEqual([0, 0]);
  expect(outputOf(commanded)).toEqual(good);
});
