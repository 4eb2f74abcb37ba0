import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readPublished, run, writeFiles } from "../support/cli.js";
import { GODOT, runGodot } from "../support/godot.js";
import { distancesFromThree, type GodotPose, type Probe } from "../support/godot-poses.js";
import { askGodot, complaintsIn } from "../support/godot-project.js";

/** It has a bendy bone, a card that flashes, and a rigid and a skinned mesh that Flash shows. */
const LAMP = `
  from nodes import *
  rig, body = new_character()
  body.modifiers[0].use_deform_preserve_volume = True
  for vertex in body.data.vertices:
      body.vertex_groups["arm"].add([vertex.index], 0.5, "ADD")
  rig.data.bones["arm"].bbone_segments = 4
  card = add_card(rig)
  m = Material(card, is_blended=True)
  m.feed("Base Color", m.picture())
  m.feed(m.emission, RED)
  Material(body, "Plain")
  spark, cape = add_boxes("Spark", [(0, 0, 0)]), add_skin(rig, "Cape")
  parent_to_bone(spark, rig, "hand")
  add_action(rig, "Flash", {"hand:rotation_quaternion": {1: (1, 0, 0, 0), 11: (0.6, 0.8, 0, 0)}, "arm:rotation_quaternion": {1: (1, 0, 0, 0), 11: (0.6, 0, 0.8, 0)}})
  add_action(m.tree, "Flash_Glow", {m.bsdf.inputs[name].path_from_id("default_value"): keys for name, keys in (
      ("Emission Strength", {1: 0, 6: 2, 11: 0}), ("Alpha", {1: 1, 6: 0.5, 11: 1}), ("Roughness", {1: 0.5, 6: 1, 11: 0.5}))})
  for item in (spark, cape):
      add_action(item, "Flash_" + item.name, {"hide_render": {1: 1, 4: 0, 9: 1}}, "CONSTANT")
  add_action(rig, "Taunt", {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 11: (0.6, 0, 0, 0.8)}})
  add_action(rig, "Curve", {"root:location": {1: (0, 0, 0), 11: (0.5, 0, 2)}, "root:rotation_quaternion": {1: (1, 0, 0, 0), 11: (0.8, 0, 0.6, 0)}})
  save("characters/lamp/lamp.blend")`;
const lampSettings = (startup: number, maxTextureSize = 8): string => `
spec: none
export: { skin: exact, maxTextureSize: ${maxTextureSize} }
sockets: { grip: hand }
packs: { later: [Taunt] }
palettes: { green: { Skin: "#00ff00" } }
clips:
  Curve: { loop: true, rootMotion: extract }
  Flash: { events: [{ name: sound, frame: 3, argument: zap }, { name: shake, frame: 3 }] }
attacks:
  Flash: { windows: [{ startup: ${startup} }, { active: 2 }, { recovery: ${9 - startup} }] }`;

const root = temporaryFolder();
const game = join(root, "game");
const out = join(game, "out");
afterAll(() => removeFolder(root));

async function build(...args: string[]): Promise<void> {
  const result = await run(root, ["build", ...args]);
  expect(result.findings().filter(({ severity }) => severity === "error")).toEqual([]);
}
const importAll = async (): Promise<string[]> => complaintsIn((await runGodot(game, ["--import"])).stderr);
const importerOf = (path: string) => /importer="(.*)"/.exec(readFileSync(join(game, `${path}.import`), "utf8"))?.[1];

