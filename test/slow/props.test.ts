import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { dedent, inBlender } from "../support/blender.js";
import { readPublished, run } from "../support/cli.js";
import { sizeOf } from "../support/looks.js";
import { near, openBundle, sceneProject } from "../support/scenes.js";

const { root, scene, version } = sceneProject();

const PARTS = `
new_file()
def part(name, parent=None, at=(0, 0, 0), empty=False):
    item = add_object(name) if empty else add_boxes(name, [(0, 0, 0)])
    item.parent, item.location = parent, at
    return item
def move(item, name, start, end, **options):
    return add_action(item, name, {"location": {1: start, 11: end}}, **options)
QUARTER = {1: (0, 0, 0), 11: (0, 0, 1.5707963)}
`;
const prop = (id: string, python: string, yaml?: string) => scene(id, `${PARTS}\n${dedent(python)}`, yaml);

describe("which objects make the prop", () => {
  const door = prop(
    "door",
    `
    door = part("Door", part("Frame", at=(1, 0, 0)))
    part("Knob", door, (1, 0, 0), empty=True)
    part("Step")
    add_action(door, "Close", {"rotation_euler": {1: QUARTER[11], 11: QUARTER[1]}})
    add_action(door, "Open", {"rotation_euler": QUARTER})
    part("Floor")
    add_object("Sun", bpy.data.lights.new("Sun", "SUN"))
    dolly = part("Dolly", empty=True)
    add_object("Camera", bpy.data.cameras.new("Camera")).parent = dolly
    add_action(dolly, "Orbit", {"rotation_euler": {1: (0, 0, 0), 99: (5, 0, 0)}})
    spares, old = bpy.data.collections.new("Spares"), part("Old")
    bpy.context.scene.collection.children.link(spares)
    bpy.context.scene.collection.objects.unlink(old)
    spares.objects.link(old)
    bpy.context.view_layer.layer_collection.children["Spares"].exclude = True`,
    "sockets: { knob: Knob }",
  );
  test("the staging is left out with a note, and the door rests shut", async () => {
    const bundle = await door.open();
    expect([bundle.meshes, bundle.frames]).toEqual([["Door", "Frame", "Step"], { Close: 11, Open: 11 }]);
    expect(bundle.point("Knob", 0, 0, 0)).toEqual(near(2, 0, 0));
    expect(bundle.at("Open", 11, "Knob")).toEqual(near(1, 0, -1));
    expect(bundle.at("Close", 1, "Knob")).toEqual(near(1, 0, -1));
    expect(door.findings("object-left-out")[0].message).toMatch(/^"Camera", "Floor" and "Sun" are not taken/);
  });

  const one = prop("one", 'part("Lid", part("Chest")); part("Barrel")', "export: { armature: Chest }");
  test("export.armature picks one hierarchy", async () => {
    expect((await one.open("no-clips")).meshes).toEqual(["Chest", "Lid"]);
  });

  const floor = prop("floor", 'part("Floor")');
  test("a floor by itself is the prop", async () => {
    expect((await floor.open("no-clips")).meshes).toEqual(["Floor"]);
  });
});

