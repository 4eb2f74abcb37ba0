import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { type BuildOptions, build, merge } from "../../src/index.js";
import { BLENDER, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, snapshot, writeFiles } from "../support/cli.js";
import { mismatches } from "../support/releases.js";
import { place, writeSmallVersions } from "../support/versions.js";
import { eventually, saveAsBlender, Watching } from "../support/watching.js";

const root = temporaryFolder();
const [versions, cwd, cacheDir] = ["versions", "project", "cache"].map((name) => join(root, name));
const at = (path: string): string => join(cwd, path);
const out = at("out");
const published = () => ({
  ...snapshot(out),
  types: existsSync(at("names.ts")) && readFileSync(at("names.ts"), "utf8"),
});
const staleIds = () => Object.entries(readManifest(out).characters).flatMap(([id, { stale }]) => (stale ? [id] : []));
const butManifest = (files: object) => ({ ...files, "manifest.json": expect.any(String) });
let good: ReturnType<typeof published>;

async function built(options: BuildOptions = {}) {
  const result = await build({ cwd, blender: BLENDER, cacheDir, jobs: 1, ...options });
  return { ...result, codes: result.diagnostics.map(({ code }) => code) };
}

/** Each takes a file or a folder away as a drive does. `bringBack` undoes either. */
const AWAY = {
  "a broken link"(path: string): void {
    renameSync(at(path), at("away"));
    symlinkSync(at("no such drive"), at(path));
  },
  "an empty mount point"(path: string): void {
    renameSync(at(path), at("away"));
    writeFiles(at(path), { ".DS_Store": "" });
  },
};

function bringBack(path: string): void {
  removeFolder(at(path));
  renameSync(at("away"), at(path));
}

function putFolderAt(path: string): void {
  rmSync(at(path));
  mkdirSync(at(path));
}

beforeAll(() => writeSmallVersions(versions));
beforeEach(async () => {
  removeFolder(cwd);
  place(versions, cwd, { "ant/rig/ant.blend": "walk1.blend", "bee.blend": "walk1.blend" });
  writeFiles(cwd, { "pipeline.config.ts": 'export default { types: "names.ts" };' });
  expect((await built()).status).toBe(0);
  good = published();
});
afterAll(() => removeFolder(root));

describe("a build", () => {
  test.each([
    ["characters", "a broken link", 3, "unreachable-source", []],
    ["characters", "an empty mount point", 2, "no-characters", []],
    ["characters/ant", "a broken link", 3, "unreachable-source", ["ant"]],
    ["characters/ant", "an empty mount point", 3, "unreachable-source", ["ant"]],
    ["characters/ant/rig", "a broken link", 3, "unreachable-source", ["ant"]],
    ["characters/ant/rig", "an empty mount point", 3, "unreachable-source", ["ant"]],
    ["characters/ant/rig/ant.blend", "a broken link", 3, "unreachable-source", ["ant"]],
    ["characters/bee.blend", "a broken link", 3, "unreachable-source", ["bee"]],
  ] as const)("removes nothing when %s is %s", async (path, how, status, code, stale) => {
    AWAY[how](path);
    expect(await built()).toMatchObject({ status, codes: [code], failed: stale });
    expect([published(), staleIds()]).toEqual([butManifest(good), stale]);
    bringBack(path);
    expect((await built()).status).toBe(0);
    expect(published()).toEqual(good);
  });

  test("does not take a broken link to character.yaml for no settings", async () => {
    symlinkSync(at("no such file"), at("characters/ant/character.yaml"));
    expect(await built()).toMatchObject({ status: 3, failed: ["ant"], succeeded: ["bee"] });
  });

  test("removes nothing when a mount point is empty beside other files", async () => {
    writeFiles(cwd, { "characters/ant/notes.txt": "" });
    AWAY["an empty mount point"]("characters/ant/rig");
    expect(await built()).toMatchObject({ status: 3, codes: ["unreachable-source"], failed: ["ant"] });
  });

  test.each(["bee.blend", "ant/rig/ant.blend"])("removes nothing when iCloud has taken %s away", async (name) => {
    renameSync(at(`characters/${name}`), at(`characters/${name.replace(/\w+\.blend/, ".$&.icloud")}`));
    expect(await built()).toMatchObject({ status: 3, codes: ["unreachable-source"], failed: [name.slice(0, 3)] });
  });

  test.each([
    ["pipeline.config.ts", "bad-config"],
    ["clipwright-baseline.json", "bad-baseline"],
    ["names.ts", "not-writable"],
  ])("neither ignores nor replaces a broken link at %s", async (name, code) => {
    removeFolder(at(name));
    symlinkSync(at("no such drive/file"), at(name));
    const { exitCode, all } = await clipwright(cwd, ["build", "--cache-dir", cacheDir]);
    expect([exitCode !== 0, lstatSync(at(name)).isSymbolicLink(), all]).toEqual([
      true,
      true,
      expect.stringContaining(code),
    ]);
  });

  test("removes a character whose folder was deleted, and minds no new empty folder", async () => {
    removeFolder(at("characters/ant"));
    mkdirSync(at("characters/next"));
    expect(await built({ strict: true })).toMatchObject({ status: 0, codes: [] });
    expect(Object.keys(snapshot(out))).toEqual([join("bee", "bee.glb"), join("bee", "bee.json"), "manifest.json"]);
  });

  test("fails only the character whose file cannot be replaced, and keeps its bundle", async () => {
    putFolderAt("out/ant/ant.json");
    place(versions, cwd, { "ant/rig/ant.blend": "walk2.blend", "bee.blend": "walk2.blend" });
    expect(await built()).toMatchObject({ status: 3, codes: ["not-writable"], failed: ["ant"], succeeded: ["bee"] });
    removeFolder(at("out/ant/ant.json"));
    expect([mismatches(out), staleIds()]).toEqual([["ant/ant.json"], ["ant"]]);
    expect((await built()).status).toBe(0);
    expect([mismatches(out), staleIds()]).toEqual([[], []]);
  });

  test("publishes every character though the generated code cannot be written, and says so once", async () => {
    putFolderAt("names.ts");
    removeFolder(out);
    expect(await built()).toMatchObject({ status: 3, codes: ["not-writable"], succeeded: ["ant", "bee"] });
    removeFolder(at("names.ts"));
    await built();
    expect(published()).toEqual(good);
  });
});

