import { copyFileSync, cpSync, mkdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { NodeIO, type Primitive } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sha256 } from "../../src/cache/digest.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, snapshot, writeFiles } from "../support/cli.js";
import { blenderVersion } from "../support/machine.js";
import { gltfErrors } from "../support/validate-gltf.js";
import { WarmBuilder } from "../support/warm-builder.js";

const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);

const SCENE = `
from surfaces import *
RED, GREEN, GREY = (1, 0, 0, 1), (0, 1, 0, 1), (0.5, 0.5, 0.5, 1)
here = "characters/hero/"
rig, body = new_character()
slide(rig, "Walk")
for name, lift in (("Up", 1), ("Down", -1)):
    add_shape_key(body, name, (0, 0, lift)).value = 0
add_hinge(rig, "Flat", smooth=False)
add_hinge(rig, "Smooth", smooth=True)
crate = add_boxes("Crate", [(0, 0, 0)])
crate.parent = rig
smooth_by_angle(crate, 0.5)

sheet = add_sheet(rig, "Sheet", 3)
add_uv_map(sheet, "Wide", lambda x, z: (x / 8, z / 2))
add_uv_map(sheet, "Tall", lambda x, z: (z * 3, x))
add_uv_map(sheet, "Unused", lambda x, z: (0, 0))
for face in sheet.data.polygons:
    face.material_index = face.index
# An sRGB image in an input that takes a number would be baked, since glTF reads such a texture as it is stored.
def as_numbers(image):
    image.colorspace_settings.name = "Non-Color"
    return image
skin = load_image(here + "skin.png", RED)
add_material(sheet, "Skin", Base_Color=skin, Roughness=as_numbers(load_image(here + "rough.tga", GREY, 8, "TARGA")))
coat = add_material(sheet, "Coat", Base_Color=load_image(here + "coat.jpg", GREEN, 8, "JPEG"))
read_uvs_from(coat[0], "ShaderNodeUVMap", uv_map="Tall")
packed = load_image("packed.png", (0, 0, 1, 1))
packed.pack()
metal = as_numbers(load_image(here + "metal.png", RED))
add_material(sheet, "Boots", Base_Color=packed, Occlusion=load_image(here + "shade.png", GREY), Metallic=metal)
add_material(add_sheet(rig, "Worn", 1), "Worn", Roughness=load_image(here + "worn.tga", GREY, 8, "TARGA"))
sheet.data.attributes.new("_heat", "INT", "FACE").data.foreach_set("value", [5, 6, 7])

if bpy.app.version >= (4, 1):
    tiles = add_sheet(rig, "Tiles", 2)
    add_uv_map(tiles, "Tiled", lambda x, z: (x // 2 + 0.25 + x % 2 / 2, 0.25 + z / 2))
    write_image(here + "tile.1002.png", GREEN)
    tiled = load_image(here + "tile.1001.png", (1, 1, 0, 1))
    tiled.source = "TILED"
    if len(tiled.tiles) == 1:
        tiled.tiles.new(1002)
    add_material(tiles, "Tiles", Base_Color=tiled)
save(here + "hero.blend")
write_image("repainted.png", (1, 0, 1, 1), 16)
write_image("repainted.tga", GREEN, 8, "TARGA")
bpy.ops.export_scene.gltf(filepath=os.path.abspath("stock.glb"), export_format="GLB", export_animations=False)

def variant(name, edit):
    load(here + "hero.blend")
    edit(bpy.data)
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(name + ".blend"), copy=True, relative_remap=False)

def repack(data):
    with open("repainted.png", "rb") as file:
        content = file.read()
    data.images["packed.png"].pack(data=content, data_len=len(content))

variant("key", lambda data: setattr(data.objects["Body"].data.shape_keys.key_blocks["Down"].data[0].co, "x", 3))
variant("new key", lambda data: setattr(add_shape_key(data.objects["Body"], "Left", (1, 0, 0)), "value", 0))
variant("vertex", lambda data: setattr(data.objects["Sheet"].data.vertices[0].co, "y", 1))
variant("material", lambda data: setattr(data.materials["Coat"], "use_backface_culling", True))
variant("packed", repack)
variant("angle", lambda data: set_smoothing_angle(data.objects["Crate"], 2.0))
variant("node", lambda data: setattr(data.node_groups["Nodes"].nodes["Compare"], "operation", "GREATER_THAN"))
`;

