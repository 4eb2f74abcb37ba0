import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { run, snapshot } from "../support/cli.js";
import { texelOf } from "../support/looks.js";
import { near, openBundle, sceneProject } from "../support/scenes.js";

const { root, scene, verify } = sceneProject();

/** `python` has the material `m` of a square `card`. `verify` then compares its colours with those that Cycles renders. */
function material(id: string, python: string, yaml?: string) {
  const setUp = "from nodes import *\nslide(rig, 'Walk')\ncard = add_card(rig)\nm = Material(card, is_blended=True)";
  const own = scene(id, `${setUp}\n${python.replace(/^ {4}/gm, "")}`, yaml);
  return {
    ...own,
    async open(...warnings: string[]) {
      const bundle = await own.open(...warnings);
      if (!yaml) expect(await verify(id)).toEqual([]);
      const json = bundle.json.materials.find(({ name }: { name: string }) => name === "Skin");
      return { bundle, json, pbr: json.pbrMetallicRoughness };
    },
  };
}

describe("an input that is one colour becomes a factor", () => {
  test.each(
    (
      [
        ["diffuse", 'm.show(m.node("BsdfDiffuse", (0.8, 0, 0, 1)))', [0.8, 0, 0, 1]],
        ["ramp_of_value", 'm.feed("Base Color", m.ramp(0.25, RED, BLUE))', [0.75, 0, 0.25, 1]],
        ["flat_ramp", 'm.feed("Base Color", m.ramp(m.node("TexNoise"), GREEN, GREEN))', [0, 1, 0, 1]],
        ["unknown_node", 'm.feed("Base Color", m.node("MixRGB", 1, RED, BLUE, blend_type="LIGHTEN"))', [1, 0, 1, 1]],
        ["hue", 'm.feed("Base Color", m.node("HueSaturation", 0.5 + 1 / 3, 1, 0.5, 1, RED))', [0, 0.5, 0, 1]],
        [
          "two_shaders",
          'm.show(m.node("MixShader", 0.25, m.node("BsdfDiffuse", RED), m.node("BsdfDiffuse", BLUE)))',
          [0.75, 0, 0.25, 1],
        ],
        [
          "see_through",
          'm.feed("Base Color", RED)\nm.show(m.node("MixShader", 0.5, m.node("BsdfTransparent"), m.bsdf))',
          [1, 0, 0, 0.5],
        ],
        [
          "in_group",
          'm.show(m.group(lambda tree, color: m.node("BsdfPrincipled", color, tree=tree), BLUE))',
          [0, 0, 1, 1],
        ],
        ["muted", 'm.feed("Base Color", m.node("Invert", 1, m.ramp(0, RED, RED), mute=True))', [1, 0, 0, 1]],
        [
          "object_color",
          'card.color = GREEN\nm.feed("Base Color", m.node("ObjectInfo").outputs["Color"])',
          [0, 1, 0, 1],
        ],
      ] as const
    ).map(([id, python, color]) => [id, material(id, python), color] as const),
  )("%s", async (_, made, color) => {
    const { bundle, json, pbr } = await made.open();
    expect(pbr.baseColorFactor).toEqual(near(...color));
    expect(json.alphaMode === "BLEND" || color[3] === 1).toBe(true);
    expect(bundle.json.images).toBeUndefined();
  });
});

const tinted = material(
  "tinted",
  `m.feed("Base Color", m.node("MixRGB", 1, m.picture(m.node("Mapping", m.uv(), (0.25, 0, 0), None, (2, 2, 1))), (0.5, 0.25, 1, 1), blend_type="MULTIPLY"))
    m.feed("Roughness", m.node("Math", m.node("SeparateColor", m.picture(is_data=True)).outputs[0], 0.5, operation="MULTIPLY"))
    m.feed(m.emission, m.picture()); m.feed("Emission Strength", 3)`,
);
test("a texture that is only multiplied and placed stays as it is", async () => {
  const { bundle, json, pbr } = await tinted.open();
  expect(pbr).toMatchObject({ baseColorFactor: [0.5, 0.25, 1, 1], roughnessFactor: 0.5 });
  expect(pbr.baseColorTexture.extensions.KHR_texture_transform).toEqual({ offset: [0.25, -1], scale: [2, 2] });
  expect(texelOf(bundle, pbr.baseColorTexture, 0.2, 0.2)).toEqual([255, 0, 0, 255]);
  expect([0.2, 0.7].map((u) => texelOf(bundle, pbr.metallicRoughnessTexture, u, 0.2)[1])).toEqual([255, 0]);
  expect(json.extensions.KHR_materials_emissive_strength.emissiveStrength).toBe(3);
});

