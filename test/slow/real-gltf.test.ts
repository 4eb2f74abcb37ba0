import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { REDIS, startRedis, startWorker } from "../support/farm.js";
import { distanceBetween, Figure, NO_BLENDER } from "../support/gltf-figure.js";
import { realCharacters } from "../support/machine.js";
import { loadInThree } from "../support/three-player.js";
import { gltfErrors } from "../support/validate-gltf.js";

const REAL_CHARACTERS = realCharacters();
const FILES = {
  knight: { path: "kaykit-knight/Knight.glb", clips: 76, joints: 41 },
  mannequin: { path: "../motion/universal-library/human-base-animations.glb", clips: 44, joints: 53 },
  melee: { path: "../motion/kaykit-melee/Med_CombatMelee.glb", clips: 22, joints: 23 },
};
const TOLERANCE = 0.0005;
const root = temporaryFolder();
afterAll(() => removeFolder(root));

describe.skipIf(!REAL_CHARACTERS)("other people's glTF files, with no Blender and no settings", () => {
  const bytesOf = (path: string): Buffer => readFileSync(join(REAL_CHARACTERS ?? "", path));

  beforeAll(async () => {
    for (const [id, { path }] of Object.entries(FILES)) writeFiles(root, { [`characters/${id}.glb`]: bytesOf(path) });
    expect((await run(root, ["build"], NO_BLENDER)).status).toBe(0);
  });

  test.each(Object.entries(FILES))("%s plays in three.js as its source does", async (id, { path, clips, joints }) => {
    const { glb, data } = readPublished(join(root, "out"), id);
    expect(await gltfErrors(glb)).toEqual([]);
    expect([Object.keys(data.clips).length, data.joints.filter((joint) => joint.scaleOf === undefined).length]).toEqual(
      [clips, joints],
    );
    const players = [await loadInThree(bytesOf(path)), await loadInThree(glb)] as const;
    const names: string[] = players[0].json.nodes.map(({ name }: { name: string }) => name);
    const compared = data.joints.map(({ name }) => name).filter((name) => names.includes(name));
    for (const [index, { name, duration, tracks }] of players[0].gltf.animations.entries()) {
      const start = Math.min(...tracks.map(({ times }) => times[0]));
      // A loop's last frame may have been closed.
      for (let frame = 0; frame < Math.max(1, (duration - start) * data.fps - 1.5); frame++) {
        players[0].pose(name, start + frame / data.fps + 1e-6);
        players[1].pose(name, frame / data.fps + 1e-6);
        const apart = compared.map((joint) => {
          const [theirs, ours] = players.map(({ point }) => new Vector3(...point(joint)));
          return theirs.distanceTo(ours);
        });
        expect(Math.max(...apart), `${name} ${frame}`).toBeLessThan(TOLERANCE);
      }
      if (index === 0) expect(distanceBetween(...players)).toBeLessThan(TOLERANCE);
    }
  });
});

describe("a farm with no Blender", () => {
  const cwd = join(root, "farm");
  const build = (name: string, ...flags: string[]) =>
    run(cwd, ["build", "--out", name, "--cache-dir", `${name}-cache`, ...flags], NO_BLENDER);

  beforeAll(async () => {
    const glb = await new Figure().glb();
    writeFiles(cwd, { "characters/one.glb": glb, "characters/two.glb": glb });
    expect((await build("alone")).status).toBe(0);
  });

  test("shards merge into the same bytes", async () => {
    for (const shard of [1, 2]) expect((await build(`s${shard}`, "--shard", `${shard}/2`)).status).toBe(0);
    expect((await run(cwd, ["merge", "s1", "s2", "--out", "merged"], NO_BLENDER)).status).toBe(0);
    expect(snapshot(join(cwd, "merged"))).toEqual(snapshot(join(cwd, "alone")));
  });

  test.skipIf(!REDIS)("a worker does the work on clips, and gives the same bytes", async () => {
    const redis = await startRedis(root);
    onTestFinished(redis.stop);
    writeFiles(root, { "worker.config.ts": 'export default { characters: "farm/characters" };' });
    const worker = await startWorker(root, redis.url, ["--config", join(root, "worker.config.ts")], NO_BLENDER);
    onTestFinished(async () => void (await worker.stop()));
    mkdirSync(join(cwd, "shared"));
    expect((await build("queued", "--queue", redis.url, "--shared-cache", "shared")).status).toBe(0);
    expect(worker.events).toContainEqual(expect.objectContaining({ event: "done", work: "reduction" }));
    expect(snapshot(join(cwd, "queued"))).toEqual(snapshot(join(cwd, "alone")));
  });
});
