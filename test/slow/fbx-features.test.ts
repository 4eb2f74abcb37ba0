import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import jpeg from "jpeg-js";
import { PNG } from "pngjs";
import { MathUtils, Matrix4 } from "three";
import { afterAll, beforeAll, expect, test } from "vitest";
import { distanceFromBundle, importInGodot } from "../support/against-godot-fbx.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { GODOT } from "../support/godot.js";
import { readFbx } from "../support/read-fbx.js";

const root = temporaryFolder();
const SIDE = 32;
/** The green and the blue of the images' left and right halves, and what the materials multiply them by. */
const [ROUGHNESS, METALLIC] = [
  { halves: [200, 40], factor: 0.5 },
  { halves: [60, 240], factor: 0.75 },
];
// The hips turn about themselves, a quarter of a metre behind the origin.
const LEAP_END = [1 + Math.sin(4) / 4, 2, 3 - 0.25 + Math.cos(4) / 4, 4];
const CONFIGS = {
  unreal: { fbx: { engine: "unreal", rootMotion: true } },
  unity: { fbx: { engine: "unity", rootMotion: true }, export: { textures: "webp", maxTextureSize: SIDE / 2 } },
  plain: { fbx: "unity" },
};
const findings: Record<string, { code: string; severity: string; message: string }[]> = {};
const open = (config: string, name: string, id = "knight") => readFbx(join(root, config, id, `${name}.fbx`));

function writeImages(): void {
  const pixels = Array.from({ length: SIDE * SIDE }, (_, at) => {
    const half = Math.floor((at % SIDE) / (SIDE / 2));
    return [255, ROUGHNESS.halves[half], METALLIC.halves[half], 255];
  });
  const picture = Object.assign(new PNG(), { width: SIDE, height: SIDE, data: Buffer.from(pixels.flat()) });
  mkdirSync(join(root, "images"));
  writeFileSync(join(root, "images/steel.png"), PNG.sync.write(picture));
  writeFileSync(join(root, "images/cloth.jpg"), jpeg.encode(picture, 100).data);
}

beforeAll(async () => {
  writeImages();
  writeFiles(root, {
    "characters/knight/character.yaml": `
export: { curves: [glow] }
clips:
  Walk: { loop: true, rootMotion: { z: extract } }
  Leap: { rootMotion: { x: extract, y: extract, z: extract, yaw: extract } }`,
  });
  await inBlender(
    root,
    `
    import os
    from surfaces import add_material
    def paint(item, name, file, **channels):
        add_material(item, name)
        tree = item.data.materials[0].node_tree
        image, parts = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeSeparateColor")
        image.image = bpy.data.images.load(os.path.abspath(f"images/{file}"), check_existing=True)
        image.image.colorspace_settings.name = "Non-Color"
        tree.links.new(image.outputs["Color"], parts.inputs[0])
        for socket, (channel, factor) in channels.items():
            times = tree.nodes.new("ShaderNodeMath")
            times.operation, times.inputs[1].default_value = "MULTIPLY", factor
            tree.links.new(parts.outputs[channel], times.inputs[0])
            tree.links.new(times.outputs[0], tree.nodes["Principled BSDF"].inputs[socket])
        return tree

    # The only top bone is the hips, which are off the origin.
    rig, body = new_character(fps=30, bones=[("hips", None, (0, 0.25, 1), (0, 0.25, 1.5)), ("hand", "hips", (1, 0, 1), (1, 0, 2))])
    rig.pose.bones["hips"].rotation_mode = "YXZ"
    cape, sword, gem = add_skin(rig, "Cape"), add_boxes("Sword", [(0, 0.5, 0)]), add_boxes("Gem", [(0, 1, 0)])
    parent_to_bone(sword, rig, "hand")
    gem.parent = sword
    both = {"Roughness": ("Green", ${ROUGHNESS.factor}), "Metallic": ("Blue", ${METALLIC.factor})}
    paint(body, "Steel", "steel.png", **both)
    paint(cape, "Cloth", "cloth.jpg", **both)
    blade = paint(sword, "Blade", "steel.png", Roughness=("Green", 1))
    blade.nodes["Principled BSDF"].inputs["Metallic"].default_value = 0.25
    add_material(gem, "Ruby")
    ruby = gem.data.materials[0].node_tree
    shader = ruby.nodes["Principled BSDF"].inputs
    (shader.get("Coat Weight") or shader["Clearcoat"]).default_value = 1

    # The bone's Y is up, and its Z is forward.
    add_action(rig, "Walk", {"hips:location": {1: (0, 0, 0), 5: (0.1, 0.05, 1), 9: (0, 0, 2)}, "hips:rotation_euler": {1: (0, 0, 0), 5: (0.2, 0.1, 0), 9: (0, 0, 0)}})
    add_action(rig, "Leap", {"hips:location": {1: (0, 0, 0), 5: (1, 2, 3)}, "hips:rotation_euler": {1: (0, 0, 0), 5: (0, 4, 0)}})
    rig["glow"] = 0.0
    add_action(rig, "Draw", {"hand:location": {1: (0, 0, 0), 5: (1, 0, 0)}, '["glow"]': {1: 0.0, 3: 3.0, 5: 0.0}})
    add_action(cape, "Draw_Cape", {"hide_render": {1: False, 2: True, 4: False, 5: False}})
    add_action(sword, "Draw_Sword", {"hide_render": {1: True, 3: False, 5: True}})
    add_action(ruby, "Draw_Ruby", {shader["Roughness"].path_from_id("default_value"): {1: 0.5, 3: 1, 5: 0.5}})
    save("characters/knight/knight.blend")

    new_file(fps=30)
    add_boxes("Chest", [(0, 0, 0)])
    add_action(add_boxes("Gold", [(0, 0, 1)]), "Open", {"location": {1: (0, 0, 0), 3: (0, 0, 1)}, "hide_render": {1: True, 2: False, 3: True}})
    save("characters/chest.blend")`,
  );
  for (const [name, config] of Object.entries(CONFIGS)) {
    writeFiles(root, { [`${name}.config.ts`]: `export default ${JSON.stringify(config)};` });
    const built = await run(root, [
      "build",
      name === "plain" ? "characters/chest.blend" : "characters/knight",
      "--config",
      `${name}.config.ts`,
      "--out",
      name,
    ]);
    expect(built.status, JSON.stringify(built.findings())).toBe(0);
    findings[name] = built.findings().filter(({ code }) => code === "fbx-left-out");
  }
});
afterAll(() => removeFolder(root));

