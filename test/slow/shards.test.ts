import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Cost } from "../../src/farm/shards/costs-file.js";
import { STATUS_PATH } from "../../src/format/preview-status.js";
import { build, check, merge, type Report } from "../../src/index.js";
import { BLENDER, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, readPublished, run, sha256, snapshot, writeFiles } from "../support/cli.js";
import { writeRoster } from "../support/roster.js";

const root = temporaryFolder();
const at = (path: string): string => join(root, path);
const text = (path: string): string => readFileSync(at(path), "utf8");
const reportIn = (folder: string): Report => JSON.parse(text(`${folder}/report.json`));
const here = { cwd: root, blender: BLENDER };
const shards = ["s1", "s2"];
const settings = (yaml: string) => writeFiles(root, { "characters/c001/character.yaml": yaml });

async function buildShards(): Promise<number[]> {
  const statuses = [];
  for (const [index, out] of shards.entries()) {
    removeFolder(at(out));
    statuses.push((await build({ ...here, shard: `${index + 1}/2`, out })).status);
  }
  return statuses.sort();
}

beforeAll(async () => {
  await writeRoster(at("characters"), 4);
  writeFiles(root, { "pipeline.config.ts": 'export default { types: "names.ts" };' });
  expect((await build({ ...here, out: "alone", report: "first" })).status).toBe(0);
});
afterAll(() => removeFolder(root));

test("a first report has every character's figures, and all as added", () => {
  const { characters, changes, ...rest } = reportIn("first");
  expect(rest).toMatchObject({ formatVersion: 1, status: 0, findings: [], notCompared: [] });
  expect(changes.map(({ change }) => change)).toEqual(Array(4).fill("added"));
  const { glb, data } = readPublished(at("alone"), "c000");
  expect(characters[0]).toMatchObject({
    ...{ character: "c000", status: "built", sampled: 3, cached: 0 },
    bytes: glb.length + text("alone/c000/c000.json").length,
    errorMm: Math.max(...Object.values(data.clips).map(({ errorMm }) => errorMm)),
  });
  expect(readdirSync(at("first")).sort()).toEqual(["report.json", "report.md"]);
});

test("merged shards are a lone build, types and all, with no Blender", async () => {
  const types = text("names.ts");
  rmSync(at("names.ts"));
  expect(await buildShards()).toEqual([0, 0]);
  expect(existsSync(at("names.ts"))).toBe(false);
  const merged = await run(root, ["merge", "s2", "s1"], { CLIPWRIGHT_BLENDER: at("none") });
  expect([merged.status, merged.of("built").length]).toEqual([0, 4]);
  expect(snapshot(at("out"))).toEqual(snapshot(at("alone")));
  expect(text("names.ts")).toBe(types);
});

describe("a merge writes nothing, and names the shard that is", () => {
  async function refusal(...given: string[]): Promise<string> {
    const { status, diagnostics } = await merge({ cwd: root, shards: given, out: "refused", report: "refusal" });
    expect([status, existsSync(at("refused"))]).toEqual([2, false]);
    expect(reportIn("refusal")).toMatchObject({ status: 2, findings: diagnostics });
    expect(new Set(diagnostics.map(({ code }) => code))).toEqual(new Set(["bad-shards"]));
    return diagnostics.map(({ message }) => message).join("\n");
  }
  const copy = (name: string) => cpSync(at("s2"), at(name), { recursive: true });

  test("missing", async () => expect(await refusal("s1")).toBe("Shard 2/2 is missing."));
  test("doubled", async () => {
    copy("twin");
    expect(await refusal("s1", "s2", "twin")).toBe("Shard 2/2 is given more than once: s2 and twin.");
  });
  test("built with other settings", async () => {
    await build({ ...here, shard: "2/2", out: "strict", strict: true });
    expect(await refusal("s1", "strict")).toMatch(/^strict .* other settings/);
  });
  test("damaged", async () => {
    copy("damaged");
    const [{ bundle }] = Object.values(readManifest(at("damaged")).characters);
    writeFiles(at("damaged"), { [bundle.path]: new Uint8Array(bundle.bytes) });
    expect(await refusal("s1", "damaged")).toMatch(new RegExp(`^damaged .*${bundle.path}`));
  });
  test("unfinished, though an earlier run finished there", async () => {
    copy("cut");
    expect((await build({ ...here, blender: at("none"), shard: "2/2", out: "cut" })).status).toBe(3);
    expect(await refusal("s1", "cut")).toMatch(/^cut .* did not finish/);
  });
});