describe("which actions make a clip", () => {
  const gate = prop(
    "gate",
    `
    left, right = part("Left"), part("Right")
    for item, side in ((left, -1), (right, 1)):
        move(item, f"Close_{item.name}", (side, 0, 0), (0, 0, 0))
        move(item, f"{item.name}Open", (0, 0, 0), (side, 0, 0))
    move(left, "Sink", (0, 0, 0), (0, 0, -1))
    move(right, "Right_Sink", (0, 0, 0), (0, 0, -2))`,
  );
  test("names that differ only by their objects' names", async () => {
    const bundle = await gate.open();
    const both = (clip: string, frame: number) => ["Left", "Right"].flatMap((node) => bundle.at(clip, frame, node));
    expect(Object.keys(bundle.frames)).toEqual(["Close", "Open", "Sink"]);
    expect(both("Open", 11)).toEqual(near(-1, 0, 0, 1, 0, 0));
    expect(both("Close", 6)).toEqual(near(-0.5, 0, 0, 0.5, 0, 0));
    expect(both("Sink", 11)).toEqual(near(0, -1, 0, 0, -2, 0));
  });

  const active = prop(
    "active",
    `
    lift = part("Lift")
    move(lift, "Rise", (0, 0, 0), (0, 0, 1))
    move(part("Cable", lift), "CableAction", (0, 0, 0), (1, 0, 0))`,
  );
  test("active actions, under the name that the artist gave", async () => {
    const bundle = await active.open();
    expect([bundle.frames, bundle.at("Rise", 11, "Cable")]).toEqual([{ Rise: 11 }, near(1, 1, 0)]);
  });

  const tracks = prop(
    "tracks",
    `
    for item, side in ((part("A"), 1), (part("B"), 2)):
        for name, height in (("Up", side), ("Down", -side)):
            add_track(item, name, move(item, f"Take{side}{height}", (0, 0, 0), (0, 0, height)))`,
  );
  test("tracks of one name", async () => {
    const bundle = await tracks.open();
    expect(bundle.frames).toEqual({ Down: 11, Up: 11 });
    expect([bundle.at("Up", 11, "A"), bundle.at("Up", 11, "B")]).toEqual([near(0, 1, 0), near(0, 2, 0)]);
  });

  const slots = prop(
    "slots",
    `
    a, b = part("A"), part("B")
    for name, height in (("Up", 1), ("Up_Fast", 2)):
        action = move(a, name, (0, 0, 0), (0, 0, height))
        if hasattr(action, "slots"):
            b.animation_data_create().action = action
            b.animation_data.action_slot = action.slots.new("OBJECT", "B")
            for frame, x in ((1, 0), (11, height)):
                b.location.x = x
                b.keyframe_insert("location", frame=frame)`,
  );
  test("the slots of an action", async () => {
    const bundle = await slots.open();
    const x = version() >= 404 ? 1 : 0;
    expect(bundle.frames).toEqual({ Up: 11, Up_Fast: 11 });
    expect([bundle.at("Up", 11, "B"), bundle.at("Up_Fast", 11, "B")]).toEqual([near(x, 0, 0), near(2 * x, 0, 0)]);
  });

  const DRIVEN = 'part("Fan").driver_add("location", 2).driver.expression = "frame / 10"';
  const marked = prop("marked", `${DRIVEN}; add_markers(Turn_START=10, Turn_END=20)`);
  const unmarked = prop("unmarked", DRIVEN);
  test("a driver on the frame plays between markers, and is reported without them", async () => {
    expect((await marked.open()).at("Turn", 6, "Fan")).toEqual(near(0, 1.5, 0));
    await unmarked.open("channel-lost", "no-clips");
  });

  const blob = prop(
    "blob",
    `
    blob = part("Blob")
    add_shape_key(blob, "Tall", (0, 0, 1))
    add_action(blob.data.shape_keys, "Swell", {'key_blocks["Tall"].value': {1: 0, 11: 1}})`,
  );
  test("shape keys alone", async () => {
    expect((await blob.open()).bounds("Swell", 6, "Blob")).toEqual(near(-0.1, 0.4, -0.1, 0.1, 0.6, 0.1));
  });

  const files = prop(
    "files",
    `
    part("Lid", part("Box"))
    save_library(here + "files.blend")
    move(bpy.data.objects["Lid"], "LidAction", (0, 0, 0), (0, 0, 1))
    save(here + "Pop.blend")
    load(here + "files.blend")`,
  );
  test("a file for each clip", async () => {
    expect((await files.open()).at("Pop", 11, "Lid")).toEqual(near(0, 1, 0));
  });
});