test("Blender's importer finds a grey image for metallic and one for roughness, with their factors applied", async () => {
  const found = await inBlender(
    root,
    `
    from bpy_extras.node_shader_utils import PrincipledBSDFWrapper
    def describe(shader, name):
        texture = getattr(shader, f"{name}_texture")
        if not texture or not texture.image:
            return getattr(shader, name)
        width, pixels = texture.image.size[0], texture.image.pixels
        return {"width": width, "edges": [pixels[4 * x : 4 * x + 3] for x in (0, width - 1)]}
    found = {}
    for engine in ("unreal", "unity"):
        new_file()
        bpy.ops.import_scene.fbx(filepath=f"{engine}/knight/SK_knight.fbx")
        shaders = {material.name: PrincipledBSDFWrapper(material) for material in bpy.data.materials}
        found[engine] = {name: [describe(shader, "roughness"), describe(shader, "metallic")] for name, shader in shaders.items()}
    answer(found)`,
  );
  const materials = (width: number) => {
    const greys = ({ halves, factor }: typeof ROUGHNESS) => ({
      width,
      edges: halves.map((value) => Array(3).fill(expect.closeTo((value * factor) / 255, 1.7))),
    });
    const both = [greys(ROUGHNESS), greys(METALLIC)];
    return { Steel: both, Cloth: both, Blade: [greys({ ...ROUGHNESS, factor: 1 }), 0.25] };
  };
  expect(found).toMatchObject({ unreal: materials(SIDE), unity: materials(SIDE / 2) });
});