const turned = material(
  "turned",
  'm.feed("Base Color", m.picture(m.node("Mapping", m.uv(), (0.1, 0.2, 0), (0, 0, 0.7), (1.5, 0.8, 1))))',
);
test("a turned texture has the colours that Cycles gives", async () => {
  const { pbr } = await turned.open();
  expect(pbr.baseColorTexture.extensions.KHR_texture_transform.rotation).toBeCloseTo(0.7);
});

const recoloured = material(
  "recoloured",
  `inverted = m.group(lambda tree, color: m.node("Invert", 1, color, tree=tree), m.picture(m.node("Mapping", m.uv(), None, None, (3, 3, 1))))
    m.feed("Base Color", inverted); m.feed("Alpha", m.picture(m.node("Mapping", m.uv(), None, None, (3, 3, 1)), [WHITE] * 3 + [(1, 1, 1, 0)]).outputs["Alpha"])`,
);
test("a recoloured texture is baked at its own size, and still repeats", async () => {
  const { bundle, pbr } = await recoloured.open();
  expect(pbr.baseColorTexture.extensions.KHR_texture_transform.scale).toEqual([3, 3]);
  expect(texelOf(bundle, pbr.baseColorTexture, 0.2, 0.2)).toEqual([0, 255, 255, 255]);
  expect(texelOf(bundle, pbr.baseColorTexture, 0.7, 0.7)[3]).toBe(0);
});

const GRADIENT = 'm.ramp(m.node("TexGradient"), RED, BLUE)';
const gradient = material(
  "gradient",
  `m.feed("Base Color", ${GRADIENT}); m.feed("Metallic", m.node("TexGradient").outputs[1])`,
);
test("a pattern is baked by the artist's UV map, if that can hold it", async () => {
  const { bundle, pbr } = await gradient.open();
  expect(Object.keys(bundle.meshesOf("Card")[0].geometry.attributes)).not.toContain("uv1");
  // In sRGB, 0.25 is 137 and 0.75 is 225.
  const [red, , blue] = texelOf(bundle, pbr.baseColorTexture, 0.25, 0.5);
  expect([red, blue]).toEqual([expect.closeTo(225, -0.5), expect.closeTo(137, -0.5)]);
  expect(texelOf(bundle, pbr.metallicRoughnessTexture, 0.25, 0.5)[2]).toBeCloseTo(64, -0.5);
});

const stacked = material(
  "stacked",
  `body.data.materials.append(m.data)
    m.feed("Base Color", m.ramp(m.node("TexNoise", None, 2), RED, BLUE))
    m.feed(m.emission, m.picture()); m.feed("Emission Strength", 0.2)`,
);
test("faces that share their UVs get an atlas, across all the meshes of the material", async () => {
  const { bundle, json, pbr } = await stacked.open();
  expect([pbr.baseColorTexture.texCoord, json.emissiveTexture.texCoord]).toEqual([1, undefined]);
  for (const mesh of ["Card", "Body"]) expect(bundle.meshesOf(mesh)[0].geometry.attributes.uv1).toBeDefined();
});

const bare = material("bare", `card.data.uv_layers.remove(card.data.uv_layers[0]); m.feed("Base Color", ${GRADIENT})`);
test("a mesh with no UV map gets the atlas as its first", async () => {
  expect((await bare.open()).pbr.baseColorTexture).toEqual({ index: 0 });
});

const masked = material(
  "masked",
  'm.show(m.node("MixShader", m.picture(None, [WHITE, (0, 0, 0, 1)] * 2), m.node("BsdfDiffuse", RED), m.node("Emission", GREEN, 4)))',
);
test("shaders that a texture mixes are baked, with a glow above 1 in the strength", async () => {
  const { bundle, json, pbr } = await masked.open();
  expect(
    texelOf(bundle, pbr.baseColorTexture, 0.7, 0.2)
      .slice(0, 3)
      .map((value, k) => value * pbr.baseColorFactor[k]),
  ).toEqual([255, 0, 0]);
  expect(json.extensions.KHR_materials_emissive_strength.emissiveStrength).toBeCloseTo(4);
});

