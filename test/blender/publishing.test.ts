import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { type BuildOptions, build, type Config } from "../../src/index.js";
import { BLENDER, removeFolder, temporaryFolder } from "../support/blender.js";
import { readManifest, sha256, snapshot, writeFiles } from "../support/cli.js";
import { place, writeSmallVersions } from "../support/versions.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
const [versions, project, cacheDir] = ["versions", "project", "cache"].map((name) => join(root, name));
const out = join(project, "out");
const builder = new WarmBuilder();
let good: Record<string, string>;

const configure = (config: Config) =>
  writeFiles(project, { "pipeline.config.ts": `export default ${JSON.stringify(config)};` });
const save = (id: string, version: string) => place(versions, project, { [`${id}.blend`]: `${version}.blend` });
const ids = () => Object.keys(readManifest(out).characters);
const filesOf = (id: string) => Object.entries(snapshot(out)).filter(([name]) => name.startsWith(id));

/** The running Blender fills the cache first, so that the build itself need not start one. */
async function publish(options: BuildOptions = {}) {
  await builder.run(project, { cacheDir, out: join(root, "scratch") });
  const result = await build({ cwd: project, blender: BLENDER, cacheDir, ...options });
  return { ...result, codes: result.diagnostics.map(({ code }) => code) };
}

beforeAll(() =>
  writeSmallVersions(
    versions,
    2,
    `
    character()
    curves(bpy.data.actions["Walk"])[0].keyframe_points.insert(1_000_000, 0)
    save("far-key.blend")
    rig, body = character(bones=[*THREE_BONES, ("../尾 <b>", "root", (0, 0, 1), (0, 1, 1))])
    body.name = "../../body"
    for name in ("../../escape", "<script>é 歩く</script>", "__proto__"):
        add_action(rig, name, {"arm:location": {1: (0, 0, 0), 3: (0, 1, 0)}}, markers=[("event:../x", 2)])
    import edits
    image = edits.paint("../../../picture", (1, 0, 0))
    image.pack()
    edits.add_material(body, "../skin", image)
    save("names.blend")`,
  ),
);
beforeEach(async () => {
  removeFolder(project);
  save("ant", "walk1");
  save("bee", "walk1");
  expect(await publish()).toMatchObject({ status: 0, codes: [] });
  good = snapshot(out);
});
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

describe("publishing", () => {
  test("the manifest gives each file's path, hash and size, and out holds nothing else", () => {
    const entry = (path: string) => {
      const bytes = readFileSync(join(out, path));
      return { path, sha256: sha256(bytes), bytes: bytes.length };
    };
    const character = (id: string) => ({ bundle: entry(`${id}/${id}.glb`), data: entry(`${id}/${id}.json`) });
    expect(readManifest(out)).toEqual({
      formatVersion: 1,
      characters: { ant: character("ant"), bee: character("bee") },
    });
    expect(Object.keys(good)).toHaveLength(5);
  });

  test("a character that fails keeps its files, marked stale until it builds, and the others go on", async () => {
    const [ant, bee] = [filesOf("ant"), filesOf("bee")];
    writeFiles(project, { "characters/ant.blend": "" });
    save("bee", "walk2");
    expect(await publish()).toMatchObject({ status: 1, failed: ["ant"], succeeded: ["bee"] });
    expect(Object.values(readManifest(out).characters).map(({ stale }) => stale)).toEqual([true, undefined]);
    expect(filesOf("ant")).toEqual(ant);
    expect(filesOf("bee")).not.toEqual(bee);
    save("ant", "walk1");
    save("bee", "walk1");
    await publish();
    expect(snapshot(out)).toEqual(good);
  });

  test("a build of some characters merges, and removes none", async () => {
    rmSync(join(project, "characters/bee.blend"));
    save("cat", "walk2");
    expect((await publish({ paths: ["characters/cat.blend"] })).succeeded).toEqual(["cat"]);
    expect(ids()).toEqual(["ant", "bee", "cat"]);
  });

  test("a build of all removes what the manifest listed, and nothing else", async () => {
    rmSync(join(project, "characters/bee.blend"));
    writeFiles(out, { "bee/notes.txt": "mine", "wasp/wasp.glb": "mine" });
    await publish();
    expect(ids()).toEqual(["ant"]);
    expect(Object.keys(snapshot(out)).filter((name) => !name.startsWith("ant"))).toEqual([
      join("bee", "notes.txt"),
      "manifest.json",
      join("wasp", "wasp.glb"),
    ]);
  });

  test("a manifest that lists a file outside out cannot have it removed", async () => {
    const manifest = readManifest(out);
    const bundle = { ...manifest.characters.ant.bundle, path: "../characters/ant.blend" };
    const characters = { ...manifest.characters, old: { bundle, data: bundle } };
    writeFiles(out, { "manifest.json": JSON.stringify({ ...manifest, characters }) });
    expect((await publish()).status).toBe(0);
    expect(snapshot(out)).toEqual(good);
  });

  test.each(["ant/ant.glb", "ant/ant.json", "manifest.json"])("a damaged %s is replaced", async (name) => {
    writeFiles(out, { [name]: "damaged" });
    expect((await publish()).status).toBe(0);
    expect(snapshot(out)).toEqual(good);
  });

  test("someone else's manifest is left alone", async () => {
    writeFiles(out, { "manifest.json": '{ "name": "web app" }' });
    expect(await publish()).toMatchObject({ status: 2, codes: ["foreign-manifest"] });
    expect(readFileSync(join(out, "manifest.json"), "utf8")).toBe('{ "name": "web app" }');
  });

  test("hashedNames puts the hash in each name, and leaves no older file", async () => {
    configure({ hashedNames: true });
    await publish();
    save("ant", "walk2");
    await publish();
    const entries = Object.values(readManifest(out).characters).flatMap(({ bundle, data }) => [bundle, data]);
    for (const { path } of entries) expect(path).toContain(`.${sha256(readFileSync(join(out, path))).slice(0, 16)}.`);
    expect(Object.keys(snapshot(out))).toHaveLength(5);
  });

  test.each([
    ["warned", "ignored-keys", 'bone "gone"'],
    ["no-walk", "clip-disappeared", '"Walk"'],
    ["extra-bone", "joints-changed", 'added "tail"'],
  ])("%s: %s holds the character back under --strict, and otherwise only warns", async (version, code, text) => {
    const ant = filesOf("ant");
    const diagnostics = [{ severity: "warning", character: "ant", code, message: expect.stringContaining(text) }];
    save("ant", version);
    expect(await publish({ strict: true })).toMatchObject({ status: 1, failed: ["ant"], diagnostics });
    expect([filesOf("ant"), readManifest(out).characters.ant.stale]).toEqual([ant, true]);
    expect(await publish()).toMatchObject({ status: 0, diagnostics });
    expect(filesOf("ant")).not.toEqual(ant);
  });
});