test.skipIf(!GODOT)("Godot's importer finds the travel on the root, and the bundle's pose under it", async () => {
  const out = join(root, "unreal");
  const imported = await importInGodot(out, "knight");
  const { data } = readPublished(out, "knight");
  const bone = imported.mesh.bones.indexOf("RootMotion");
  const undoRest = new Matrix4().fromArray(imported.mesh.rest.bones[bone]).invert();
  const travels: Record<string, Matrix4[]> = {};
  const inPlace = structuredClone(imported);
  for (const [clip, { frames, bones }] of inPlace.clips) {
    travels[clip] = frames.map((pose) => {
      const travel = new Matrix4().fromArray(pose.bones[bones.indexOf("RootMotion")]).multiply(undoRest);
      for (const world of [...pose.bones, ...Object.values(pose.meshes).map((mesh) => mesh.world)])
        travel.clone().invert().multiply(new Matrix4().fromArray(world)).toArray(world);
      return travel;
    });
  }
  const near = ([x, y, z, yaw]: number[]) => ({
    elements: new Matrix4()
      .makeRotationY(yaw)
      .setPosition(x, y, z)
      .elements.map((value) => expect.closeTo(value, 4)),
  });
  expect(travels.Walk).toMatchObject(Array.from({ length: 9 }, (_, frame) => near([0, 0, frame / 4, 0])));
  expect(travels.Draw).toMatchObject(Array(5).fill(near([0, 0, 0, 0])));
  expect(travels.Leap).toMatchObject(data.clips.Leap.rootMotion?.keys.map(near) ?? []);
  expect(travels.Leap[4]).toMatchObject(near(LEAP_END));

  const { jointsMm, skinMm } = await distanceFromBundle(out, "knight", inPlace, {}, ["Cape", "Sword"]);
  expect(Math.max(jointsMm, skinMm)).toBeLessThan(1);
});

test("only the setting adds a joint, which is the one root of every file", () => {
  const roots = ({ nodes }: ReturnType<typeof open>) =>
    nodes.flatMap(({ name, kind, parent }) => (kind === "LimbNode" && !parent ? name : []));
  const files = [open("unreal", "SK_knight"), open("unreal", "AN_knight_Draw"), open("plain", "SK_chest", "chest")];
  expect(files.map(roots)).toEqual([["RootMotion"], ["RootMotion"], ["Root"]]);
});

test("for Unity, the travel is in metres, and the turn is about Y", () => {
  const leap = open("unity", "AN_knight_Leap");
  const last = (property: string) =>
    ["X", "Y", "Z"].map((axis) => leap.curve("RootMotion", property, `d|${axis}`)?.values.at(-1));
  const wanted = [...LEAP_END.slice(0, 3), 0, MathUtils.radToDeg(LEAP_END[3]), 0];
  expect([...last("Lcl Translation"), ...last("Lcl Rotation")]).toEqual(
    wanted.map((value) => expect.closeTo(value, 3)),
  );
});

test("visibility is stepped on each mesh, and is a curve on the root beside the chosen curves", () => {
  const [mesh, draw, walk] = ["SK_knight", "AN_knight_Draw", "AN_knight_Walk"].map((name) => open("unreal", name));
  const steps = (...values: number[]) => ({ stepped: true, values, times: draw.curve("hand", "Lcl Scaling")?.times });
  expect(draw.curve("Cape", "Visibility")).toEqual(steps(1, 0, 0, 1, 1));
  expect(draw.curve("Sword", "Visibility")).toEqual(steps(0, 0, 1, 1, 0));
  expect(draw.curve("RootMotion", "Cape_hidden")).toEqual(steps(0, 1, 1, 0, 0));
  expect(draw.curve("RootMotion", "Sword_hidden")).toEqual(steps(1, 1, 0, 0, 1));
  expect(draw.curve("RootMotion", "glow")).toEqual({ ...steps(0, 1.5, 3, 1.5, 0), stepped: false });
  expect(walk.curve("Sword", "Visibility")?.values).toEqual(Array(9).fill(0));
  expect(Object.fromEntries(mesh.nodes.map(({ name, properties }) => [name, properties]))).toMatchObject({
    Cape: { Visibility: 1 },
    Sword: { Visibility: 0 },
    Gem: { "Visibility Inheritance": 0 },
  });
  const declared = new Map(
    draw.all("Definitions", "ObjectType").map(({ values, children }) => [values[0], children[0].values[0]]),
  );
  for (const kind of ["AnimationCurve", "AnimationCurveNode"])
    expect(declared.get(kind)).toBe(draw.all("Objects", kind).length);
});

test("a prop's object is hidden too", () => {
  const clip = open("plain", "AN_chest_Open", "chest");
  expect(clip.curve("Gold", "Visibility")?.values).toEqual([0, 1, 0]);
  expect(clip.curve("Root", "Gold_hidden")?.values).toEqual([1, 0, 1]);
});

test("notes name what is left out", () => {
  const notes = (...texts: RegExp[]) =>
    texts.map((text) => expect.objectContaining({ severity: "note", message: expect.stringMatching(text) }));
  expect(findings.unreal).toEqual(
    notes(/"Ruby" lacks KHR_materials_clearcoat/, /animation of these materials: "Ruby"/),
  );
  expect(findings.plain).toEqual([]);
});
