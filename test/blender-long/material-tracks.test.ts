import { describe, expect, test } from "vitest";
import { pointerAt, pointersOf, sizeOf } from "../support/looks.js";
import { near, sceneProject } from "../support/scenes.js";

const { scene, verify } = sceneProject();

/** Walk moves the arm from 0 to 1 over 11 frames. `python` has the material `m` of a square `card`. */
function animated(id: string, python: string, yaml?: string) {
  const setUp =
    "from nodes import *\nslide(rig, 'Idle', 0)\nslide(rig, 'Walk')\ncard = add_card(rig)\nm = Material(card, is_blended=True)";
  const own = scene(id, `${setUp}\n${python.replace(/^ {4}/gm, "")}`, yaml);
  return {
    ...own,
    async open(...warnings: string[]) {
      const bundle = await own.open(...warnings);
      if (warnings.length === 0) expect(await verify(id)).toEqual([]);
      return bundle;
    },
  };
}

const MAPPED = 'mapping = m.node("Mapping", m.uv()); m.feed("Base Color", m.picture(mapping))';

const keyed = animated(
  "keyed",
  `${MAPPED}; key_socket(mapping.inputs["Location"], "Walk_Eyes", {1: (0, 0, 0), 6: (0.5, 0.25, 0), 11: (0, 0, 0)})`,
);
test("keys on a Mapping node move the texture, in their own clip alone", async () => {
  const bundle = await keyed.open();
  expect(bundle.frames).toEqual({ Idle: 11, Walk: 11 });
  expect(pointersOf(bundle, "Walk")).toEqual([
    "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset",
  ]);
  expect(await pointerAt(bundle, "Walk", 6, "offset")).toEqual(near(0.5, -0.25));
  expect(await pointerAt(bundle, "Idle", 6, "offset")).toEqual(near(0, 0));
});

const driven = animated(
  "driven",
  `parts = m.node("SeparateXYZ", m.uv()); cell = m.node("Value")
    moved = m.node("CombineXYZ", m.node("Math", parts.outputs[0], m.node("Math", m.node("Math", cell, operation="FLOOR"), 0.5, operation="MULTIPLY")), parts.outputs[1])
    m.feed("Base Color", m.node("Invert", 1, picture := m.picture(moved))); picture.interpolation = "Closest"
    add_driver(cell.outputs[0], "default_value", "x * 1.9", rig)`,
);
test("a driver that flips between the cells of a baked atlas does not slide between frames", async () => {
  const bundle = await driven.open();
  const offsets = await Promise.all([6, 6.5, 7].map((frame) => pointerAt(bundle, "Walk", frame, "offset")));
  expect(offsets).toEqual([near(0, 0), near(0, 0), near(0.5, 0)]);
});

const flash = animated(
  "flash",
  `m.feed(m.emission, RED); m.feed("Base Color", m.ramp(m.node("TexGradient"), RED, BLUE))
    add_action(m.tree, "Walk_Flash", {m.bsdf.inputs[name].path_from_id("default_value"): keys for name, keys in (
        ("Emission Strength", {1: 0, 6: 8, 11: 0}), ("Alpha", {1: 1, 6: 0.5, 11: 1}), ("Roughness", {1: 0.5, 6: 1, 11: 0.5}))})
    bpy.context.scene.frame_set(6)`,
);
test("a flash is not left on in other clips, wherever the playhead was saved", async () => {
  const bundle = await flash.open();
  const at = (clip: string, part: string) => pointerAt(bundle, clip, 6, part);
  expect([await at("Walk", "emissiveFactor"), await at("Walk", "emissiveStrength")]).toEqual([near(1, 0, 0), near(8)]);
  expect([await at("Walk", "baseColorFactor"), await at("Walk", "roughness")]).toEqual([near(1, 1, 1, 0.5), near(1)]);
  expect([await at("Idle", "emissiveFactor"), bundle.json.materials[0].emissiveFactor]).toEqual([
    near(0, 0, 0),
    [0, 0, 0],
  ]);
  expect(bundle.json.materials[0].alphaMode).toBe("BLEND");
});

