import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inBlender } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";
import { near, openBundle, sceneProject } from "../support/scenes.js";

const { root, scene, version } = sceneProject();

describe("which actions are clips", () => {
  const crowd = scene(
    "crowd",
    `
    slide(rig, "Loose")
    add_track(rig, "[Action Stash]", slide(rig, "Stashed", 2))
    slide(rig, "Active", 3)
    door = add_rig("Door", [("hinge", None, (5, 0, 0), (5, 0, 1))])
    slide(door, "Open", path="hinge:location")
    slide(add_object("Camera", bpy.data.cameras.new("Camera")), "Pan", path="location")
    bpy.data.actions.new("Blank").use_fake_user = True`,
  );
  test("all that move the character, and each other one gets a reason", async () => {
    const { frames, at } = await crowd.open();
    expect(frames).toEqual({ Active: 11, Loose: 11, Stashed: 11 });
    expect(["Loose", "Stashed", "Active"].map((clip) => at(clip, 11)[0])).toEqual(near(1, 2, 3));
    const notes = crowd.findings("action-left-out").flatMap(({ message }) => message.split("\n"));
    expect(notes.sort()).toEqual([
      'Action "Blank" is not a clip: it has no keys.',
      `Action "Open" is not a clip: it keys nothing of this character's.`,
      'Action "Pan" is not a clip: it belongs to "Camera".',
    ]);
  });

  const slots = scene(
    "slots",
    `
    if bpy.app.version >= (4, 4):
        other = add_object("Lamp")
        action = slide(other, "Both", 9, path="location")
        add_shape_key(body, "Up", (0, 0, 1))
        for block, path, values in (
            (rig, 'pose.bones["arm"].location', [(0, 0, 0), (1, 0, 0)]),
            (body.data.shape_keys, 'key_blocks["Up"].value', [0, 1]),
        ):
            block.animation_data_create().action = action
            block.animation_data.action_slot = action.slots.new(block.id_type, block.name)
            for frame, value in zip((1, 11), values):
                set_path(block, path, value)
                block.keyframe_insert(path, frame=frame)
            assign(block, None)`,
  );
  test("an action's slots go to their own objects, though none is assigned", async ({ skip }) => {
    skip(version() < 404, "slots came with Blender 4.4");
    const { frames, bounds } = await slots.open();
    expect(frames).toEqual({ Both: 11 });
    expect(bounds("Both", 11)).toEqual(near(-0.1, 1.4, -0.1, 1.1, 3.6, 0.1));
  });

  const dropped = scene("dropped", `slide(rig, "Kick")\nslide(rig, "Wave")`);
  test("one that Blender drops on saving, for want of users, is missed by name", async () => {
    expect((await dropped.open()).frames).toEqual({ Kick: 11, Wave: 11 });
    const path = "characters/dropped/dropped.blend";
    await inBlender(root, `load("${path}")\nbpy.data.actions["Kick"].use_fake_user = False\nsave("${path}")`);
    expect((await run(root, ["build", "characters/dropped"])).findings()).toMatchObject([
      { severity: "warning", message: expect.stringContaining("Kick") },
    ]);
  });

  const stale = scene(
    "stale",
    `
    action = add_action(rig, "Wave", {
        "arm:location": {1: (0, 0, 0), 11: (1, 0, 0)},
        "root:location": {1: (0, 0, 0), 11: (5, 0, 0)},
        "arm:rotation_euler": {1: (0, 0, 0), 11: (1, 0, 0)},
        "hide_viewport": {1: False, 5: True},
    })
    for curve in curves(action):
        curve.data_path = curve.data_path.replace("root", "tail")
    rig.pose.bones["root"].location = (0, 0, 0)`,
  );
  test("keys on a deleted bone, on visibility and for another rotation mode cost one warning", async () => {
    expect((await stale.open("ignored-keys")).at("Wave", 11)).toEqual(near(1, 2, 0));
    const [{ message }] = stale.findings("ignored-keys");
    for (const part of ['bone "tail"', "hide_viewport", "rotation_euler"]) expect(message).toContain(part);
  });
});