const bumpy = material(
  "bumpy",
  'bump = m.node("Bump", 1, 1); m.feed(bump.inputs["Height"], m.node("TexGradient").outputs[1]); m.feed("Normal", bump)',
);
test("a bump becomes a normal map", async () => {
  const { bundle, json } = await bumpy.open();
  // The height rises by 1 over the card's metre, so the normal leans back by 45°.
  expect(texelOf(bundle, json.normalTexture, 0.5, 0.5)).toEqual(
    [37, 128, 218, 255].map((byte) => expect.closeTo(byte, -0.7)),
  );
});

const clipped = material(
  "clipped",
  'm.feed("Alpha", m.node("Math", m.picture(None, [WHITE, (1, 1, 1, 0.2)] * 2).outputs["Alpha"], 0.3, operation="GREATER_THAN"))',
);
test("an alpha that a Math node clips is a mask", async () => {
  expect((await clipped.open()).json).toMatchObject({ alphaMode: "MASK", alphaCutoff: expect.closeTo(0.3) });
});

const unlit = material("unlit", "m.show(m.picture())");
test("a colour that goes straight to the output is unlit", async () => {
  const { json, pbr } = await unlit.open();
  expect([json.extensions, pbr.baseColorTexture]).toEqual([{ KHR_materials_unlit: {} }, { index: 0 }]);
});

const toon = material(
  "toon",
  `band = m.ramp(m.node("ShaderToRGB", m.node("BsdfDiffuse", WHITE)), (0.1, 0.1, 0.1, 1), (0.9, 0.9, 0.9, 1))
    m.show(m.node("Emission", m.node("MixRGB", 1, m.picture(), band, blend_type="MULTIPLY")))`,
);
test("a toon shader gets its lit colour, and a warning", async () => {
  const { json, pbr } = await toon.open("material-differs");
  expect(toon.findings("material-differs")[0].message).toContain(
    'node "Shader to RGB" depends on the light or the view',
  );
  expect(pbr).toMatchObject({ baseColorFactor: near(0.9, 0.9, 0.9, 1), baseColorTexture: { index: 0 } });
  expect(json.emissiveFactor).toBeUndefined();
});

const rim = material(
  "rim",
  'm.feed("Base Color", m.node("MixRGB", m.node("LayerWeight").outputs["Facing"], m.picture(), WHITE))',
);
test("a rim is baked as it is on a surface that faces the view", async () => {
  const { bundle, pbr } = await rim.open("material-differs");
  expect(texelOf(bundle, pbr.baseColorTexture, 0.2, 0.2)).toEqual([255, 89, 89, 255]);
});

const effects = material(
  "effects",
  `m.feed(m.bsdf.inputs.get("Subsurface Weight") or m.bsdf.inputs["Subsurface"], 0.5)
    m.feed(m.bsdf.inputs.get("Coat Weight") or m.bsdf.inputs["Clearcoat"], m.node("Math", 0.25, 0.25))
    m.feed("IOR", m.node("TexNoise"))
    m.feed(m.tree.nodes["Material Output"].inputs["Displacement"], m.node("Displacement", m.node("TexNoise")))`,
);
test("every other input is carried or named", async () => {
  const { json } = await effects.open("material-differs");
  const { message } = effects.findings("material-differs")[0];
  for (const name of ["Subsurface", "pattern in its IOR", "Displacement"]) expect(message).toContain(name);
  expect(message).not.toMatch(/coat/i);
  expect(json.extensions.KHR_materials_clearcoat.clearcoatFactor).toBe(0.5);
});

const untextured = material("untextured", `m.feed("Base Color", ${GRADIENT})`, "export: { textures: none }");
test("with textures: none, a pattern gives its mean colour", async () => {
  const { bundle, pbr } = await untextured.open();
  expect([bundle.json.images, pbr.baseColorFactor]).toEqual([undefined, near(0.5, 0, 0.5, 1)]);
});

