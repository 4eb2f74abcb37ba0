import { copyFileSync, cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { readManifest, run, snapshot, writeFiles } from "../support/cli.js";
import { writeFbxCharacter } from "../support/fbx-character.js";
import { propertiesOf, readFbx } from "../support/read-fbx.js";

const [root, elsewhere] = [temporaryFolder(), temporaryFolder()];
const out = join(root, "out");
const open = (name: string) => readFbx(join(out, "hero", `${name}.fbx`));
const TICKS_PER_SECOND = 46_186_158_000;

beforeAll(async () => {
  await writeFbxCharacter(root);
  writeFiles(root, { "pipeline.config.ts": 'export default { fbx: "unreal" };' });
  cpSync(root, elsewhere, { recursive: true });
  const builds = await Promise.all([run(root, ["build", "--jobs", "1"]), run(elsewhere, ["build", "--jobs", "2"])]);
  expect(builds.flatMap((build) => build.findings().filter(({ severity }) => severity !== "note"))).toEqual([]);
  expect(builds[0].findings().filter(({ code }) => code === "fbx-left-out")).toMatchObject([
    { message: expect.stringContaining("play Walk in place") },
  ]);
});
afterAll(() => [root, elsewhere].forEach(removeFolder));

test("the manifest lists a mesh and a file for each clip, which are the same bytes from another folder", () => {
  const { fbx } = readManifest(out).characters.hero;
  const files = snapshot(out);
  expect(fbx?.mesh.path).toBe("hero/SK_hero.fbx");
  expect(Object.keys(fbx?.clips ?? {}).sort()).toEqual(["Nod", "Pose", "Spin", "Vanish", "Walk", "Whole nod"]);
  expect(fbx?.clips["Whole nod"]).toEqual({
    path: "hero/AN_hero_Whole_nod.fbx",
    sha256: files[join("hero", "AN_hero_Whole_nod.fbx")],
    bytes: readFileSync(join(out, "hero/AN_hero_Whole_nod.fbx")).length,
  });
  expect(snapshot(join(elsewhere, "out"))).toEqual(files);
});

test.each(["SK_hero", "AN_hero_Spin"])("%s has Unreal's axes, the rate, one root and no other bones", (name) => {
  const { settings, nodes, all } = open(name);
  expect(settings).toMatchObject({ UpAxis: 2, UpAxisSign: 1, FrontAxis: 1, FrontAxisSign: -1, UnitScaleFactor: 1 });
  expect(settings.CustomFrameRate).toBeCloseTo(29.97, 3);
  expect(nodes.map(({ name, kind, parent }) => `${name} ${kind} ${parent}`).sort()).toEqual([
    "Body Mesh undefined",
    "Sword Mesh hand",
    "arm LimbNode root",
    "hand LimbNode arm",
    "root LimbNode undefined",
  ]);
  for (const { scale } of nodes) expect(scale).toEqual([1, 1, 1]);

  const objects = all("Objects")[0].children;
  const ids = [0, ...objects.map(({ values }) => values[0])];
  const links = all("Connections", "C").flatMap(({ values }) => values.slice(1, 3));
  const posed = all("Objects", "Pose", "PoseNode", "Node").map(({ values }) => values[0]);
  expect(ids).toEqual(expect.arrayContaining([...links, ...posed]));
  const declared = all("Objects", "Pose", "NbPoseNodes").map(({ values }) => Number(values[0]));
  expect(declared.reduce((sum, count) => sum + count)).toBe(posed.length);
  const [models] = all("Definitions", "ObjectType").filter(({ values }) => values[0] === "Model");
  expect(models.children[0].values).toEqual([nodes.length]);
});

test("the mesh has its texture inside, its colours, and its morph in centimetres", () => {
  const { all, names } = open("SK_hero");
  expect(all("Objects", "Video", "Content").map(({ values }) => values[0])).toEqual([
    readFileSync(join(root, "skin.png")),
  ]);
  expect(all("Objects", "Video", "Filename")[0].values[0]).toMatch(/^skin_[\da-f]{8}\.png$/);
  const wired = all("Connections", "C").flatMap(({ values }) => values.slice(3));
  expect(wired.sort()).toEqual(["DiffuseColor", "EmissiveColor", "NormalMap"]);
  const [colors] = all("Objects", "Geometry", "LayerElementColor", "Colors");
  expect(colors.values[0]).toEqual([1, 0, 0, 1].map((value) => expect.closeTo(value, 4)));
  const [smile] = all("Objects", "Geometry").filter(({ values }) => values[2] === "Shape");
  const offsets = smile.children.find(({ id }) => id === "Vertices")?.values[0] as number[];
  expect(offsets.map((value) => Math.round(value) + 0)).toEqual(Array(24).fill([0, 0, 25]).flat());
  expect(names("AnimationStack")).toEqual([]);
});

test("a clip keys every frame, through gimbal lock and a whole turn with no jump", () => {
  const { all, names } = open("AN_hero_Spin");
  expect(names("AnimationStack")).toEqual(["Spin"]);
  expect(Number(propertiesOf(all("Objects", "AnimationStack")[0]).LocalStop) / TICKS_PER_SECOND).toBeCloseTo(
    8 / 29.97,
    5,
  );
  const curves = all("Objects", "AnimationCurve", "KeyValueFloat").map(({ values }) =>
    (values[0] as number[]).map((value) => Math.round(value * 10) / 10 + 0),
  );
  expect(new Set(curves.map(({ length }) => length))).toEqual(new Set([9]));
  for (const step of [45, 25, 12.5])
    expect(curves).toContainEqual(Array.from({ length: 9 }, (_, frame) => frame * step));
});

test("a change to one clip rewrites its file alone, and a lost file comes back with no Blender", async () => {
  const before = snapshot(out);
  copyFileSync(join(root, "edited.blend"), join(root, "characters/hero/hero.blend"));
  const edit = await run(root, ["build", "--explain"]);
  const made = edit.of("explain").filter(({ kind }) => kind.startsWith("FBX"));
  expect(made.map(({ kind, subject }) => [kind, subject])).toEqual([["FBX clip", "Spin"]]);
  const after = snapshot(out);
  const changed = Object.keys(after).filter((name) => name.endsWith(".fbx") && after[name] !== before[name]);
  expect(changed).toEqual([join("hero", "AN_hero_Spin.fbx")]);

  rmSync(join(out, "hero/AN_hero_Walk.fbx"));
  expect((await run(root)).of("finished")[0].blenderJobs).toBe(0);
  expect(snapshot(out)).toEqual(after);
});

test("files go when their names change, and when the setting goes", async () => {
  const config =
    '{ hashedNames: true, fbx: { engine: "unreal", meshName: "{character}", clipName: "{character}@{clip}" } }';
  writeFiles(root, { "pipeline.config.ts": `export default ${config};` });
  await run(root);
  const names = Object.keys(snapshot(join(out, "hero"))).filter((name) => name.endsWith(".fbx"));
  expect(names).toEqual(Array(7).fill(expect.stringMatching(/^hero(@\w+)?\.[\da-f]{16}\.fbx$/)));

  writeFiles(root, { "pipeline.config.ts": "export default {};" });
  await run(root);
  expect(Object.keys(snapshot(join(out, "hero")))).toEqual(["hero.glb", "hero.json"]);
  expect(readManifest(out).characters.hero.fbx).toBeUndefined();
});