describe("unkeyed channels", () => {
  const leaks = scene(
    "leaks",
    `
    rig.pose.bones["hand"].location = (0, 0, 0.25)
    rig["reach"] = 0.0
    rig.id_properties_ui("reach").update(default=0.5)
    driver = rig.pose.bones["root"].driver_add("location", 1).driver
    variable = driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = rig, '["reach"]'
    driver.expression = variable.name
    slide(rig, "B", path="root:location")
    add_action(rig, "A", {"arm:location": {1: (5, 0, 0), 11: (5, 0, 0)}, '["reach"]': {1: 2.0}})`,
  );
  test("a bone goes to rest, a property to its default, and a pose that nothing keys stays", async () => {
    const { at } = await leaks.open();
    expect(at("A", 11)).toEqual(near(5, 4, 0.25));
    expect(at("B", 11)).toEqual(near(1, 2.5, 0.25));
  });

  const channelDriver = (keys: string) => `
    rig.pose.bones["arm"].location = (0.5, 0, 0)
    add_driver(rig.pose.bones["hand"], "location", "x * 2", rig, 0)
    slide(rig, "A", path="${keys}")`;
  const stillInput = scene("stillInput", channelDriver("root:location"));
  const keyedInput = scene("keyedInput", channelDriver("arm:location"));
  test("a driver follows a bone's channel, whether or not any action keys it", async () => {
    expect((await stillInput.open()).at("A", 11)).toEqual(near(2.5, 2, 0));
    expect((await keyedInput.open()).at("A", 11)).toEqual(near(3, 2, 0));
  });

  const influence = `
    target = add_object("Target")
    target.location = (4, 0, 2)
    rig.pose.bones["hand"].constraints.new("COPY_LOCATION").target = target
    slide(rig, "B", 0)
    add_action(rig, "A", {'hand:constraints["Copy Location"].influence': {1: 0, 11: 1}})
    bpy.context.scene.frame_set(6)`;
  const [loose, pinned] = [
    scene("influence", influence),
    scene("pinned", influence, `unkeyed: { 'pose.bones["hand"].constraints["Copy Location"].influence': 0.25 }`),
  ];
  test("a constraint's influence keeps its saved value with a warning, or the value in settings", async () => {
    const [a, b] = [await loose.open("unkeyed-channel"), await pinned.open()];
    expect([a.at("A", 11)[0], a.at("B", 1)[0], b.at("A", 11)[0], b.at("B", 1)[0]]).toEqual(near(4, 2, 4, 1));
    expect(loose.findings("unkeyed-channel")[0].clip).toBe("B");
  });
});

describe("how the file was left", () => {
  const base = `
    add_track(rig, "NlaTrack", slide(rig, "Under", 5, path="root:location"))
    slide(rig, "Wave")
    animation = rig.animation_data`;
  const states = {
    "an unmuted track, with influence and blend mode": `
    animation.action_influence, animation.action_blend_type = 0.5, "ADD"`,
    "a solo track": `
    animation.nla_tracks[0].is_solo = True`,
    "tweak mode": `
    track = animation.nla_tracks.active = animation.nla_tracks[0]
    track.select = track.strips[0].select = True
    animation.use_tweak_mode = True`,
    "Rest Position, hidden, in Pose Mode": `
    rig.data.pose_position = "REST"
    bpy.ops.object.mode_set(mode="POSE")
    rig.hide_viewport = body.hide_viewport = True`,
    "the rig in Edit Mode": `
    bpy.ops.object.mode_set(mode="EDIT")`,
    "the mesh in Edit Mode": `
    bpy.context.view_layer.objects.active = body
    bpy.ops.object.mode_set(mode="EDIT")`,
    "an excluded collection": `
    save_library(here + "_draft.blend")
    bpy.context.view_layer.layer_collection.children["Character"].exclude = True`,
  };
  for (const [index, [state, python]] of Object.entries(states).entries()) {
    const left = scene(`left${index}`, base + python);
    test(`${state}: each action plays alone`, async () => {
      const { at, bounds } = await left.open();
      expect(at("Under", 11)).toEqual(near(5, 2, 0));
      expect(bounds("Wave", 6)).toEqual(near(-0.1, 0.4, -0.1, 0.6, 2.6, 0.1));
    });
  }
});