/** Each corner's position, with the values of one attribute there, rounded to a thousandth. */
function valuesOf(primitive: Primitive, name: string, from = primitive.getAttribute(name)) {
  const rounded = (values: number[]) => values.map((value) => Math.round(value * 1000) / 1000 + 0);
  return [...(primitive.getIndices()?.getArray() ?? [])].map((index) => ({
    at: rounded(primitive.getAttribute("POSITION")?.getElement(index, []) ?? []),
    value: rounded(from?.getElement(index, []) ?? []),
  }));
}

describe.each(["3.4", "4.3", "5.2"] as const)("Blender %s", (version) => {
  const blender = blenderVersion(version);
  const root = temporaryFolder();
  const scene = join(root, "scene");
  const builder = new WarmBuilder();

  async function build(project: string) {
    const { events } = await builder.build(project, { blender });
    const { glb } = readPublished(join(project, "out"), "hero");
    expect(await gltfErrors(glb)).toEqual([]);
    const model = (await io.readBinary(glb)).getRoot();
    const isFromBlender = ({ kind }: { kind: string }) =>
      /^(mesh|shape key|materials.*|baked material|texture|poses)$/.test(kind);
    return {
      model,
      primitivesOf: (name: string) =>
        model.listMeshes().flatMap((mesh) => (mesh.getName() === name ? mesh.listPrimitives() : [])),
      made: events.filter((event) => event.event === "explain").filter(isFromBlender),
      warnings: events.filter((event) => event.event === "diagnostic"),
    };
  }

  function copyOfScene(name: string): string {
    cpSync(scene, join(root, name), { recursive: true });
    return join(root, name);
  }

  let built: Awaited<ReturnType<typeof build>>;
  beforeAll(async () => {
    mkdirSync(scene);
    await inBlender(scene, SCENE, blender);
    built = await build(scene);
  });
  afterAll(async () => {
    await builder.close();
    removeFolder(root);
  });

  test("each material gets its own faces, and the UV maps up to the last that it reads", () => {
    const [skin, coat, boots] = built.primitivesOf("Sheet");
    expect([skin, coat, boots].map((each) => each.getMaterial()?.getName())).toEqual(["Skin", "Coat", "Boots"]);
    expect([skin, coat].map((each) => each.listSemantics().filter((name) => name.startsWith("TEX")).length)).toEqual([
      1, 2,
    ]);
    expect(valuesOf(coat, "TEXCOORD_0").map(({ at }) => at[0] >= 2 && at[0] <= 3)).toEqual(Array(6).fill(true));
    for (const { at, value } of valuesOf(boots, "TEXCOORD_0")) expect(value).toEqual([at[0] / 8, 1 - at[1] / 2]);
    for (const { at, value } of valuesOf(coat, "TEXCOORD_1")) expect(value).toEqual([at[1] * 3, 1 - at[0]]);
  });

  test("the textures are the very files that Blender's exporter writes", async () => {
    const stock = (await io.read(join(scene, "stock.glb"))).getRoot();
    const [ours, theirs] = [built.model, stock].map((model) =>
      model
        .listTextures()
        .filter((texture) => texture.getName() !== "worn")
        .map((texture) => `${texture.getName()} ${sha256(texture.getImage() ?? "")}`)
        .sort(),
    );
    expect(ours).toEqual(theirs);
    expect(ours).toContain(`coat ${sha256(readFileSync(join(scene, "characters/hero/coat.jpg")))}`);
  });

  test.skipIf(version === "3.4")("each UDIM tile gets its faces, with their UVs moved into it", () => {
    const tiles = built.primitivesOf("Tiles");
    expect(tiles).toHaveLength(2);
    for (const [index, tile] of tiles.entries()) {
      const file = readFileSync(join(scene, `characters/hero/tile.${1001 + index}.png`));
      expect(sha256(tile.getMaterial()?.getBaseColorTexture()?.getImage() ?? "")).toBe(sha256(file));
      for (const { at, value } of valuesOf(tile, "TEXCOORD_0"))
        expect(value).toEqual([0.25 + (at[0] - 2 * index) / 2, 0.75 - at[1] / 2]);
    }
  });

  test("a shape key splits the vertices of a flat edge that it folds, and turns a smooth one by half", () => {
    const [[flat], [smooth]] = [built.primitivesOf("Flat"), built.primitivesOf("Smooth")];
    const turns = (hinge: Primitive) => valuesOf(hinge, "", hinge.listTargets()[0].getAttribute("NORMAL"));
    expect([flat, smooth].map((hinge) => hinge.getAttribute("POSITION")?.getCount())).toEqual([8, 6]);
    expect(turns(flat).map(({ value }) => value)).toEqual([...Array(6).fill([0, 0, 0]), ...Array(6).fill([-1, -1, 0])]);
    const byX = [0, Math.PI / 4, Math.PI / 2].map((angle) => [-Math.sin(angle), Math.cos(angle) - 1, 0]);
    for (const { at, value } of turns(smooth)) expect(value).toEqual(byX[at[0]].map((each) => expect.closeTo(each, 2)));
  });

  test("the exporter's options still decide what a mesh carries", async () => {
    const project = copyOfScene("options");
    const exporter = "{ export_attributes: true, export_morph_normal: false }";
    writeFiles(project, { "characters/hero/character.yaml": `export: { exporter: ${exporter} }` });
    const { primitivesOf } = await build(project);
    const heat =
      primitivesOf("Sheet")[0]
        .listSemantics()
        .find((name) => name.endsWith("_HEAT")) ?? "";
    expect(primitivesOf("Sheet").map((each) => valuesOf(each, heat)[0].value)).toEqual([[5], [6], [7]]);
    expect(primitivesOf("Flat")[0].listTargets()[0].listSemantics()).toEqual(["POSITION"]);
    expect(primitivesOf("Flat")[0].getAttribute("POSITION")?.getCount()).toBe(6);
  });

  test("an image that Blender cannot read is named, and left out", async () => {
    const project = copyOfScene("damaged");
    truncateSync(join(project, "characters/hero/coat.jpg"), 10);
    const { primitivesOf, warnings } = await build(project);
    expect(warnings).toMatchObject([{ code: "texture-unreadable", message: expect.stringContaining('"coat.jpg"') }]);
    expect(primitivesOf("Sheet").map((each) => Boolean(each.getMaterial()?.getBaseColorTexture()))).toEqual([
      true,
      false,
      true,
    ]);
  });

  test.each([
    ["a shape key", "key.blend", "hero.blend", ["shape key Body: Down"]],
    ["a vertex", "vertex.blend", "hero.blend", ["mesh Sheet"]],
    ["the angle of Smooth by Angle", "angle.blend", "hero.blend", ["mesh Crate"]],
    ["a node of Smooth by Angle", "node.blend", "hero.blend", ["mesh Crate"]],
    ["a material", "material.blend", "hero.blend", ["materials", "materials with their images"]],
    ["a packed texture", "packed.blend", "hero.blend", ["texture packed.png"]],
    ["a texture", "repainted.tga", "rough.tga", ["texture rough.tga"]],
    ["an image that is baked", "repainted.tga", "worn.tga", ["baked material Worn"]],
    // Its size decides whether it shares a texture with the metal.
    [
      "an occlusion map",
      "repainted.png",
      "shade.png",
      ["materials with their images", "texture metal.png", "texture shade.png"],
    ],
    // Each clip holds a weight for every shape key.
    ["the list of shape keys", "new key.blend", "hero.blend", ["poses Walk", "shape key Body: Left"]],
  ])(
    "after a change to %s, Blender makes that part alone, and the result is a clean build's",
    async (name, from, to, parts) => {
      const project = copyOfScene(name);
      copyFileSync(join(scene, from), join(project, "characters/hero", to));
      const { made } = await build(project);
      expect(made.map(({ kind, subject = "" }) => `${kind} ${subject}`.trim()).sort()).toEqual(parts);
      const incremental = snapshot(join(project, "out"));
      expect(incremental).not.toEqual(snapshot(join(scene, "out")));
      for (const folder of ["out", ".clipwright"]) removeFolder(join(project, folder));
      await build(project);
      expect(snapshot(join(project, "out"))).toEqual(incremental);
    },
  );
});
