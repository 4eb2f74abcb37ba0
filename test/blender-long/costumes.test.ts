import { join } from "node:path";
import { expect, test } from "vitest";
import { openInThree } from "../support/against-mixer.js";
import { near, sceneProject } from "../support/scenes.js";
import { drawnIn, namesDrawnIn } from "../support/worn.js";

const { root, scene, verify } = sceneProject();

const hero = scene(
  "hero",
  `
  def paint(name, colour):
      material = bpy.data.materials.new(name)
      material.use_nodes = material.use_fake_user = True
      material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = colour
      return material

  def key_roughness(material, action, last):
      path = 'nodes["Principled BSDF"].inputs["Roughness"].default_value'
      add_action(material.node_tree, action, {path: {1: 0, 11: last}})

  skin, gold = paint("Skin", (0, 1, 0, 1)), paint("Gold", (1, 1, 1, 1))
  body.data.materials.append(skin)
  picture = gold.node_tree.nodes.new("ShaderNodeTexImage")
  picture.image = bpy.data.images.new("gold", 4, 4)
  picture.image.pixels = [1, 0.8, 0, 1] * 16
  picture.image.pack()
  mapping = gold.node_tree.nodes.new("ShaderNodeUVMap")
  mapping.uv_map = body.data.uv_layers.new(name="Second").name
  gold.node_tree.links.new(mapping.outputs[0], picture.inputs[0])
  gold.node_tree.links.new(picture.outputs[0], gold.node_tree.nodes["Principled BSDF"].inputs["Base Color"])
  tree = paint("Checked", (1, 1, 1, 1)).node_tree
  tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
  paint("Plain", (1, 1, 1, 1))

  cap, helmet, armour = add_boxes("Cap", [(0, 0, 0)]), add_boxes("Helmet", [(0, 0, 0)], 0.4), add_skin(rig, "Armour")
  parent_to_bone(cap, rig, "hand")
  parent_to_bone(helmet, rig, "hand")
  add_boxes("Feather", [(0, 0, 0)]).parent = cap
  cap.data.materials.append(paint("Felt", (0, 0, 1, 1)))
  add_shape_key(helmet, "Dent", (0, 0, 0.5))
  outer, inner = bpy.data.collections.new("Knight"), bpy.data.collections.new("Plates")
  bpy.context.scene.collection.children.link(outer)
  outer.children.link(inner)
  for item in (helmet, armour):
      bpy.context.scene.collection.objects.unlink(item)
      inner.objects.link(item)
  outer.hide_render = outer.hide_viewport = True

  rig["ghost"] = 0
  sheet = add_skin(rig, "Sheet")
  switch = sheet.driver_add("hide_render").driver
  switch.variables.new().targets[0].id = rig
  switch.variables[0].targets[0].data_path = '["ghost"]'
  switch.expression = "1 - var"
  sheet.hide_render = True

  slide(rig, "Slide")
  add_action(armour, "Slide_Armour", {"hide_render": {1: False, 6: True, 11: False}}, "CONSTANT")
  add_action(helmet.data.shape_keys, "Slide_Helmet", {'key_blocks["Dent"].value': {1: 0, 11: 1}})
  key_roughness(skin, "Slide_Skin", 1)
  key_roughness(gold, "Slide_Gold", 0.5)`,
  `
layout: markers
clips: { Slide: { range: [1, 11] } }
costumes:
  knight: { collection: Knight, replaces: [Cap] }
  ghost: { objects: [She*], replaces: [Body, Cap, Feather] }
palettes:
  red: { Skin: "#ff0000" }
  gold: { Skin: Gold }
  plain: { Skin: Plain, Felt: Checked }`,
);

async function onFrame(frame: number) {
  const instance = (await openInThree(join(root, "out"), "hero")).model.createInstance();
  instance.player.play("Slide");
  instance.update((frame - 1) / 60);
  return instance;
}

test("a plain loader shows only the default costume, on every frame", async () => {
  const bundle = await hero.open("channel-lost");
  expect(bundle.data.costumes).toEqual({
    default: ["Body", "Cap", "Feather"],
    knight: ["Armour", "Body", "Feather", "Helmet"],
    ghost: ["Sheet"],
  });
  for (const frame of [1, 6, 11]) {
    bundle.show("Slide", frame);
    expect(namesDrawnIn(bundle.gltf.scene)).toEqual(["Body", "Cap", "Feather"]);
  }
  expect(await verify("hero")).toEqual([]);
});

test("a costume's meshes are skinned, morphed and hidden by the clips", async () => {
  const instance = await onFrame(11);
  instance.setCostume("knight");
  const drawn = drawnIn(instance.object);
  // The feather stays, though it is attached to the cap.
  expect(Object.keys(drawn).sort()).toEqual(["Armour", "Body", "Feather", "Helmet"]);
  expect(drawn.Armour.box).toEqual(near(-0.1, 0.4, -0.1, 1.1, 2.6, 0.1));
  expect(drawn.Helmet.box).toEqual(near(0.8, 2.8, 0.3, 1.2, 3.2, 0.7));

  const midway = await onFrame(7);
  midway.setCostume("knight");
  expect(namesDrawnIn(midway.object)).toEqual(["Body", "Feather", "Helmet"]);
  midway.setCostume("ghost");
  midway.update(4 / 60);
  expect(namesDrawnIn(midway.object)).toEqual(["Sheet"]);
});

test("a palette's materials animate, or a warning says that they do not", async () => {
  const instance = await onFrame(11);
  const shown = (palette: string) => {
    instance.setPalette(palette);
    const { name, color, roughness } = drawnIn(instance.object).Body.material;
    return [name, color.getHexString(), Number(roughness.toFixed(3))];
  };
  expect(["red", "gold", "plain", "default"].map(shown)).toEqual([
    ["Skin_red", "ff0000", 1],
    ["Gold", "ffffff", 0.5],
    ["Plain", "ffffff", 0.5],
    ["Skin", "00ff00", 1],
  ]);
  expect(hero.findings("channel-lost")).toMatchObject([{ message: expect.stringContaining('"plain"'), line: 10 }]);
});

test("a material that only a palette shows gets its UV map, and is baked on the faces that it will have", async () => {
  const { json, meshesOf } = await hero.open("channel-lost");
  const checked = json.materials.find(({ name }: { name: string }) => name === "Checked");
  expect(checked.pbrMetallicRoughness.baseColorTexture).toBeDefined();
  // The kit's own UV map has every face in one place.
  const { uv } = meshesOf("Cap")[0].geometry.attributes;
  expect(new Set(Array.from({ length: uv.count }, (_, at) => `${uv.getX(at)} ${uv.getY(at)}`)).size).toBe(24);

  const gold = json.materials.find(({ name }: { name: string }) => name === "Gold");
  const { texCoord = 0 } = gold.pbrMetallicRoughness.baseColorTexture;
  expect(meshesOf("Body")[0].geometry.attributes).toHaveProperty(texCoord === 0 ? "uv" : `uv${texCoord}`);
});