const fading = animated(
  "fading",
  `tint = m.node("RGB"); tint.outputs[0].default_value = WHITE
    m.feed("Base Color", m.group(lambda tree, a, b: m.node("MixRGB", 1, a, b, tree=tree, blend_type="MULTIPLY"), m.picture(), tint))
    key_socket(tint.outputs[0], "Walk_Hurt", {1: RED, 11: WHITE})
    bpy.context.scene.frame_set(11)`,
);
test("a value that one clip starts and ends apart is held in the others, with a warning", async () => {
  const bundle = await fading.open("unkeyed-channel");
  expect(fading.findings("unkeyed-channel")[0].message).toContain('Skin: nodes["');
  expect(await pointerAt(bundle, "Walk", 6, "baseColorFactor")).toEqual(near(1, 0.5, 0.5, 1));
  // A loader with no pointers shows what most clips do.
  expect(bundle.json.materials[0].pbrMetallicRoughness.baseColorFactor).toEqual([1, 1, 1, 1]);
});

const flame = animated(
  "flame",
  `${MAPPED}; key_socket(mapping.inputs["Location"], "Scroll", {1: (0, 0, 0), 101: (10, 0, 0)})`,
);
test("a material's only action plays with every clip, and does not lengthen any", async () => {
  const bundle = await flame.open();
  expect(bundle.frames).toEqual({ Idle: 11, Walk: 11 });
  for (const clip of ["Idle", "Walk"]) expect(await pointerAt(bundle, clip, 3, "offset")).toEqual(near(0.2, 0));
});

const faces = animated(
  "faces",
  `${MAPPED}
    for name, u in (("Blink", 0.5), ("Wink", 0.25)): key_socket(mapping.inputs["Location"], name, {1: (0, 0, 0), 3: (u, 0, 0), 5: (0, 0, 0)}, "CONSTANT")`,
);
test("a material's several actions are clips of their own", async () => {
  const bundle = await faces.open();
  expect(bundle.frames).toEqual({ Blink: 5, Idle: 11, Walk: 11, Wink: 5 });
  expect(bundle.duration("Blink")).toBeCloseTo(4 / 60);
  const offsets = await Promise.all(["Blink", "Wink", "Walk"].map((clip) => pointerAt(bundle, clip, 3, "offset")));
  expect(offsets).toEqual([near(0.5, 0), near(0.25, 0), near(0, 0)]);
});

const property = animated(
  "property",
  `card["heat"] = 0.0
    m.feed("Base Color", m.ramp(m.node("Attribute", attribute_type="OBJECT", attribute_name="heat").outputs[2], BLUE, RED))
    add_action(card, "Walk_Heat", {'["heat"]': {1: 0.0, 11: 1.0}})`,
);
test("an object's property that the material reads is followed through a ramp", async () => {
  expect(await pointerAt(await property.open(), "Walk", 6, "baseColorFactor")).toEqual(near(0.5, 0, 0.5, 1));
});

const warped = animated(
  "warped",
  `m.feed("Base Color", m.picture())
    warp = card.modifiers.new("Warp", "UV_WARP")
    warp.object_from, warp.bone_from, warp.object_to, warp.bone_to = rig, "arm", rig, "root"
    warp.rotation, warp.center, warp.offset = 0.3, (0.2, 0.7), (0.1, 0)
    other = add_card(rig, "Other"); other.data.materials.append(m.data)
    other.modifiers.new("Warp", "UV_WARP")
    add_action(other, "Walk_Other", {'modifiers["Warp"].scale': {1: (1, 1), 11: (2, 3)}})
    add_action(other, "Idle_Other", {'modifiers["Warp"].scale': {1: (1, 1)}})
    add_card(rig, "Still").data.materials.append(m.data)`,
);
test("UV Warps move the textures of their own faces, though the material is shared", async () => {
  const bundle = await warped.open();
  const materialOf = (mesh: string) =>
    bundle.json.meshes.find(({ name }: { name: string }) => name === mesh).primitives[0].material;
  const transform = (mesh: string) =>
    `/materials/${materialOf(mesh)}/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/`;
  expect(await pointerAt(bundle, "Walk", 6, `${transform("Card")}offset`)).toEqual(near(0.5, 0));
  expect(await pointerAt(bundle, "Walk", 11, `${transform("Other")}scale`)).toEqual(near(2, 3));
  expect(pointersOf(bundle, "Walk").filter((pointer) => pointer.startsWith(transform("Still")))).toEqual([]);
});