describe("what moves along with the rig", () => {
  const targets = scene(
    "targets",
    `
    target = add_object("Target")
    ik = rig.pose.bones["hand"].constraints.new("IK")
    ik.target, ik.chain_count = target, 1
    target.hide_viewport = True
    for name, place in (("Left", (3, 0, 2)), ("Front", (0, -3, 2))):
        slide(rig, name, 0)
        add_action(target, name + "_target", {"location": {1: (0, 0, 5), 11: place}})`,
  );
  test("an IK target's action plays with the clip that it is named after", async () => {
    const { frames, at } = await targets.open();
    expect(frames).toEqual({ Front: 11, Left: 11 });
    expect(at("Left", 11, "hand", 1)).toEqual(near(1, 2, 0));
    expect(at("Front", 11, "hand", 1)).toEqual(near(0, 2, 1));
  });

  const faces = scene(
    "faces",
    `
    add_driver(add_shape_key(body, "Bulge", (0, 0, 1)), "value", "x / 2", rig)
    face = add_boxes("Face", [(0, 0, 0)])
    add_shape_key(face, "Smile", (0, -1, 0))
    slide(rig, "Still", 0)
    add_track(rig, "Talk", slide(rig, "Talk"))
    keys = face.data.shape_keys
    add_track(keys, "Talk", add_action(keys, "Lips", {'key_blocks["Smile"].value': {1: 0, 11: 1}}))
    face.modifiers.new("Armature", "ARMATURE").object = rig
    face.vertex_groups.new(name="root").add(range(8), 1, "REPLACE")`,
  );
  test("keyed and driven shape keys are morph tracks of the same clip, and 0 in others", async () => {
    const { frames, bounds } = await faces.open();
    expect(frames).toEqual({ Still: 11, Talk: 11 });
    expect(bounds("Talk", 11)).toEqual(near(-0.1, 0.9, -0.1, 1.1, 3.1, 0.1));
    expect(bounds("Talk", 11, "Face")).toEqual(near(-0.1, -0.1, 0.9, 0.1, 0.1, 1.1));
    expect(bounds("Still", 11, "Face")).toEqual(near(-0.1, -0.1, -0.1, 0.1, 0.1, 0.1));
  });

  const conjured = scene(
    "conjured",
    `
    wand = add_boxes("Wand", [(0, 0, 0)])
    parent_to_bone(wand, rig, "hand")
    add_boxes("Star", [(0, 1, 0)]).parent = wand
    slide(rig, "Cast")
    add_action(wand, "Cast_wand", {"scale": {1: (0, 0, 0), 11: (1, 1, 1)}})`,
  );
  test("a prop that grows from nothing brings its children along", async () => {
    const { bounds } = await conjured.open();
    expect(bounds("Cast", 11, "Wand")).toEqual(near(0.9, 2.9, -0.1, 1.1, 3.1, 0.1));
    expect(bounds("Cast", 11, "Star")).toEqual(near(0.9, 3.9, -0.1, 1.1, 4.1, 0.1));
  });

  const cycled = scene(
    "cycled",
    `
    action = add_action(rig, "Tick", {"arm:location": {1: (0, 0, 0), 3: (1, 0, 0), 5: (0, 0, 0)}}, "CONSTANT")
    for curve in curves(action):
        curve.modifiers.new("CYCLES")
    action.use_frame_range, action.frame_start, action.frame_end = True, 1, 13`,
  );
  test("steps that a Cycles modifier repeats stay steps", async () => {
    const { at } = await cycled.open();
    expect([6.9, 7.01, 8.9, 9.01].map((frame) => at("Tick", frame)[0])).toEqual(near(0, 1, 1, 0));
  });

  const driven = (expression: string): string => `
    slide(rig, "Wave")
    add_driver(rig.pose.bones["hand"], "location", "${expression}", rig, 2)`;
  const [harmless, scripted] = [scene("harmless", driven("[x, 0][0]")), scene("scripted", driven("x.conjugate()"))];
  test("a Python driver that Blender itself holds harmless runs with scripts off", async () => {
    expect((await harmless.open()).at("Wave", 11)).toEqual(near(1, 2, 1));
  });
  const dividing = scene("dividing", driven("1 / (frame - 3)"));
  test("a driver that divides by zero on one frame is named", async () => {
    await dividing.open("driver-failed");
    expect(dividing.findings("driver-failed")[0].message).toContain('pose.bones["hand"].location');
  });
  test("a driver that needs Python is an error that names it", () => {
    expect(scripted.refusal()).toMatchObject({
      code: "driver-blocked",
      message: expect.stringContaining('pose.bones["hand"].location'),
    });
  });
  test("and it runs once the project opts in", async () => {
    writeFiles(root, { "trusting.config.ts": "export default { scripts: true };" });
    await run(root, ["build", "characters/scripted", "--config", "trusting.config.ts", "--out", "trusted"]);
    expect((await openBundle(join(root, "trusted"), "scripted")).at("Wave", 11)).toEqual(near(1, 2, 1));
  });
});

