import { cpSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { Box3, Vector3 } from "three";
import { BVHLoader } from "three/examples/jsm/loaders/BVHLoader.js";
import { FBXLoader } from "three/examples/jsm/loaders/FBXLoader.js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { placesInThree } from "../support/against-loaders.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run } from "../support/cli.js";
import { REDIS, startRedis, startWorker } from "../support/farm.js";
import { realCharacters } from "../support/machine.js";
import { loadInThree } from "../support/three-player.js";

const CHARACTERS = realCharacters();
const root = temporaryFolder();
const at = (path: string): string => join(root, path);
const play = (id: string) => loadInThree(readPublished(at("out"), id).glb);

afterAll(() => removeFolder(root));

describe.skipIf(!CHARACTERS)("public FBX and BVH files", () => {
  beforeAll(async () => {
    cpSync(join(CHARACTERS ?? "", "../motion/pab-walk/walk.fbx"), at("characters/walk.fbx"));
    cpSync(join(CHARACTERS ?? "", "../motion/cmu/01_01.bvh"), at("characters/cmu.bvh"));
    await inBlender(
      root,
      `
      rig, body = new_character()
      add_texture(body, "characters/hero.fbm/skin.png")
      slide(rig, "Walk")
      bpy.ops.export_scene.fbx(filepath=os.path.abspath("characters/hero.fbx"), path_mode="STRIP")
      image = bpy.data.images.new("new", 8, 8)
      image.filepath_raw, image.file_format = os.path.abspath("repainted.png"), "PNG"
      image.save()`,
    );
    expect((await run(root)).findings().map(({ code }) => code)).toEqual(["no-mesh", "no-mesh"]);
  });

  test("a Biped in centimetres walks as in three.js, with its hips for a bone and no camera's take", async () => {
    // The loader gives a camera the shape of the window.
    vi.stubGlobal("window", { innerWidth: 1, innerHeight: 1 });
    onTestFinished(() => void vi.unstubAllGlobals());
    const scene = new FBXLoader().parse(Uint8Array.from(readFileSync(at("characters/walk.fbx"))).buffer, "");
    const player = await play("walk");
    expect(player.gltf.animations.map(({ name, duration }) => [name, duration])).toEqual([
      ["walk", expect.closeTo(40 / 30, 5)],
    ]);
    for (const frame of [0, 13, 27, 40]) {
      player.pose("walk", frame / 30);
      const places = [...placesInThree(scene, scene.animations[0], frame / 30)].filter(([name]) => player.node(name));
      const gaps = places.map(([name, place]) =>
        place.divideScalar(100).distanceTo(new Vector3(...player.point(name))),
      );
      expect(gaps.length).toBeGreaterThanOrEqual(67);
      expect(Math.max(...gaps)).toBeLessThan(0.002);
    }
  });

  test("a capture at 120 fps plays as in three.js, at a person's size", async () => {
    const { skeleton, clip } = new BVHLoader().parse(readFileSync(at("characters/cmu.bvh"), "utf8"));
    const rest = skeleton.bones.map((bone) => bone.getWorldPosition(new Vector3()));
    const scale = 1.75 / Math.max(...new Box3().setFromPoints(rest).getSize(new Vector3()));
    const player = await play("cmu");
    expect(player.duration("cmu")).toBeCloseTo(2751 / 120, 4);
    for (const frame of [0, 1, 900, 2751]) {
      player.pose("cmu", frame / 120);
      const places = [...placesInThree(skeleton.bones[0], clip, clip.tracks[0].times[frame])];
      const gaps = places.map(([name, place]) =>
        place.multiplyScalar(scale).distanceTo(new Vector3(...player.point(name))),
      );
      expect(gaps).toHaveLength(38);
      expect(Math.max(...gaps)).toBeLessThan(0.002);
    }
  });

  test.skipIf(!REDIS)(
    "after a texture is repainted, a clean build by a queue's worker gives the same bytes",
    async () => {
      const before = readPublished(at("out"), "hero").glb;
      renameSync(at("repainted.png"), at("characters/hero.fbm/skin.png"));
      await run(root);
      expect(readPublished(at("out"), "hero").glb.equals(before)).toBe(false);

      const redis = await startRedis(root);
      const worker = await startWorker(root, redis.url);
      onTestFinished(async () => {
        await worker.stop();
        await redis.stop();
      });
      mkdirSync(at("shared"));
      const flags = ["--out", "queued", "--cache-dir", "fresh", "--queue", redis.url, "--shared-cache", at("shared")];
      expect((await run(root, ["build", "characters/hero.fbx", "characters/walk.fbx", ...flags])).status).toBe(0);
      expect(worker.events).toContainEqual(expect.objectContaining({ event: "done", file: "hero.fbx" }));
      for (const id of ["hero", "walk"]) expect(readPublished(at("queued"), id)).toEqual(readPublished(at("out"), id));
    },
  );
});