describe("with no run id, shards are held against the checkout that they are merged in", () => {
  /** Merges in a copy of the project, once that has been edited. */
  async function mergeAfter(edit: (copy: string) => void) {
    const cwd = temporaryFolder();
    onTestFinished(() => removeFolder(cwd));
    cpSync(at("characters"), join(cwd, "characters"), { recursive: true });
    edit(cwd);
    const { status, diagnostics } = await merge({ cwd, shards: shards.map(at) });
    expect(existsSync(join(cwd, "out"))).toBe(status === 0);
    return [status, ...diagnostics.map(({ code, message }) => `${code}: ${message}`)];
  }

  test.each([
    ["a save", "characters/c000.blend"],
    ["a setting", "characters/c001/character.yaml"],
    ["a new file of clips", "characters/c001/more.blend"],
    ["a texture", "characters/c002/textures/skin.png"],
  ])("they are refused after %s", async (_, file) => {
    const result = await mergeAfter((copy) => writeFiles(copy, { [file]: "later" }));
    expect(result).toEqual([2, expect.stringMatching(new RegExp(`^bad-shards: .*shard ./2.*: ${file}.$`))]);
  });

  test("they are refused once there is a new character", async () => {
    const result = await mergeAfter((copy) => writeFiles(copy, { "characters/new.blend": "" }));
    expect(result).toEqual([2, 'bad-shards: The shards were built from a roster without "new".']);
  });

  test("Git's line endings and LFS pointers are no change", async () => {
    const blend = readFileSync(at("characters/c000.blend"));
    const files = {
      "characters/c000.blend": `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(blend)}\nsize 1\n`,
      "characters/c001/character.yaml": text("characters/c001/character.yaml").replaceAll("\n", "\r\n"),
    };
    expect(files["characters/c001/character.yaml"]).toContain("\r");
    expect(await mergeAfter((copy) => writeFiles(copy, files))).toEqual([0]);
  });

  test("with no sources there is a warning, which the config can make a refusal", async () => {
    const doubt = expect.stringMatching(/^shards-unchecked: .*"c000"/);
    const bare = (copy: string) => removeFolder(join(copy, "characters"));
    expect(await mergeAfter(bare)).toEqual([0, doubt]);
    const strict = (copy: string) => {
      bare(copy);
      writeFiles(copy, { "pipeline.config.ts": 'export default { checks: { "shards-unchecked": "error" } };' });
    };
    expect(await mergeAfter(strict)).toEqual([2, doubt]);
  });
});

test("an empty share needs no Blender, and merges", async () => {
  const halves = [1, 2].map((index) => ({
    ...here,
    paths: ["characters/c000.blend"],
    shard: `${index}/2`,
    out: `h${index}`,
  }));
  const built = [await build(halves[0]), await build(halves[1])].map(({ succeeded }) => succeeded.length);
  expect((await build({ ...halves[built.indexOf(0)], blender: at("none") })).status).toBe(0);
  expect(await merge({ cwd: root, shards: ["h1", "h2"] })).toMatchObject({ status: 0, succeeded: ["c000"] });
  expect(snapshot(at("out"))).toEqual(snapshot(at("alone")));
});

test("a merge keeps the costs of builds from nothing, and the next shards are split by them", async () => {
  const costsIn = (): Cost[] => JSON.parse(text("costs.json")).costs;
  const night = async () => {
    const built = [];
    for (const shard of ["1/2", "2/2"]) {
      const out = `costed${shard[0]}`;
      built.push((await build({ ...here, shard, out, costs: "costs.json", cacheDir: "costed" })).succeeded);
    }
    expect((await run(root, ["merge", "costed1", "costed2", "--costs", "costs.json"])).status).toBe(0);
    expect(snapshot(at("out"))).toEqual(snapshot(at("alone")));
    return built;
  };
  expect((await night()).map(({ length }) => length)).toEqual([2, 2]);
  const first = costsIn();
  expect(first.map(({ measured }) => Number(measured?.ms) > 10)).toEqual([true, true, true, true]);

  const times = [100, 3000, 100, 100];
  const costs = first.map((cost, index) => ({ ...cost, shard: 1, measured: { ms: times[index], bytes: cost.bytes } }));
  writeFiles(root, { "costs.json": JSON.stringify({ formatVersion: 1, costs }) });
  expect(await night()).toContainEqual(["c001"]);
  expect(costsIn().map(({ measured }) => measured?.ms)).toEqual(times);
});