describe("limits", () => {
  test("a key at frame 1,000,000 is refused before any sampling, with the bone that holds it", async () => {
    save("ant", "far-key");
    const { status, diagnostics } = await publish();
    expect([status, diagnostics]).toMatchObject([1, [{ code: "limit", clip: "Walk", bone: "arm" }]]);
    expect(diagnostics[0].message).toContain("1000000");
  });

  test.each([
    ["framesPerClip", 5],
    ["clips", 2],
    ["bones", 3],
  ])("limits.%s allows %i, and names itself past that", async (name, size) => {
    configure({ limits: { [name]: size } });
    expect((await publish()).status).toBe(0);
    configure({ limits: { [name]: size - 1 } });
    const { status, diagnostics } = await publish();
    expect([status, diagnostics[0]]).toMatchObject([1, { code: "limit", fix: expect.stringContaining(name) }]);
  });
});

describe("names", () => {
  test("odd paths and names work, stay text, and put no file outside out and the cache", async () => {
    const id = "héros 勇者 #1 [a]";
    cpSync(join(versions, "names.blend"), join(project, "characters", id, "ä b/体 %20.blend"));
    const others = () => Object.entries(snapshot(root)).filter(([name]) => !/^(cache|scratch|project.out)/.test(name));
    const before = others();
    expect((await publish()).status).toBe(0);
    expect(others()).toEqual(before);
    expect(filesOf(id).map(([name]) => name)).toEqual([join(id, `${id}.glb`), join(id, `${id}.json`)]);
    const { clips, joints } = JSON.parse(readFileSync(join(out, id, `${id}.json`), "utf8"));
    expect(Object.keys(clips).sort()).toEqual(["../../escape", "<script>é 歩く</script>", "Idle", "Walk", "__proto__"]);
    expect(clips["../../escape"].events).toEqual([{ name: "../x", frame: 2 }]);
    expect(joints).toContainEqual(expect.objectContaining({ name: "../尾 <b>" }));
  });

  test.each([
    ["differs from another only by case", "Ant/ant.blend", ["characters"]],
    ["a manifest cannot hold", "__proto__.blend", ["characters/__proto__.blend"]],
  ])("an id that %s is refused, and out is untouched", async (_, file, paths) => {
    place(versions, project, { [file]: "walk1.blend" });
    const { status, diagnostics } = await build({ cwd: project, blender: BLENDER, cacheDir, paths });
    expect([status, diagnostics]).toMatchObject([2, [{ code: "character-id" }]]);
    expect(snapshot(out)).toEqual(good);
  });
});