describe("a projectile", () => {
  const rocket = prop(
    "rocket",
    `
    rocket = part("Rocket")
    add_track(rocket, "[Action Stash]", add_action(rocket, "Appear", {"scale": {1: (0, 0, 0), 11: (1, 1, 1)}}))
    move(rocket, "Fly", (0, 0, 0), (0, -2, 0), markers=[("active", 1), ("recovery", 9)])
    add_action(part("Flame", rocket, (0, 1, 0)), "Fly_Flame", {"hide_render": {1: False, 6: True, 11: False}})
    part("HIT_tip", rocket, (0, -0.3, 0), empty=True).empty_display_size = 0.25
    part("Shadow").constraints.new("COPY_LOCATION").target = rocket`,
    `
    clips: { Fly: { rootMotion: extract } }
    unkeyed: { "Rocket: scale": 1, "Rocket: location": 0 }
    hurtboxes: { hull: { bone: Rocket, offset: [0, 0, 1], radius: 0.5 } }`,
  );
  test("has root motion, boxes, constraints and visibility", async () => {
    const bundle = await rocket.open("skin-uncovered");
    expect(bundle.data.clips.Fly.rootMotion?.keys.at(-1)).toEqual(near(0, 0, 2, 0));
    expect([bundle.at("Fly", 11, "Rocket"), bundle.at("Fly", 11, "Shadow")]).toEqual([near(0, 0, 0), near(0, 0, 0)]);
    expect([5, 6].map((frame) => sizeOf(bundle, "Fly", frame, "Flame") > 0.001)).toEqual([true, false]);
    expect(bundle.bounds("Appear", 6, "Rocket")).toEqual(near(-0.05, -0.05, -0.05, 0.05, 0.05, 0.05));

    const character = await (await openLibrary((path) => readFile(join(root, "out", path)))).loadFrameData("rocket");
    expect(character.hitboxesAt("Fly", 8)).toMatchObject([{ name: "tip", from: near(0, 0, 0.3), radius: 0.25 }]);
    expect(character.hitboxesAt("Fly", 9)).toEqual([]);
    expect(character.hurtboxesAt("Fly", 1)).toMatchObject([{ name: "hull", from: near(0, 1, 0) }]);
    expect((await run(root, ["verify", "characters/rocket"])).status).toBe(0);
  });
});

describe("exported files", () => {
  prop(
    "exported",
    `
    door = part("Door", part("Frame", at=(1, 0, 0)))
    part("Knob", door, (1, 0, 0), empty=True)
    add_action(door, "Open", {"rotation_euler": QUARTER})
    bpy.context.scene.frame_end = 11
    def export(name):
        path = os.path.abspath(f"characters/{name}.fbx")
        bpy.ops.export_scene.fbx(filepath=path, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)
    export("nested")
    new_file()
    move(part("Ball"), "Roll", (0, 0, 0), (1, 0, 0))
    bpy.context.scene.frame_end = 11
    export("lone")
    os.makedirs("characters/armed", exist_ok=True)
    export("armed/sword")`,
  );
  const armed = scene("armed", 'slide(rig, "Wave")', "sources: [sword.fbx]");
  test("a prop lends a rigged character nothing", () => {
    expect(armed.refusal()).toMatchObject({ code: "no-armature", file: "characters/armed/sword.fbx" });
  });
  test("an FBX door keeps its frame, and a lone mesh moves", async () => {
    const [nested, lone] = await Promise.all(["nested", "lone"].map((id) => openBundle(join(root, "out"), id)));
    expect([nested.meshes, nested.at("nested", 11, "Knob")]).toEqual([["Door_mesh", "Frame_mesh"], near(1, 0, -1)]);
    expect(lone.at("lone", 11, "Ball")).toEqual(near(1, 0, 0));
  });
});

describe("a character that has lost its rig is no prop", () => {
  const deleted = scene("deleted", "bpy.data.objects.remove(rig)");
  const unlinked = scene(
    "unlinked",
    `
    save_library("gone.blend")
    use_library("gone.blend", "link")
    add_boxes("Stage", [(0, 0, 0)])
    os.remove("gone.blend")`,
  );
  test("whether the rig was deleted, or its library is gone", () => {
    expect(deleted.refusal()).toMatchObject({ code: "no-armature", message: expect.stringContaining('"Body"') });
    expect(unlinked.refusal().message).toContain("gone.blend");
  });
});

test("an edit of a key samples only its clip, and gives a clean build's bytes", async () => {
  await inBlender(
    root,
    `
    load("characters/gate/gate.blend")
    curves(bpy.data.actions["Sink"])[2].keyframe_points[1].co.y = -3
    bpy.context.scene.frame_set(4)
    save("characters/gate/gate.blend")`,
  );
  const again = await run(root, ["build", "characters/gate"]);
  await run(root, ["build", "characters/gate", "--out", "clean", "--cache-dir", "clean-cache"]);
  expect(again.built("gate")).toMatchObject({ sampled: 1 });
  expect(readPublished(join(root, "out"), "gate").glb).toEqual(readPublished(join(root, "clean"), "gate").glb);
});