const WARP_GROUP = `m.feed("Base Color", m.picture())
    warp = card.modifiers.new("Warp", "UV_WARP")
    warp.vertex_group = card.vertex_groups.new(name="eye").name
    card.vertex_groups[0].add(range(21), 1, "REPLACE")
    add_driver(warp, "offset", "x / 2", rig, 0)`;
const eye = animated(
  "eye",
  `${WARP_GROUP}
    import bmesh
    mesh = bmesh.new(); mesh.from_mesh(card.data)
    bmesh.ops.delete(mesh, geom=list(mesh.faces)[12:18], context="FACES_ONLY"); mesh.to_mesh(card.data)`,
);
test("a UV Warp's vertex group gets a material of its own", async () => {
  const bundle = await eye.open();
  expect(
    bundle
      .meshesOf("Card")
      .map(({ geometry }) => geometry.index?.count)
      .sort(),
  ).toEqual([108, 72]);
  expect(await pointerAt(bundle, "Walk", 11, "offset")).toEqual(near(0.5, 0));
});

const smeared = animated("smeared", WARP_GROUP);
test("a UV Warp that moves only a part of some face is named", async () => {
  await smeared.open("channel-lost");
  expect(smeared.findings("channel-lost")[0].message).toContain('Modifier "Warp" on "Card"');
});

const lost = animated(
  "lost",
  `mix = m.node("MixRGB", 0, m.picture(), WHITE, label="Hit"); m.feed("Base Color", mix)
    key_socket(mix.inputs[0], "Walk_Hit", {1: 0, 6: 1, 11: 0})
    add_driver(m.node("Value").outputs[0], "default_value", "x", rig)
    add_driver(card, "color", "x", rig, 0)
    rig["tone"] = 0.5
    constant = m.node("TexNoise"); m.feed("Roughness", constant)
    variable = constant.inputs["Scale"].driver_add("default_value").driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = rig, '["tone"]'`,
);
test("what a game cannot animate is named, and verify sees the difference", async () => {
  await lost.open("channel-lost", "channel-lost");
  expect(
    lost
      .findings("channel-lost")
      .map(({ message }) => message)
      .sort(),
  ).toEqual([
    expect.stringMatching(/^A game cannot animate Hit > Fac\w* in material "Skin"\./),
    "These are keyed or driven, but glTF cannot animate them: Card: color.",
  ]);
  expect(await verify("lost")).toMatchObject([{ code: "look-differs", clip: "Walk", frame: 6 }]);
});

const scripted = animated("scripted", 'add_driver(m.bsdf.inputs["Roughness"], "default_value", "x.__class__(x)", rig)');
test("a material's driver that needs Python is a warning, since it moves nothing", async () => {
  await scripted.open("driver-failed");
  expect(scripted.findings("driver-failed")[0].message).toContain("Skin: nodes");
});

const PICTURE = 'm.feed("Base Color", m.picture())';
const WARP = 'warp = card.modifiers.new("Warp", "UV_WARP")';
const THERE_AND_BACK = `add_action(card, "Walk_Warp", {'modifiers["Warp"].offset': {1: (0, 0), 6: (0.5, 0), 11: (0, 0)}})`;
const CHECKER = 'm.feed("Base Color", m.node("TexChecker", m.uv(), RED, BLUE, 2))';
const EMPTY = 'empty = add_object("Pupil"); parent_to_bone(empty, rig, "hand")';
const SLIDING = `${EMPTY}; add_action(empty, "Walk_Pupil", {"location": {1: (0, 0, 0), 11: (1, 0, 0)}})
    add_action(empty, "Idle_Pupil", {"location": {1: (0, 0, 0)}})`;
