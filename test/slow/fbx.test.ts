import { copyFileSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { distanceFromBundle, importInGodot } from "../support/against-godot-fbx.js";
import { REPO, removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { REDIS, startRedis, startWorker } from "../support/farm.js";
import { LONG_BONE, writeFbxCharacter, writeOddFbxCharacters } from "../support/fbx-character.js";
import { GODOT } from "../support/godot.js";
import { readFbx } from "../support/read-fbx.js";
import { loadInThree } from "../support/three-player.js";

const root = temporaryFolder();
const DECLARED = {
  unreal: { UpAxis: 2, UpAxisSign: 1, FrontAxis: 1, FrontAxisSign: -1, CoordAxis: 0, UnitScaleFactor: 1 },
  unity: { UpAxis: 1, UpAxisSign: 1, FrontAxis: 2, FrontAxisSign: 1, CoordAxis: 0, UnitScaleFactor: 100 },
};
type Engine = keyof typeof DECLARED;

beforeAll(async () => {
  await writeFbxCharacter(root);
  writeFiles(root, {
    "unreal.config.ts": 'export default { fbx: "unreal" };',
    "unity.config.ts": 'export default { fbx: "unity" };',
  });
});
afterAll(() => removeFolder(root));

describe.skipIf(!GODOT)("FBX files, read back by Godot's importer", () => {
  beforeAll(() => writeOddFbxCharacters(root));
  beforeAll(() => runScript(join(REPO, "bench/blender/make_rigify.py"), [join(root, "human.blend"), "4", "plain"]));

  async function expectAsBundle(engine: Engine, id: string, flags: string[], plays?: Record<string, string>) {
    const out = join(root, `${engine}-${id}`);
    const built = await run(root, ["build", "--config", `${engine}.config.ts`, "--out", out, ...flags]);
    expect(built.status, JSON.stringify(built.findings())).toBe(0);
    const { data } = readPublished(out, id);
    const { settings, nodes } = readFbx(join(out, id, `SK_${id}.fbx`));
    expect(settings).toMatchObject({ ...DECLARED[engine], CustomFrameRate: expect.closeTo(data.fps, 4) });
    const nameOf = (node?: number) => data.joints.find((joint) => joint.node === node)?.name;
    const joints = nodes.filter(({ kind }) => kind === "LimbNode");
    expect(Object.fromEntries(joints.map(({ name, parent, scale }) => [name, [parent, scale]]))).toEqual(
      Object.fromEntries(data.joints.map(({ name, parent }) => [name, [nameOf(parent), [1, 1, 1]]])),
    );

    const imported = await importInGodot(out, id);
    expect([...imported.clips.keys()].sort()).toEqual(Object.keys(data.clips).sort());
    const distance = await distanceFromBundle(out, id, imported, plays);
    expect(distance.jointsMm).toBeLessThan(1);
    expect(distance.skinMm).toBeLessThan(1);
    return { ...imported, ...distance, data, nodes, out };
  }

  describe.each(["unreal", "unity"] as const)("for %s", (engine) => {
    test("a morph, a texture, a held object, root motion and an additive clip, at 29.97 fps", async () => {
      const { mesh, frames } = await expectAsBundle(engine, "hero", [], { Nod: "Whole nod" });
      expect(frames).toBe(9 + 4 + 4 + 2 + 5 + 9);
      const [body] = mesh.meshes.filter(({ name }) => name === "Body");
      expect(body.surfaces).toMatchObject([{ material: "Skin", textureWidth: 4 }]);
    });

    test("two top bones, a long name, a socket, and a thrown ball with its normals, UVs and materials", async () => {
      const { mesh, clips, nodes, out } = await expectAsBundle(engine, "odd", ["odd"]);
      expect(nodes).toContainEqual(expect.objectContaining({ name: "Tip", kind: "Null", parent: "hand" }));
      expect(mesh.bones).toContain(`${LONG_BONE}_scale`);
      const heldAt = (frame: number) => clips.get("Throw")?.frames[frame].meshes.Ball.world[12] ?? 0;
      // The arm goes a metre, and the ball a metre more.
      expect(heldAt(10) - heldAt(0)).toBeCloseTo(2, 3);

      const [{ surfaces }] = mesh.meshes.filter(({ name }) => name === "Ball");
      const three = await loadInThree(readPublished(out, "odd").glb);
      expect(surfaces.map(({ material }) => material)).toEqual(["Skin", "Plain"]);
      for (const [index, { geometry }] of three.meshesOf("Ball").entries()) {
        const { positions, normals, uvs } = surfaces[index];
        const rows = positions.map((position, row) => [...position, ...normals[row], ...uvs[row]]);
        const { position, normal, uv } = geometry.attributes;
        for (let row = 0; row < position.count; row++) {
          const wanted = [position, normal, uv].flatMap((values) =>
            Array.from({ length: values.itemSize }, (_, k) => expect.closeTo(values.getComponent(row, k), 2)),
          );
          expect(rows).toContainEqual(wanted);
        }
      }
    });

    test("a Rigify human with stretching limbs", async () => {
      const profile = engine === "unity" ? "compact" : "standard";
      const { data, frames } = await expectAsBundle(engine, "human", ["human.blend", "--profile", profile]);
      expect(frames).toBe(11 + 14 + 20 + 24);
      expect(data.joints.some(({ scaleOf }) => scaleOf !== undefined)).toBe(true);
    });

    test.each(["brawler", "sprout"])("the sample %s", async (id) => {
      const { frames } = await expectAsBundle(engine, id, [join(REPO, "characters", id), "--spec", "platform-fighter"]);
      expect(frames).toBeGreaterThan(100);
    });
  });

  test("a skeleton with no mesh", async () => {
    expect((await expectAsBundle("unity", "bare", ["bare.blend"])).frames).toBe(11);
  });

  test("meshes that are named as bones are get names of their own", async () => {
    await run(root, ["build", "namesakes.blend", "--config", "unreal.config.ts"]);
    const { mesh, clips } = await importInGodot(join(root, "out"), "namesakes");
    for (const { bones, meshes } of [mesh, ...clips.values()])
      expect([bones, meshes.map(({ name }) => name).sort()]).toEqual([
        ["root", "arm", "hand"],
        ["arm_", "hand_"],
      ]);
  });
});

describe("FBX files on a farm", () => {
  const project = join(root, "farm");
  const afresh = (name: string) => ["build", "--out", name, "--cache-dir", `${name}-cache`];
  const filesIn = (name: string) => snapshot(join(project, name));

  beforeAll(async () => {
    cpSync(join(root, "characters"), join(project, "characters"), { recursive: true });
    copyFileSync(join(root, "edited.blend"), join(project, "characters/twin.blend"));
    writeFiles(project, { "pipeline.config.ts": 'export default { fbx: "unity", hashedNames: true };' });
    mkdirSync(join(project, "shared"));
    await run(project, [...afresh("alone"), "--shared-cache", "shared"]);
    expect(Object.keys(filesIn("alone")).filter((name) => name.endsWith(".fbx"))).toHaveLength(14);
  });

  test.skipIf(!REDIS)("are the same bytes through the queue", async () => {
    const redis = await startRedis(root);
    onTestFinished(redis.stop);
    const worker = await startWorker(root, redis.url);
    onTestFinished(async () => void (await worker.stop()));
    mkdirSync(join(project, "passed"));
    await run(project, [...afresh("queued"), "--queue", redis.url, "--shared-cache", "passed"]);
    expect(filesIn("queued")).toEqual(filesIn("alone"));
    const pieces = worker.events.flatMap((event) =>
      event.event === "done" && event.work === "fbx" ? [event.pieces] : [],
    );
    expect(pieces.length).toBeGreaterThan(0);
  });

  test("come from the shared cache into shards, which merge, unless one has lost a file", async () => {
    for (const index of [1, 2]) {
      const shard = await run(project, [
        ...afresh(`shard${index}`),
        "--shard",
        `${index}/2`,
        "--shared-cache",
        "shared",
      ]);
      expect(shard.of("finished")).toMatchObject([{ status: 0, blenderJobs: 0 }]);
    }
    const merge = () => run(project, ["merge", "shard1", "shard2", "--out", "merged"]);
    await merge();
    expect(filesIn("merged")).toEqual(filesIn("alone"));

    const lost = readManifest(join(project, "merged")).characters.hero.fbx?.clips.Spin.path ?? "";
    for (const shard of ["shard1", "shard2"]) rmSync(join(project, shard, lost), { force: true });
    expect((await merge()).findings()).toMatchObject([{ code: "bad-shards", message: expect.stringContaining(lost) }]);
  });

  test("stay out of an exported preview", async () => {
    expect((await clipwright(project, ["preview", "--out", "alone", "--export", "site"])).exitCode).toBe(0);
    expect(readdirSync(join(project, "site/out/hero"))).toHaveLength(2);
    expect(readManifest(join(project, "site/out")).characters.hero.fbx).toBeUndefined();
  });

  test("stay when a build fails, and go with their clip or their character", async () => {
    const own = join(root, "leaving");
    cpSync(project, own, { recursive: true });
    const out = join(own, "alone");
    const before = snapshot(join(out, "hero"));
    writeFiles(own, { "characters/hero/hero.blend": "broken" });
    expect((await run(own, afresh("alone"))).status).toBe(1);
    expect(snapshot(join(out, "hero"))).toEqual(before);

    copyFileSync(join(root, "fewer.blend"), join(own, "characters/hero/hero.blend"));
    rmSync(join(own, "characters/twin.blend"));
    await run(own, afresh("alone"));
    const fbxNames = (names: string[]) => names.filter((name) => name.endsWith(".fbx")).sort();
    expect(fbxNames(readdirSync(join(out, "hero")))).toEqual(
      fbxNames(Object.keys(before)).filter((name) => !name.includes("Spin")),
    );
    expect(existsSync(join(out, "twin"))).toBe(false);
  });
});