test.each(["a broken link", "an empty mount point"] as const)(
  "a merge keeps what was %s for its shards",
  async (how) => {
    AWAY[how]("characters/ant");
    for (const index of [1, 2]) await built({ shard: `${index}/2`, out: `shard${index}` });
    const { status, failed, diagnostics } = await merge({ cwd, cacheDir, shards: ["shard1", "shard2"] });
    expect([status > 0, failed, diagnostics.at(-1)?.code]).toEqual([true, ["ant"], "unreachable-source"]);
    expect([published(), staleIds()]).toEqual([butManifest(good), ["ant"]]);
  },
);

describe("a watch", () => {
  const isGood = () => eventually(() => expect(published()).toEqual(good));

  async function started(): Promise<Watching> {
    const watching = new Watching();
    onTestFinished(() => watching.close());
    await watching.start({ cwd, cacheDir, jobs: 1 });
    await watching.until("watching");
    return watching;
  }

  test.each([false, true])("undoes a checkout of older output, with hashedNames %s", async (hashedNames) => {
    writeFiles(cwd, { "pipeline.config.ts": `export default { types: "names.ts", hashedNames: ${hashedNames} };` });
    await built();
    good = published();
    place(versions, cwd, { "bee.blend": "no-walk.blend", "cat.blend": "walk2.blend" });
    await built();
    cpSync(out, at("old/out"), { recursive: true });
    cpSync(at("names.ts"), at("old/names.ts"));
    rmSync(at("characters/cat.blend"));
    place(versions, cwd, { "bee.blend": "walk1.blend" });
    await started();
    expect(published()).toEqual(good);
    cpSync(at("old"), cwd, { recursive: true, preserveTimestamps: true });
    await isGood();
  });

  test("mends each kind of file that is changed by itself", async () => {
    await started();
    const bundle = readFileSync(at("out/ant/ant.glb"));
    const manifest = readManifest(out);
    manifest.characters.bee.stale = true;
    const changes = {
      "out/ant/ant.glb": bundle.fill(7, bundle.length - 4),
      "out/bee/bee.json": "damaged",
      "out/manifest.json": JSON.stringify(manifest),
      "names.ts": `${good.types}// old`,
    };
    for (const [path, content] of Object.entries(changes)) {
      writeFiles(cwd, { [path]: content });
      await isGood();
    }
  });

  test("marks a failing character stale again when its old manifest is put back", async () => {
    const watching = await started();
    const manifest = readFileSync(at("out/manifest.json"));
    writeFiles(cwd, { "characters/bee.blend": "broken" });
    await watching.until("failed", "bee");
    writeFiles(out, { "manifest.json": manifest });
    await eventually(() => expect(staleIds()).toEqual(["bee"]));
  });

  test("leaves someone else's file alone, and publishes once it is gone", async () => {
    const watching = await started();
    writeFiles(out, { "bee/bee.json": '{"hp":100}' });
    expect(await watching.until("failed", "bee")).toMatchObject({ stale: true, codes: ["foreign-file"] });
    expect(readFileSync(at("out/bee/bee.json"), "utf8")).toBe('{"hp":100}');
    rmSync(at("out/bee/bee.json"));
    await isGood();
  });

  test("goes on while the generated code cannot be written, and writes it when it can", async () => {
    const watching = await started();
    putFolderAt("names.ts");
    expect((await watching.until("diagnostic")).code).toBe("not-writable");
    await saveAsBlender(join(versions, "walk1.blend"), at("characters/bee.blend"));
    await watching.until("built", "bee");
    removeFolder(at("names.ts"));
    await isGood();
  });

  test.each([
    ["characters", "an empty mount point", "no-characters"],
    ["characters", "a broken link", "unreachable-source"],
    ["characters/ant", "an empty mount point", "unreachable-source"],
    ["characters/ant", "a broken link", "unreachable-source"],
  ] as const)("removes nothing while %s is %s, and goes on when it is back", async (path, how, code) => {
    const watching = await started();
    AWAY[how](path);
    expect((await watching.until("diagnostic")).code).toBe(code);
    expect(published()).toEqual(butManifest(good));
    bringBack(path);
    place(versions, cwd, { "ant/rig/ant.blend": "walk1.blend" });
    const { before } = await watching.until("built", "ant");
    expect(before.filter(({ event }) => event === "removed")).toEqual([]);
    await isGood();
  });
});

test.each(["install", "remove"])("addon %s leaves someone else's add-on of the same name", async (action) => {
  const env = { BLENDER_USER_CONFIG: at("user/config"), BLENDER_USER_SCRIPTS: at("user/scripts") };
  mkdirSync(env.BLENDER_USER_CONFIG, { recursive: true });
  writeFiles(env.BLENDER_USER_SCRIPTS, { "addons/clipwright/__init__.py": 'bl_info = {"name": "Mine"}' });
  const before = snapshot(at("user"));
  const { exitCode, stdout } = await clipwright(cwd, ["addon", action], env);
  expect([exitCode, stdout]).toEqual([3, expect.stringContaining("was not written by Clipwright")]);
  expect(snapshot(at("user"))).toEqual(before);
});
