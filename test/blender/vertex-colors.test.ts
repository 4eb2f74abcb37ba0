import type { Mesh } from "three";
import { expect, test } from "vitest";
import { sceneProject } from "../support/scenes.js";

const { scene } = sceneProject();

// The black mask is the layer that is marked for rendering.
const PAINTED = `
import edits
slide(rig, "Walk")
for name, colour, domain in (("Mask", (0, 0, 0, 1), "CORNER"), ("Paint", (1, 0, 0, 1), "POINT")):
    layer = body.data.color_attributes.new(name, "FLOAT_COLOR", domain)
    layer.data.foreach_set("color", colour * len(layer.data))
layers = body.data.color_attributes
layers.active_color_index = layers.render_color_index = layers.find("Mask")
tree = edits.add_material(body, "Skin").node_tree

def show(layer, target):
    node = target.id_data.nodes.new("ShaderNodeVertexColor")
    node.layer_name = layer
    target.id_data.links.new(node.outputs["Color"], target)

base = edits.shader("Skin").inputs["Base Color"]
`;

const [WHITE, RED, BLACK] = ["1,1,1", "1,0,0", "0,0,0"];
const CASES: [string, string, Record<string, string[]>][] = [
  ["unused", "", { Skin: [WHITE] }],
  ["roughness", `show("Mask", edits.shader("Skin").inputs["Roughness"])`, { Skin: [WHITE] }],
  ["marked", `show("", base)`, { Skin: [BLACK] }],
  ["unmarked", `show("Paint", base)`, { Skin: [RED] }],
  [
    "corners",
    `show("Mask", base)
for corner in body.data.polygons[-1].loop_indices:
    layers["Mask"].data[corner].color = (1, 0, 0, 1)`,
    { Skin: [BLACK, RED] },
  ],
  [
    "one-of-two",
    `show("Paint", base)\nedits.add_material(body, "Cloth")\nbody.data.polygons[0].material_index = 1`,
    { Skin: [RED], Cloth: [WHITE] },
  ],
  [
    "one-each",
    `show("Paint", base)
edits.add_material(body, "Cloth")
show("Mask", edits.shader("Cloth").inputs["Base Color"])
body.data.polygons[0].material_index = 1`,
    { Skin: [RED], Cloth: [BLACK] },
  ],
];

for (const [name, python, tints] of CASES) {
  const built = scene(name, PAINTED + python);
  test(`${name}: vertex colours tint only the materials that show them`, async () => {
    const found: Record<string, string[]> = {};
    (await built.open()).gltf.scene.traverse((node) => {
      const { isMesh, geometry, material } = node as Mesh;
      if (!isMesh || Array.isArray(material)) return;
      const colors = geometry.getAttribute("color");
      const used = Array.from(geometry.index?.array ?? [], (vertex) =>
        colors ? [colors.getX(vertex), colors.getY(vertex), colors.getZ(vertex)].join() : WHITE,
      );
      found[material.name] = [...new Set(used)].sort();
    });
    expect(found).toEqual(tints);
  });
}