describe("hard poses", () => {
  const spin = scene(
    "spin",
    `
    rig.pose.bones["arm"].rotation_mode = "XYZ"
    add_action(rig, "Spin", {"arm:rotation_euler": {1: (0, 0, 0), 9: (0, 0, 6.2831853)}})
    add_action(rig, "Mirror", {"arm:scale": {1: (-1, 1, 1)}, "hand:location": {1: (1, 0, 0)}})`,
  );
  test("a full turn never takes the long way between frames, and a negative scale mirrors", async () => {
    const { at } = await spin.open();
    for (let frame = 1; frame <= 9; frame += 0.5) {
      const angle = ((frame - 1) * Math.PI) / 4;
      expect(at("Spin", frame)).toEqual(near(-Math.sin(angle), 1 + Math.cos(angle), 0));
    }
    expect(at("Mirror", 1)).toEqual(near(-1, 2, 0));
  });

  const steps = scene(
    "steps",
    `
    rig.pose.bones["hand"].constraints.new("COPY_LOCATION").target = target = add_object("Target")
    add_action(target, "Pop_target", {"location": {1: (0, 0, 2), 5: (1, 0, 2), 7.5: (2, 0, 2), 9: (2, 0, 2)}}, "CONSTANT")
    add_action(rig, "Pop", {"arm:scale": {1: (1, 1, 1), 3: (0, 0, 0), 5: (1, 1, 1)}}, "CONSTANT")`,
  );
  test("held poses and swaps by scale stay stepped between frames", async () => {
    const { at } = await steps.open();
    expect([4.9, 5.01, 7.4, 7.6].map((frame) => at("Pop", frame)[0])).toEqual(near(0, 1, 1, 2));
    expect([2.9, 3.01, 4.9, 5.01].map((frame) => at("Pop", frame, "arm", 1)[1])).toEqual(near(2, 1, 1, 2));
  });

  const placed = scene(
    "placed",
    `
    rig.scale, rig.rotation_euler, rig.location = (0.01,) * 3, (1.5707963, 0, 0), (1, 0, 0)
    bpy.context.scene.unit_settings.scale_length = 10
    slide(rig, "Wave")`,
  );
  test("a scaled, turned and moved armature in other units comes out in world metres", async () => {
    const { at, bounds, node } = await placed.open();
    expect(at("Wave", 11)).toEqual(near(10.1, 0, 0.2));
    expect(bounds("Wave", 11)).toEqual(near(9.99, -0.01, 0.04, 10.11, 0.01, 0.26));
    expect(node("root")?.scale.toArray()).toEqual([1, 1, 1]);
  });

  const skewed = scene(
    "skewed",
    `
    rig.parent = holder = add_object("Holder")
    holder.scale = (-2, 1, 1)
    add_action(rig, "Bend", {"arm:rotation_quaternion": {1: (0.9238795, 0, 0, -0.3826834)}})`,
  );
  test("an armature under an uneven, mirroring scale is exact", async () => {
    const { at, bounds } = await skewed.open();
    expect(at("Bend", 1)).toEqual(near(-Math.SQRT2, 1 + Math.SQRT1_2, 0));
    expect(bounds("Bend", 1)).toEqual(near(-1.7 * Math.SQRT2, 0.4, -0.1, 0.2, 1 + 1.7 * Math.SQRT1_2, 0.1));
  });

  const carried = scene("carried", `slide(rig, "Glide", 2, path="location")`);
  test("an armature keyed as an object carries the mesh", async () => {
    expect((await carried.open()).bounds("Glide", 11)).toEqual(near(1.9, 0.4, -0.1, 2.1, 2.6, 0.1));
  });

  const stretch = `
    rig.data.bones["hand"].inherit_scale = "NONE"
    add_action(rig, "Reach", {"arm:scale": {1: (1, 2, 1)}, "hand:rotation_quaternion": {1: (0.9238795, 0, 0, 0.3826834)}})`;
  const [stretchy, unsplit] = [
    scene("stretchy", stretch),
    scene("unsplit", stretch, "export: { joints: [root, arm, hand] }"),
  ];
  test("a stretched bone gets a leaf joint for its scale", async () => {
    const { joints, at } = await stretchy.open();
    expect(joints).toEqual(["root", "arm", "arm_scale", "hand"]);
    expect(at("Reach", 1, "hand", 1)).toEqual(near(-Math.SQRT1_2, 3 + Math.SQRT1_2, 0));
  });
  test("with the joints pinned it gets none, and a warning gives bone, frame and distance", async () => {
    expect((await unsplit.open("over-tolerance")).joints).toEqual(["root", "arm", "hand"]);
    expect(unsplit.findings("over-tolerance")).toMatchObject([
      { clip: "Reach", bone: "hand", frame: 1, message: expect.stringMatching(/\d mm from/) },
    ]);
  });
});