test("a character over its budget fails, and is told what weighs most", async () => {
  const { bundle, data } = readManifest(at("alone")).characters.c001;
  const bytes = bundle.bytes + data.bytes;
  const only = { ...here, paths: ["characters/c001"], out: "alone" };
  settings(`toleranceMm: 0.25\nbudgetMb: ${bytes / 1e6}`);
  expect(await check(only)).toMatchObject({ status: 0, diagnostics: [] });
  settings(`toleranceMm: 0.25\nbudgetMb: ${(bytes - 1) / 1e6}`);
  const message = expect.stringMatching(/1 byte over its budget: meshes and skeleton \d kB and clips \d kB/);
  const diagnostics = [{ code: "size-budget", measured: bytes, allowed: bytes - 1, message }];
  for (const command of [check, build]) expect(await command(only)).toMatchObject({ status: 1, diagnostics });
});

test("a report is refused a place in the output, and survives a broken config", async () => {
  const before = snapshot(at("out"));
  expect((await build({ ...here, report: "out/report" })).status).toBe(2);
  expect((await build({ ...here, config: "none.ts", report: "broken" })).status).toBe(2);
  expect(reportIn("broken")).toMatchObject({ status: 2, findings: [{ code: "bad-config" }], characters: [] });
  expect(snapshot(at("out"))).toEqual(before);
});

describe("on a night with bad settings, a change and a character gone", () => {
  beforeAll(() => {
    cpSync(at("out"), at("yesterday"), { recursive: true });
    settings("'<b>|': 1");
    writeFiles(root, { "characters/c002/character.yaml": "names: { exclude: [Wave] }" });
    rmSync(at("characters/c000.blend"));
  });
  const changes = [
    { character: "c000", change: "removed" },
    { character: "c002", clipsRemoved: ["Wave"] },
  ];

  test("the character with bad settings fails alone", async () => {
    const result = await run(root, ["build", "--out", "alone", "--report", "second"]);
    expect([result.status, result.of("built").length]).toEqual([2, 2]);
    expect(readManifest(at("alone")).characters.c001.stale).toBe(true);
    expect(reportIn("second")).toMatchObject({ status: 2, changes });
    expect(await check(here)).toMatchObject({ status: 2, failed: ["c001"], succeeded: ["c002", "c003"] });
  });

  test("a merge does the same to its folder, and passes the findings on", async () => {
    expect(await buildShards()).toEqual([0, 2]);
    const flags = ["--cache-dir", "merger"];
    expect((await run(root, ["merge", ...shards, ...flags, "--report", "joined"])).status).toBe(1);
    expect(snapshot(at("out"))).toEqual(snapshot(at("alone")));

    const failed = { character: "c001", status: "failed", stale: true, findings: [{ code: "bad-settings" }] };
    const characters = [failed, { character: "c002", cached: 2 }, { character: "c003", cached: 3 }];
    expect(reportIn("joined")).toMatchObject({ characters, changes, shards: [{ shard: "1/2" }, { shard: "2/2" }] });
    expect(text("joined/report.md")).toContain(String.raw`\<b\>\|`);
    expect(text("joined/report.md")).not.toContain("<b>");

    await clipwright(root, ["preview", "--export", "site", ...flags]);
    expect(JSON.parse(text(join("site", STATUS_PATH))).characters.c001.findings).toMatchObject(failed.findings);
  });

  test("--previous compares with another folder, and says what it could not", async () => {
    await merge({ cwd: root, shards, report: "other", previous: "yesterday" });
    expect(reportIn("other")).toMatchObject({ changes, notCompared: [] });
    rmSync(at("yesterday/c002/c002.glb"));
    await merge({ cwd: root, shards, report: "other", previous: "yesterday" });
    expect(reportIn("other")).toMatchObject({ changes: [changes[0]], notCompared: [expect.stringContaining("c002")] });
  });
});