const BY_EMPTY = 'm.feed("Base Color", m.node("TexGradient", m.node("TexCoord", object=empty).outputs["Object"]))';
const project = (mesh: string) => `${mesh}.modifiers.new("Project", "UV_PROJECT").projectors[0].object = empty`;
const onAndOff = (name: string) =>
  `add_action(card, "Walk_Warp", {'modifiers["Warp"].${name}': {1: False, 6: True, 11: False}})`;
const HEAT = `{'["heat"]': {1: 0.0, 6: 1.0, 11: 0.0}}`;
const readHeat = (type: string) =>
  `heat = m.node("Attribute", attribute_type="${type}", attribute_name="heat").outputs[2]
    m.feed("Base Color", m.ramp(heat, BLUE, RED))`;

describe("what moves or changes a material in a way that a game cannot is named", () => {
  const BY_WARP = 'a texture of material "Skin" with modifier "Warp" on "Card"';
  const SWITCHED = 'cannot switch modifier "Warp" on "Card"';
  test.each(
    [
      ["warped_pattern", `${CHECKER}; ${WARP}; ${THERE_AND_BACK}`, BY_WARP],
      [
        "warped_pair",
        `m.feed("Base Color", m.node("MixRGB", 0.5, m.picture(), m.picture(m.node("Mapping", m.uv(), None, None, (2, 2, 1)))))
    ${WARP}; ${THERE_AND_BACK}`,
        BY_WARP,
      ],
      ["projected", `${PICTURE}; ${SLIDING}; ${project("card")}`, 'with modifier "Project" on "Card"'],
      [
        "projected_at_rest",
        `${PICTURE}; ${EMPTY}; body.data.materials.append(m.data); skinning = body.modifiers[0]; body.modifiers.remove(skinning)
    ${project("body")}; body.modifiers.new("Armature", "ARMATURE").object = rig`,
        'with modifier "Project" on "Body"',
      ],
      ["by_empty", `${SLIDING}; ${BY_EMPTY}`, 'material "Skin" with "Pupil"'],
      ["by_loose_empty", `${SLIDING}; empty.parent = None; ${BY_EMPTY}`, 'material "Skin" with "Pupil"'],
      ["by_other_bone", `${EMPTY}; empty.parent_bone = "root"; ${BY_EMPTY}`, 'material "Skin" with "Pupil"'],
      ["warp_in_viewport", `${PICTURE}; ${WARP}; warp.offset = (0.5, 0); ${onAndOff("show_viewport")}`, SWITCHED],
      ["warp_in_render", `${PICTURE}; ${WARP}; warp.offset = (0.5, 0); ${onAndOff("show_render")}`, SWITCHED],
      [
        "shared_heat",
        `${readHeat("OBJECT")}; body.data.materials.append(m.data); card["heat"] = body["heat"] = 0.0
    add_driver(card, '["heat"]', "x", rig)`,
        'Card: ["heat"] in material "Skin"',
      ],
      [
        "layer_heat",
        `${readHeat("VIEW_LAYER")}; bpy.context.view_layer["heat"] = 0.0
    add_driver(bpy.context.view_layer, '["heat"]', "x", rig)`,
        '["heat"] in material "Skin"',
      ],
      [
        "swapped",
        `Material(card, "Other")
    add_action(card.data, "Walk_Swap", {f"polygons[{at}].material_index": {1: 0, 6: 1} for at in range(36)})`,
        ": Card: polygons[].material_index.",
      ],
    ].map(([id, python, text]) => [id, animated(id, python), text] as const),
  )("%s", async (_, made, text) => {
    await made.open("channel-lost");
    expect(made.findings("channel-lost")[0].message).toContain(text);
  });
});

