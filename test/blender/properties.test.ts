import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Mesh, MeshStandardMaterial } from "three";
import { describe, expect, test } from "vitest";
import { Controller } from "../../src/controller/index.js";
import { openLibrary } from "../../src/runtime/index.js";
import { loadCharacter } from "../../src/three/index.js";
import { inBlender } from "../support/blender.js";
import { clipwright, run } from "../support/cli.js";
import { pointerAt, pointersOf, sizeOf } from "../support/looks.js";
import { near, sceneProject } from "../support/scenes.js";

const { root, scene, verify } = sceneProject();
const library = () => openLibrary(async (path) => readFileSync(join(root, "out", path)));

const hero = scene(
  "hero",
  `
  from nodes import *
  for name, side in (("Bomb.L", 1), ("Bomb.R", -1)):
      bomb = add_boxes(name, [(side, 0, 0)])
      parent_to_bone(bomb, rig, "hand")
      add_shape_key(bomb, "Swell", (0, 0, 0.1))
      add_action(bomb, f"Idle_{name}", {"hide_render": {1: True}, "hide_viewport": {1: True}})
  left = bpy.data.objects["Bomb.L"]
  add_action(left, "Throw_Bomb", {path: {1: True, 4: False, 9: True} for path in ("hide_render", "hide_viewport")} | {"location": {1: (0, 0, 0), 11: (0, 1, 0)}})
  add_action(left, "Idle_Bomb", {"location": {1: (0, 0, 0)}, "hide_render": {1: True}, "hide_viewport": {1: True}})
  bpy.data.actions.remove(bpy.data.actions["Idle_Bomb.L"])
  add_boxes("Fuse", [(0, 0, 0)]).parent = left
  m = Material(body); m.feed(m.emission, RED)
  key_socket(m.bsdf.inputs["Emission Strength"], "Throw_Glow", {1: 0, 6: 4, 11: 0})
  rig["glow"], rig.pose.bones["hand"]["grip"] = 0.0, [0.0, 0.0]
  slide(rig, "Idle", 0)
  add_action(rig, "Throw", {"arm:location": {1: (0, 0, 0), 11: (1, 0, 0)}, '["glow"]': {1: 0.0, 11: 50.0}, 'hand:["grip"]': {1: [0.0, 1.0], 11: [1.0, 3.0]}})
  bpy.context.scene.frame_set(1)`,
  `export: { curves: [glow, grip] }
clips:
  Other: { from: Throw, mirror: true }
  Extra: { from: Throw, additive: rest }
controller: { layers: { base: { states: { Throw: Throw } } } }
`,
);

describe("visibility", () => {
  test("an object that any clip shows is in the model, and a loader with no extension hides it too", async () => {
    const bundle = await hero.open("channel-lost");
    expect(hero.findings("channel-lost")).toMatchObject([{ clip: "Extra" }]);
    const frames = [3, 3.9, 4, 8, 9];
    expect(frames.map((frame) => sizeOf(bundle, "Throw", frame, "Bomb.L"))).toEqual(near(0, 0, 0.2, 0.2, 0));
    const node = bundle.json.nodes.findIndex(({ name }: { name: string }) => name === "Bomb.L");
    const pointer = `/nodes/${node}/extensions/KHR_node_visibility/visible`;
    expect(await Promise.all(frames.map((frame) => pointerAt(bundle, "Throw", frame, pointer)))).toEqual([
      [0],
      [0],
      [1],
      [1],
      [0],
    ]);
    expect(bundle.json.extensionsRequired).toBeUndefined();
    expect(await verify("hero")).toEqual([]);
  });

  test("what hangs from a hidden object stays shown, and still moves", async () => {
    const bundle = await hero.open("channel-lost");
    expect(bundle.bounds("Throw", 11, "Fuse")).toEqual(near(0.9, 3.9, -0.1, 1.1, 4.1, 0.1));
  });

  test("a mirrored clip shows the other side's object", async () => {
    const bundle = await hero.open("channel-lost");
    expect(["Bomb.L", "Bomb.R"].map((mesh) => sizeOf(bundle, "Other", 5, mesh))).toEqual(near(0, 0.2));
  });

  const ghost = scene(
    "ghost",
    `
    for group in body.vertex_groups: group.add(range(0, 24, 3), 0.3, "ADD")
    add_action(rig, "Walk", {"arm:location": {1: (0, 0, 0), 11: (1, 0, 0)}, "hand:rotation_quaternion": {1: (1, 0, 0, 0), 11: (1, 1, 0, 0)}})
    add_driver(body, "hide_viewport", "x > 0.45", rig)
    variable = body.driver_add("hide_render").driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = body, "hide_viewport"
    body.animation_data.drivers[1].driver.type = "SUM"
    rig["costume"] = 0
    spare = add_skin(rig, "Spare")
    driver = spare.driver_add("hide_render").driver
    target = driver.variables.new().targets[0]
    target.id, target.data_path, driver.expression = rig, '["costume"]', "var != 1"
    bpy.context.scene.frame_set(11)`,
  );
  test("a skinned mesh that a driver hides shrinks to a point, and one that nothing can show is left out", async () => {
    const bundle = await ghost.open();
    expect(bundle.meshes).toEqual(["Body"]);
    expect([5, 5.9].map((frame) => sizeOf(bundle, "Walk", frame, "Body") > 2)).toEqual([true, true]);
    for (const frame of [6, 8, 11]) expect(sizeOf(bundle, "Walk", frame, "Body")).toBeLessThan(0.001);
    expect(bundle.joints).toEqual(["root", "arm", "hand"]);
    expect(await verify("ghost")).toEqual([]);
  });
});