describe.skipIf(!GODOT)("characters that Godot imports", () => {
  beforeAll(async () => {
    cpSync(join(REPO, "test/godot"), game, { recursive: true });
    cpSync(join(REPO, "examples/godot"), game, {
      recursive: true,
      filter: (path) => !/[\\/](out|addons|\.godot)$/.test(path),
    });
    writeFiles(root, { "characters/lamp/character.yaml": lampSettings(3) });
    await inBlender(root, LAMP);
    const samples = ["brawler", "shuriken", "sprout"].map((id) => join(REPO, "characters", id));
    await build("characters/lamp", ...samples, "--spec", "platform-fighter", "--out", out);
    cpSync(join(out, "shuriken/shuriken.glb"), join(game, "tree.glb"));
    expect((await clipwright(root, ["addon", "--godot", game])).exitCode).toBe(0);
    expect(await importAll()).toEqual([]);
  });

  async function expectAlike(script: string, id: string, probes: Probe[]): Promise<void> {
    const { answer, complaints } = await askGodot<GodotPose[]>(game, script, { id, probes });
    expect(complaints).toEqual([]);
    const distances = await distancesFromThree(out, id, probes, answer);
    const worst = Math.max(...distances);
    expect(worst, JSON.stringify(probes[distances.indexOf(worst)])).toBeLessThan(1);
    expect(Math.max(...(await distancesFromThree(out, id, probes, answer.toReversed())))).toBeGreaterThan(50);
  }

  test.each(["brawler", "shuriken", "sprout", "lamp"])(
    "%s's AnimationPlayer is within 1 mm of three.js",
    async (id) => {
      const { clips } = readPublished(out, id).data;
      const plain = Object.keys(clips).filter((name) => !clips[name].additive);
      const probes = plain.flatMap((state, index) =>
        [0.3, 0.75].map((share) => ({ state, after: share * (clips[state].frames - 1), own: true, skin: index < 4 })),
      );
      await expectAlike("scene_poses.gd", id, probes);
    },
  );

  const FLASHES: Probe[] = [0, 2, 3, 5.5, 7, 8].flatMap((after) => [
    { state: "Flash", after, palette: after > 3 ? "green" : "default" },
    { state: "Taunt", after, layers: [{ clip: "Flash", weight: after > 5 ? 0.7 : 0.3 }] },
  ]);
  const OUTFITS: Probe[] = ["default", "gardener", "winter"].flatMap((costume) =>
    ["default", "beet"].map((palette) => ({ state: "Walk", after: 5, costume, palette })),
  );
  test.each([
    ["an imported scene", "scene_poses.gd"],
    ["a model that loads itself", "poses.gd"],
  ])("%s shows an exact skin, visibility, materials, packs and costumes as three.js does", async (_, script) => {
    expect(readPublished(out, "lamp").data.skin?.morphs).toBeGreaterThan(0);
    await expectAlike(script, "lamp", FLASHES);
    await expectAlike(script, "sprout", OUTFITS);
  });

  test("a scene has loops, markers, events, sockets and compressed textures, and materials of its own", async () => {
    const { answer, complaints } = await askGodot(game, "scene_parts.gd", {});
    expect(complaints).toEqual([]);
    expect(answer).toEqual({
      clips: ["Curve", "Flash", "RESET", "Taunt"],
      loops: ["Curve"],
      markers: { startup: 1, active: 4, recovery: 6 },
      // The player announces events itself, so only the AnimationPlayer's come here.
      heard: [
        ["sound", "zap"],
        ["shake", ""],
      ],
      socket: ["BoneAttachment3D", "grip"],
      texture: "s3tc",
      glow: [expect.closeTo(1), 0],
      sharesCharacter: true,
    });
  });

  test.each([
    [0.9, ["Jab", "ForwardTilt", "Idle"], 3 + 9],
    [2, ["Jab", "Idle"], 0],
  ])("in the example, a jab at %s m cancels into a tilt only if it hits", async (distance, played, damage) => {
    const result = await askGodot(game, "sparring.gd", { distance, keys: { 5: "J", 16: "K" } });
    expect(result).toEqual({ answer: { played, damage }, complaints: [] });
  });

  test("an exported game has the scenes, their textures and the packs", async () => {
    const elsewhere = join(root, "elsewhere");
    const pack = join(elsewhere, "game.pck");
    mkdirSync(elsewhere);
    writeFiles(game, {
      "exported.gd": `extends SceneTree
func _initialize() -> void:
	var lamp: Node = load("res://out/lamp/lamp.glb").instantiate()
	prints(lamp.find_child("Card").get_active_material(0).albedo_texture.get_width(), ClipwrightLibrary.open().load_character("lamp").load_pack("later"))
	lamp.free()
	quit()
`,
    });
    expect(complaintsIn((await runGodot(game, ["--export-pack", "Game", pack])).stderr)).toEqual([]);
    const { stdout, stderr } = await runGodot(elsewhere, [
      "--main-pack",
      pack,
      "--no-header",
      "--script",
      "res://exported.gd",
    ]);
    expect([stdout, complaintsIn(stderr)]).toEqual(["8 true", []]);
  });

  test("an open editor imports a rebuild after a damaged one, and keeps the user's changes and no others", async () => {
    writeFiles(game, {
      "next/.gdignore": "",
      "mine.tscn": `[gd_scene format=3]
[ext_resource type="PackedScene" path="res://out/lamp/lamp.glb" id="1"]
[node name="Mine" instance=ExtResource("1")]
[node name="Torch" type="Node3D" parent="Skeleton3D/grip"]`,
      "level.tscn": `[gd_scene format=3]
[ext_resource type="Script" path="res://inheriting.gd" id="1"]
[ext_resource type="PackedScene" path="res://mine.tscn" id="2"]
[node name="Level" type="Node3D"]
script = ExtResource("1")
[node name="Lamp" parent="." instance=ExtResource("2")]
worn_palette = "green"
[editable path="Lamp"]`,
    });
    cpSync(out, join(game, "next"), { recursive: true, filter: (path) => !/\.(import|png)$/.test(path) });
    writeFiles(root, { "characters/lamp/character.yaml": lampSettings(6, 4) });
    cpSync(join(root, "characters/lamp/lamp.blend"), join(root, "newcomer.blend"));
    await build("characters/lamp", "newcomer.blend", "--spec", "platform-fighter", "--out", join(game, "next"));
    const { stdout, stderr } = await runGodot(game, ["--editor", "res://level.tscn", "--", "--report"]);
    expect(JSON.parse(/REPORT (.*)/.exec(stdout)?.[1] ?? "null"), stderr).toEqual({
      newcomer: true,
      active: "startup",
      texture: 4,
      kept: [true, "green", "00ff00ff"],
    });
    expect(complaintsIn(stderr).filter((line) => !/leak|still in use/i.test(line))).toEqual([
      expect.stringContaining("is not the file that the manifest lists"),
      expect.stringContaining("stays as it was last imported"),
    ]);
    const saved = readFileSync(join(game, "level.tscn"), "utf8");
    expect(saved).toContain("uid://");
    expect(saved).not.toMatch(/surface_material_override|bones\/|visible|bone_idx|transform/);
  });

  test("a closed editor imports new frame data when it starts, and leaves other files to Godot", async () => {
    writeFiles(root, { "characters/lamp/character.yaml": lampSettings(2) });
    await build("characters/lamp", "--spec", "platform-fighter", "--out", out);
    const own =
      '[remap]\nimporter="scene"\n[params]\n_subresources={"nodes": {"PATH:AnimationPlayer": {"optimizer/enabled": false}}}';
    writeFiles(out, { "shuriken/shuriken.glb.import": own, "sprout/sprout.glb.import": '[remap]\nimporter="scene"' });
    rmSync(join(game, "mine.tscn"), { force: true });
    rmSync(join(game, "level.tscn"), { force: true });
    await importAll();
    const { answer } = await askGodot<{ markers: object }>(game, "scene_parts.gd", {});
    expect(answer.markers).toEqual({ startup: 1, active: 3, recovery: 5 });
    expect(["tree.glb", "out/shuriken/shuriken.glb", "out/sprout/sprout.glb"].map(importerOf)).toEqual([
      "scene",
      "scene",
      "clipwright.character",
    ]);
    expect(existsSync(join(out, "lamp/lamp.picture.png"))).toBe(true);
  });
});
