/**
 * One character with an exact skin, retargeted, mirrored and retimed moves, hitboxes, costumes, levels of detail and a
 * pack. It is edited at random under a watch that is sometimes killed, and compared with a clean build after each edit.
 */

import { copyFileSync, cpSync, existsSync, utimesSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Character, openLibrary } from "../../src/runtime/index.js";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, run, snapshot, writeFiles } from "../support/cli.js";
import { seeded, shuffled } from "../support/random.js";
import { near } from "../support/scenes.js";
import { useTwoBlenders } from "../support/two-blenders.js";

useTwoBlenders();

/** Set these to search further than CI has the time for. */
const { CLIPWRIGHT_TEST_SEED: SEED = "1", CLIPWRIGHT_TEST_EDITS: EDITS = "3" } = process.env;

const VERSIONS = `
  load(${JSON.stringify(join(REPO, "characters/brawler/brawler.blend"))})
  for action in list(bpy.data.actions):
      if action.name not in ("Jab", "FlinchLight"):
          bpy.data.actions.remove(action)
  save("project/characters/_moves.blend")
  for keys in (0, 1):
      for mesh in (0, 1):
          load(${JSON.stringify(join(REPO, "characters/sprout/sprout.blend"))})
          body = bpy.data.objects["SproutBody"]
          body.modifiers["Armature"].use_deform_preserve_volume = True
          body.parent.data.bones["leaf"].bbone_segments = 3
          curves(bpy.data.actions["crouch start"])[0].keyframe_points[-1].co.y += 0.02 * keys
          bpy.data.objects["Woollens"].data.vertices[0].co.z += 0.02 * mesh
          save(f"versions/{keys}{mesh}.blend")`;

const SWITCHES = ["keys", "mesh", "retime", "radius", "mirror", "costume", "lods", "pack", "skin"] as const;
type Switch = (typeof SWITCHES)[number];

const settingsOf = (on: Set<Switch>): string => `
sources: [{ file: ../_moves.blend, retarget: true }]
names: { include: [crouch start, Jab, FlinchLight] }
export: { skin: ${on.has("skin") ? "plain" : "exact"}, lods: ${on.has("lods") ? "[0.6, 0.3]" : "[0.5]"} }
packs: { late: [${on.has("pack") ? "Jab" : "FlinchLight"}] }
costumes:
  winter: { collection: Winter }
  ${on.has("costume") ? "" : "gardener: { collection: Gardener }"}
palettes: { beet: { SproutBody: SproutBeet } }
clips:
  Cross: { from: Jab, mirror: ${!on.has("mirror")} }
hurtboxes: { body: { bone: hips, radius: 0.3 } }
attacks:
  Jab:
    windows: [{ startup: 3 }, { active: 2 }, { recovery: 12 }]
    hitboxes: { fist: { bone: forearm.L, offset: [0, 0.15, 0], radius: ${on.has("radius") ? 0.2 : 0.1} } }
  Cross:
    windows: [{ startup: ${on.has("retime") ? 2 : 6}, clipFrames: 3 }, { active: 2 }, { recovery: 12 }]
    hitboxes: { fist: { bone: forearm.R, offset: [0, 0.15, 0], radius: 0.1 } }
`;

const root = temporaryFolder();
const project = join(root, "project");
const out = join(project, "out");
const on = new Set<Switch>();

function save(changed?: Switch): void {
  if (changed !== "keys" && changed !== "mesh")
    writeFiles(project, { "characters/hero/character.yaml": settingsOf(on) });
  if (changed === undefined || changed === "keys" || changed === "mesh") {
    const version = join(root, `versions/${+on.has("keys")}${+on.has("mesh")}.blend`);
    copyFileSync(version, join(project, "characters/hero/hero.blend"));
  }
}

const open = (folder: string) => openLibrary((path) => readFile(join(folder, path)));

function shownBy(hero: Character) {
  const poses = ["Jab", "Cross", "FlinchLight"].map((clip) => {
    const pose = hero.createPose();
    hero.sampleClip(clip, 5, pose);
    return pose;
  });
  return { poses, boxes: hero.hitboxesAt("Jab", 4) };
}

beforeAll(async () => {
  await inBlender(root, VERSIONS);
  cpSync(join(REPO, "characters/shuriken"), join(project, "characters/shuriken"), { recursive: true });
  save();
  expect((await run(project)).status).toBe(0);
});
afterAll(() => removeFolder(root));

test("it matches Blender, and a mirrored, retimed hitbox is the image of its original", async () => {
  const verified = await run(project, ["verify"]);
  expect([verified.status, verified.of("verified").length]).toEqual([0, 2]);
  const hero = await (await open(out)).loadFrameData("hero");
  expect(hero.data.skin?.morphs).toBeGreaterThan(0);
  const [x, y, z] = hero.hitboxesAt("Jab", 4)[0].from;
  expect([hero.hitboxesAt("Cross", 6), hero.hitboxesAt("Cross", 7)[0].from]).toEqual([[], near(-x, y, z)]);
});

test("shards merge into the same files", async () => {
  for (const shard of [1, 2]) await run(project, ["build", "--shard", `${shard}/2`, "--out", `shard-${shard}`]);
  expect((await run(project, ["merge", "shard-1", "shard-2", "--out", "merged"])).status).toBe(0);
  expect(snapshot(join(project, "merged"))).toEqual(snapshot(out));
});

test("after each edit or kill, the watch and a game that reloads have what a clean build has", async () => {
  const random = seeded(Number(SEED));
  const library = await open(out);
  const hero = await library.load("hero");
  await hero.loadPack("late");
  const startWatch = () => clipwright(project, ["watch", "--no-preview"]);
  let watch = startWatch();
  try {
    let order: Switch[] = [];
    for (let edit = 0; edit < Number(EDITS); edit++) {
      if (order.length === 0) order = shuffled(SWITCHES, random);
      const changes = order.splice(0, 3);
      for (const changed of changes) {
        if (!on.delete(changed)) on.add(changed);
        save(changed);
        await setTimeout(random() * 600);
      }
      if (edit % 2 === 1) {
        watch.kill("SIGKILL");
        await watch;
        // A dead builder's lock takes seconds to expire.
        if (existsSync(join(out, ".lock"))) utimesSync(join(out, ".lock"), 0, 0);
        watch = startWatch();
      }
      const clean = join(root, `clean-${edit}`);
      expect((await run(project, ["build", "--out", clean, "--cache-dir", `${clean}-cache`])).status).toBe(0);
      await expect
        .poll(() => snapshot(out), { timeout: 45_000, message: `${edit}: ${changes}` })
        .toEqual(snapshot(clean));
      await library.refresh();
      const fresh = await (await open(clean)).load("hero");
      await fresh.loadPack("late");
      expect(shownBy(hero)).toEqual(shownBy(fresh));
    }
  } finally {
    watch.kill();
    await watch;
  }
});