describe("an object that places a texture is not named if it only rides with the mesh", () => {
  test.each(
    [
      ["riding_empty", `${EMPTY}; ${BY_EMPTY}`],
      ["riding_above", `${EMPTY}; empty.parent_bone = "arm"; ${BY_EMPTY}`],
      ["riding_projector", `${PICTURE}; ${EMPTY}; ${project("card")}`],
      ["riding_on_skin", `${EMPTY}; ${BY_EMPTY}; body.data.materials.append(m.data)`],
      ["unread_projector", `${SLIDING}; ${project("card")}`],
      ["still_warp", `${CHECKER}; ${WARP}; ${EMPTY}; warp.object_from, warp.object_to = empty, card`],
      ["warp_of_unread_map", `m.feed("Base Color", m.node("TexGradient")); ${WARP}; ${THERE_AND_BACK}`],
    ].map(([id, python]) => [id, animated(id, python)] as const),
  )("%s", async (_, made) => {
    await made.open();
  });
});

const returning = animated("returning", `${PICTURE}; ${WARP}; ${THERE_AND_BACK}; bpy.context.scene.frame_set(6)`);
test("a UV Warp that starts and ends on one value has it in other clips", async () => {
  const bundle = await returning.open();
  expect(await pointerAt(bundle, "Walk", 6, "offset")).toEqual(near(0.5, 0));
  expect(await pointerAt(bundle, "Idle", 6, "offset")).toEqual(near(0, 0));
});

describe("an Attribute node is followed to a property of", () => {
  test.each(
    [
      ["mesh_heat", "OBJECT", "card.data"],
      ["scene_heat", "VIEW_LAYER", "bpy.context.scene"],
      ["world_heat", "VIEW_LAYER", 'bpy.context.scene.world = bpy.data.worlds.new("Sky")'],
    ].map(([id, type, holder]) => {
      const keys = `holder = ${holder}; holder["heat"] = 0.0; add_action(holder, "Walk_Heat", ${HEAT})`;
      return [id, animated(id, `${readHeat(type)}; ${keys}; bpy.context.scene.frame_set(6)`)] as const;
    }),
  )("%s", async (_, made) => {
    const bundle = await made.open();
    expect(bundle.frames).toEqual({ Idle: 11, Walk: 11 });
    expect(await pointerAt(bundle, "Walk", 6, "baseColorFactor")).toEqual(near(1, 0, 0, 1));
    expect(await pointerAt(bundle, "Idle", 6, "baseColorFactor")).toEqual(near(0, 0, 1, 1));
  });
});

const overbright = animated(
  "overbright",
  `mix = m.node("MixRGB", 1, m.picture(), WHITE, blend_type="MULTIPLY"); m.feed("Base Color", mix)
    key_socket(mix.inputs[2], "Walk_Hit", {1: WHITE, 6: (4, 4, 4, 1), 11: WHITE})`,
);
test("a multiplier that goes above 1 is named, with its clip", async () => {
  await overbright.open("material-differs");
  expect(overbright.findings("material-differs")).toMatchObject([
    { clip: "Walk", message: expect.stringContaining('material "Skin" goes above 1') },
  ]);
});

describe("a driver can follow the keyed visibility of an empty", () => {
  test.each(
    ["hide_render", "hide_viewport"].map((path) => {
      const python = `${EMPTY}; add_action(empty, "Walk_Pupil", {"${path}": {1: False, 6: True, 11: False}})
    driver = card.driver_add("${path}").driver; variable = driver.variables.new(); driver.expression = variable.name
    variable.targets[0].id, variable.targets[0].data_path = empty, "${path}"
    bpy.context.scene.frame_set(6)`;
      return [path, animated(path, python)] as const;
    }),
  )("%s", async (_, made) => {
    const bundle = await made.open();
    const isShown = (clip: string, frame: number) => sizeOf(bundle, clip, frame, "Card") > 0.5;
    expect([isShown("Walk", 1), isShown("Walk", 7), isShown("Idle", 7)]).toEqual([true, false, true]);
  });
});
