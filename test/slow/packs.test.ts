import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { AnimationMixer, type Mesh, Vector3 } from "three";
import { describe, expect, onTestFinished, test } from "vitest";
import { diffOutputs } from "../../src/commands/diff/diff-outputs.js";
import { type LibraryOptions, openLibrary } from "../../src/runtime/index.js";
import { loadCharacter } from "../../src/three/index.js";
import { withoutTextures } from "../support/against-mixer.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, seenInChromium } from "../support/browser.js";
import { readManifest, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { REDIS, startRedis, startWorker } from "../support/farm.js";
import { Figure, NO_BLENDER, turn } from "../support/gltf-figure.js";
import { loadInThree } from "../support/three-player.js";
import { gltfErrors } from "../support/validate-gltf.js";

/** Wave moves bones and a morph, and Bow moves only bones. */
function figure({ degrees = 60, isOtherBody = false } = {}): Promise<Uint8Array> {
  const made = new Figure();
  const animation = made.document.createAnimation("Bow");
  made.key(
    made.head,
    "rotation",
    [0, 0.3, 1],
    [0, degrees, 10].flatMap((angle) => turn([1, 0, 0], angle)),
    { animation, interpolation: "LINEAR" },
  );
  made.key(
    made.spine,
    "rotation",
    [0, 0.5, 1],
    [90, 100, 95].flatMap((angle) => turn([0, 1, 0], angle)),
    { animation },
  );
  if (isOtherBody) {
    made.hat.dispose();
    made.body.getMesh()?.listPrimitives()[0].getAttribute("POSITION")?.setElement(2, [0.1, 1.75, 0]);
  }
  return made.glb();
}

async function project(packs: string) {
  const root = temporaryFolder();
  onTestFinished(() => removeFolder(root));
  const settle = (yaml: string) => writeFiles(root, { "characters/hero/character.yaml": `packs: ${yaml}` });
  writeFiles(root, { "characters/hero/hero.glb": await figure() });
  settle(packs);
  const fetched: string[] = [];
  const read = (path: string) => {
    fetched.push(path);
    return readFileSync(join(root, "out", path));
  };
  return {
    root,
    settle,
    fetched,
    out: join(root, "out"),
    clipwright: (...args: string[]) => run(root, args, NO_BLENDER),
    open: (options?: LibraryOptions) => openLibrary(read, { meshoptDecoder: MeshoptDecoder, ...options }),
  };
}

const pointsOf = (mesh: Mesh) =>
  [0, 1, 2].map((at) => mesh.getVertexPosition(at, new Vector3()).applyMatrix4(mesh.matrixWorld));

describe.each([
  ["standard", "{ late: [Wave] }", ["Bow"]],
  ["compact", "{ late: [Wave], rest: ['*'] }", ["clipwright:rest"]],
])("in the %s profile, with packs %s", (profile, packs, inBundle) => {
  test("a clip has frame data at once, and plays as its source once its pack is loaded", async () => {
    const { out, clipwright, open, fetched } = await project(packs);
    expect((await clipwright("build", "--profile", profile)).findings()).toEqual([]);
    const [{ formatVersion, characters }, { data, glb }] = [readManifest(out), readPublished(out, "hero")];
    expect([formatVersion, data.formatVersion]).toEqual([2, 2]);
    expect((await loadInThree(glb)).gltf.animations.map(({ name }) => name)).toEqual(inBundle);
    for (const { path } of [characters.hero.bundle, ...Object.values(characters.hero.packs ?? {})])
      expect(await gltfErrors(readFileSync(join(out, path)))).toEqual([]);

    const hero = await loadCharacter(await open(), "hero", { configureLoader: withoutTextures });
    const { character } = hero;
    expect(fetched.filter((path) => path.startsWith("packs"))).toEqual([]);
    expect([character.data.clips.Wave.frames, character.hasPoses("Wave")]).toEqual([31, false]);
    expect(() => character.sampleClip("Wave", 1, character.createPose())).toThrow('loadPack("late")');
    await expect(character.loadPack("lait")).rejects.toThrow('no pack "lait"');
    await character.loadPack("late");
    expect(character.hasPoses("Wave")).toBe(true);

    const source = await loadInThree(await figure());
    source.pose("Wave", 0.4);
    const instance = hero.createInstance({ defaultState: "Wave" });
    instance.update(0.4);
    const model = hero.createModel();
    const mixer = new AnimationMixer(model);
    mixer.clipAction(hero.clips.filter(({ name }) => name === "Wave")[0]).play();
    mixer.update(0.4);
    for (const shown of [instance.object, model]) {
      shown.updateMatrixWorld(true);
      const points = pointsOf(shown.getObjectByName("Body") as Mesh);
      for (const truth of source.vertices("Body"))
        expect(Math.min(...points.map((point) => point.distanceTo(truth)))).toBeLessThan(0.0005);
    }
    expect((await clipwright("verify")).of("verified")[0].clips.map(({ clip }) => clip)).toEqual(["Bow", "Wave"]);
  });
});

test("two bodies on one skeleton share a file, which stays until the last of them is gone", async () => {
  const { root, out, settle, clipwright, open, fetched } = await project("{}");
  writeFiles(root, {
    "characters/rival.glb": await figure({ isOtherBody: true }),
    "pipeline.config.ts": 'export default { packs: { bows: ["Bow", "Curtsy"] } };',
  });
  expect((await clipwright("build")).findings()).toEqual([]);
  expect(readdirSync(join(out, "packs"))).toHaveLength(1);
  const library = await open({ allPacks: true });
  await Promise.all(["hero", "rival"].map((id) => library.load(id)));
  expect(fetched.filter((path) => path.startsWith("packs"))).toHaveLength(1);

  const [shared] = readdirSync(join(out, "packs"));
  settle("{ bows: [Curtsy] }");
  expect((await clipwright("build")).findings()).toMatchObject([{ code: "unknown-clip", line: 1 }]);
  expect(readdirSync(join(out, "packs"))).toEqual([shared]);
  rmSync(join(root, "characters/rival.glb"));
  await clipwright("build");
  expect([existsSync(join(out, "packs", shared)), readManifest(out).formatVersion]).toEqual([false, 1]);
});

test("hot reload and diff follow a packed clip, and a lost pack is written again", async () => {
  const { root, out, settle, clipwright, open } = await project("{ bows: [Bow] }");
  await Promise.all([clipwright("build"), clipwright("build", "--out", "before")]);
  const [library, late] = [await open(), await (await open()).load("hero")];
  const hero = await library.load("hero");
  await hero.loadPack("bows");
  const nodOf = (character: typeof hero): number => {
    const pose = character.createPose();
    character.sampleClip("Bow", 10, pose);
    const head = character.layout.nodes.findIndex(({ name }) => name === "head");
    return Math.round((2 * Math.asin(pose[head * 10 + 3]) * 180) / Math.PI);
  };
  expect(nodOf(hero)).toBe(60);

  writeFiles(root, { "characters/hero/hero.glb": await figure({ degrees: 30 }) });
  settle("{ bows: [Bow], waves: [Wave] }");
  await clipwright("build");
  expect(await library.refresh()).toEqual(["hero"]);
  expect([nodOf(hero), hero.hasPoses("Wave")]).toEqual([30, true]);
  // This game has not heard of the rebuild, and the pack that it knows of is gone.
  await late.loadPack("bows");
  expect(nodOf(late)).toBe(30);
  expect(await diffOutputs(join(root, "before"), out)).toMatchObject([{ clipsMoved: [{ clip: "Bow", frame: 10 }] }]);

  const whole = snapshot(out);
  rmSync(join(out, "packs"), { recursive: true });
  await clipwright("build");
  expect(snapshot(out)).toEqual(whole);
});

test.skipIf(!REDIS)("shards and a queue give the same files", async () => {
  const { root, out, clipwright } = await project("{ bows: [Bow], waves: [Wave] }");
  writeFiles(root, {
    "characters/rival/rival.glb": await figure({ isOtherBody: true }),
    "characters/rival/character.yaml": "packs: { bows: [Bow] }",
  });
  await clipwright("build");
  for (const share of [1, 2]) await clipwright("build", "--shard", `${share}/2`, "--out", `s${share}`);
  expect((await clipwright("merge", "s1", "s2", "--out", "merged")).status).toBe(0);
  expect(snapshot(join(root, "merged"))).toEqual(snapshot(out));

  const redis = await startRedis(root);
  onTestFinished(redis.stop);
  writeFiles(root, { "worker.config.ts": "export default {};" });
  const worker = await startWorker(root, redis.url, ["--config", join(root, "worker.config.ts")], NO_BLENDER);
  onTestFinished(async () => void (await worker.stop()));
  mkdirSync(join(root, "shared"));
  rmSync(join(root, ".clipwright"), { recursive: true });
  await clipwright("build", "--out", "queued", "--queue", redis.url, "--shared-cache", "shared");
  expect(snapshot(join(root, "queued"))).toEqual(snapshot(out));
});

test.skipIf(!CHROMIUM)("a page fetches a pack only when it asks, and then plays it", async () => {
  const { root, clipwright } = await project("{ bows: [Bow] }");
  await clipwright("build");
  const seen = await seenInChromium(
    root,
    `import { openLibrary } from "clipwright/runtime";
    import { loadCharacter } from "clipwright/three";
    const hero = await loadCharacter(await openLibrary("/out/manifest.json"), "hero");
    const instance = hero.createInstance({ defaultState: "Wave" });
    const fetches = () => performance.getEntriesByType("resource").filter(({ name }) => name.includes("/packs/")).length;
    const before = fetches();
    await hero.character.loadPack("bows");
    instance.player.play("Bow");
    instance.update(0.3);
    const { quaternion } = instance.object.getObjectByName("head");
    window.seen = [before, fetches(), Math.round(Math.asin(quaternion.x) * 360 / Math.PI)];`,
  );
  expect(seen).toEqual([0, 1, 60]);
});

test("a report compares a clip that is in a pack", async () => {
  const { root, clipwright } = await project("{ late: [Bow] }");
  await clipwright("build");
  writeFiles(root, { "characters/hero/hero.glb": await figure({ degrees: 20 }) });
  await clipwright("build", "--report", "report");
  expect(JSON.parse(readFileSync(join(root, "report/report.json"), "utf8"))).toMatchObject({
    notCompared: [],
    changes: [{ clipsMoved: [{ clip: "Bow" }] }],
  });
});