describe("in a game", () => {
  test("curves are read from a pose, and blend and add", async () => {
    const character = await (await library()).load("hero");
    const [pose, other] = [character.createPose(), character.createPose()];
    character.sampleClip("Throw", 6, other);
    expect(["glow", "hand.grip[0]", "hand.grip[1]"].map((name) => character.curve(other, name))).toEqual(
      near(25, 0.5, 2),
    );
    character.blend(pose, other, 0.2);
    expect(character.curve(pose, "glow")).toBeCloseTo(5);
    character.sampleClip("Extra", 11, other);
    character.add(pose, other);
    expect(character.curve(pose, "glow")).toBeCloseTo(55);
    expect(() => character.curve(pose, "glo")).toThrow('no curve "glo"');
  });

  test("each instance in three.js has its own visibility and materials, and a blend never half hides a mesh", async () => {
    const loaded = await loadCharacter(await library(), "hero");
    const { character } = loaded;
    const [first, second] = [loaded.createInstance(), loaded.createInstance()];
    const lookOf = ({ object }: typeof first) => {
      const [bomb, body] = ["BombL", "Body"].map((name) => object.getObjectByName(name) as Mesh);
      const { emissive, emissiveIntensity } = body.material as MeshStandardMaterial;
      return [bomb.visible, Math.round(bomb.scale.x * 100), Math.round(emissive.r * emissiveIntensity * 100) / 100];
    };
    first.player.play("Throw");
    first.update(5 / 60);
    expect([lookOf(first), lookOf(second)]).toEqual([
      [true, 100, 4],
      [false, 0, 0],
    ]);

    const throwing = character.createPose();
    character.sampleClip("Throw", 6, throwing);
    const blended = [0.4, 0.6].map((weight) => {
      const pose = character.createPose();
      character.blend(pose, throwing, weight);
      second.show(pose);
      return lookOf(second).slice(0, 2);
    });
    expect(blended).toEqual([
      [false, 0],
      [true, 100],
    ]);
    expect(loaded.clips.map(({ name }) => name)).toEqual(["Extra", "Idle", "Other", "Throw"]);
  });

  test("a controller plays them", async () => {
    const character = await (await library()).load("hero");
    const controller = new Controller(character);
    controller.update(5 / 60);
    const shown = character.layout.visibility.map(({ offset }) => controller.pose[offset] > 0.5);
    expect([shown, character.curve(controller.pose, "glow")]).toEqual([[true, false], expect.closeTo(25)]);
  });

  test("the last animation of each name has no pointer, which is the one that release 1.0 plays", async () => {
    const bundle = await hero.open("channel-lost");
    const last = new Map<string, { channels: { target: object }[] }>(
      bundle.json.animations.map((clip: { name: string }) => [clip.name, clip]),
    );
    expect(pointersOf(bundle, "Throw")).not.toEqual([]);
    expect([...last.values()].flatMap(({ channels }) => channels.filter(({ target }) => !("node" in target)))).toEqual(
      [],
    );
  });
});

describe("clips", () => {
  const faces = scene(
    "faces",
    `
    slide(rig, "Walk")
    for name in ("Blink", "Puff"):
        block = add_shape_key(body, name, (0, 0, 1))
        add_action(block.id_data, name, {block.path_from_id("value"): {1: 0, 5: 1}})`,
  );
  test("that key only shape keys are clips, though one was active with the rig's", async () => {
    const bundle = await faces.open();
    expect(bundle.frames).toEqual({ Blink: 5, Puff: 5, Walk: 11 });
    expect(["Puff", "Walk"].map((clip) => bundle.bounds(clip, 5)[1])).toEqual(near(1.4, 0.4));
  });

  const slow = scene(
    "slow",
    'slide(rig, "Walk", markers=[("event:step", 6)])\nbpy.context.scene.render.frame_map_new = 200',
  );
  test("last as long as Time Stretching makes them", async () => {
    const bundle = await slow.open();
    expect(bundle.data.clips.Walk).toMatchObject({ frames: 21, events: [{ frame: 11 }] });
    expect(bundle.at("Walk", 6)).toEqual(near(0.25, 2, 0));
  });

  const scaled = scene("scaled", 'slide(rig, "Walk", frames=(1, 7.4))\nslide(rig, "Jog", frames=(1, 7.001))');
  test("reach a last key that is between frames", async () => {
    const bundle = await scaled.open();
    expect([bundle.frames.Walk, bundle.frames.Jog]).toEqual([8, 7]);
    expect([bundle.at("Walk", 7)[0], bundle.at("Walk", 8)[0]]).toEqual(near(6 / 6.4, 1));
  });
});

test("diff names a changed track, and verify a bundle whose visibility and colour are out of date", async () => {
  await inBlender(
    root,
    `
    load("characters/hero/hero.blend")
    for curve in curves(bpy.data.actions["Throw_Bomb"]):
        if "hide" in curve.data_path: curve.keyframe_points[1].co.x = 2
    curves(bpy.data.actions["Throw_Glow"])[0].keyframe_points[1].co.y = 2
    save("characters/hero/hero.blend")`,
  );
  const stale = await run(root, ["verify", "characters/hero"]);
  expect(
    stale
      .findings("hero", "look-differs")
      .map(({ message, frame }) => [message, frame])
      .sort(),
  ).toEqual([
    ['Blender shows "Bomb.L" here, and the bundle does not.', 2],
    [expect.stringContaining('The colour of material "Skin"'), 6],
  ]);
  await run(root, ["build", "characters/hero", "--out", "new"]);
  const { stdout } = await clipwright(root, ["diff", "out", "new"]);
  expect(stdout).toMatch(/Throw: visibility of Bomb\.L on frame 2: 0 → 1/);
  expect(stdout).toMatch(/Throw: emissiveStrength of Skin on frame 5: 3.2 → 1.6/);
  expect(stdout).not.toMatch(/ moved /);
});