test("a second clean build bakes the same bytes", async () => {
  const ids = ["stacked", "bare", "recoloured", "bumpy"];
  await run(root, ["build", ...ids.map((id) => `characters/${id}`), "--out", "again", "--cache-dir", "other-cache"]);
  for (const id of ids) expect(snapshot(join(root, "again", id))).toEqual(snapshot(join(root, "out", id)));
});

const shrunk = material(
  "shrunk",
  `m.feed("Base Color", m.ramp(m.node("TexChecker").outputs["Fac"], RED, BLUE))
    card.scale = (0, 0, 0)`,
);
test("a prop that a scale of 0 hides is baked and verified as if it had its size", async () => {
  const { bundle, pbr } = await shrunk.open();
  const [red, green, blue] = texelOf(bundle, pbr.baseColorTexture, 0.1, 0.1);
  expect([red + blue, green]).toEqual([255, 0]);
});

/** Two copies of the card, a metre apart, and no longer the card itself. */
const COPIES = `inner, outer = bpy.data.collections.new("Inner"), bpy.data.collections.new("Outer")
    card.parent = None; bpy.context.scene.collection.objects.unlink(card); inner.objects.link(card)
    for x in (0, 2):
        copy = bpy.data.objects.new("Copy", None); outer.objects.link(copy)
        copy.instance_type, copy.instance_collection, copy.location = "COLLECTION", inner, (x, 0, 0)
    held = add_object("Held"); held.instance_type, held.instance_collection = "COLLECTION", outer
    parent_to_bone(held, rig, "hand")`;

const copies = material("copies", `m.feed("Base Color", ${GRADIENT})\n${COPIES}`);
test("each instance is baked with its own Generated coordinates", async () => {
  const { bundle, pbr } = await copies.open();
  const { position, uv } = bundle.meshesOf("Held")[0].geometry.attributes;
  const blueAt = (x: number) => {
    const isThere = (at: number) =>
      Math.abs(position.getX(at) - x) + Math.abs(Math.hypot(position.getY(at), position.getZ(at)) - 0.5) < 1e-3;
    const at = [...Array(position.count).keys()].filter(isThere)[0];
    return texelOf(bundle, pbr.baseColorTexture, uv.getX(at), 1 - uv.getY(at))[2];
  };
  // In sRGB, a sixth is 113 and a half is 188.
  expect([1 / 6, 0.5, 2 + 1 / 6, 2.5].map(blueAt)).toEqual(
    [113, 188, 113, 188].map((byte) => expect.closeTo(byte, -0.7)),
  );
});

const BY_OBJECT = 'm.feed("Base Color", m.node("TexGradient", m.node("TexCoord").outputs["Object"]))';
const apart = material("apart", `${BY_OBJECT}\n${COPIES}`);
const inPlace = material("in_place", `${BY_OBJECT}\n${COPIES}; held.instance_collection = inner`);
test("Object coordinates on instances are named, unless the instances have the object's own", async () => {
  await apart.open("material-differs");
  expect(apart.findings("material-differs")[0].message).toContain('"Texture Coordinate" is baked for the whole object');
  await inPlace.open();
});

const TONED = `tone = m.node("Attribute", attribute_type="VIEW_LAYER", attribute_name="tone").outputs[2]
    m.feed("Base Color", m.ramp(m.node("Math", m.node("TexGradient").outputs[1], tone, operation="ADD"), RED, BLUE))`;
const toned = material(
  "toned",
  `${TONED}; bpy.context.view_layer["tone"] = -1.0; save("retoned.blend"); bpy.context.view_layer["tone"] = 1.0`,
);
test("a bake reads the view layer's properties, and is made again when one changes", async () => {
  expect((await toned.open()).pbr.baseColorFactor).toEqual(near(0, 0, 1, 1));
  copyFileSync(join(root, "retoned.blend"), join(root, "characters/toned/toned.blend"));
  await run(root, ["build", "characters/toned", "--out", "retoned"]);
  const { json } = await openBundle(join(root, "retoned"), "toned");
  expect(json.materials[0].pbrMetallicRoughness.baseColorFactor).toEqual(near(1, 0, 0, 1));
});
