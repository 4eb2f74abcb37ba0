import { expect, test } from "vitest";
import { sceneProject } from "../support/scenes.js";

// Each of these has 2^30 paths through its nodes. A search that follows them all never ends.
const { scene } = sceneProject();

const MATERIAL = `
slide(rig, "Walk")
image = add_texture(body, here + "skin.png")
# A texture of one colour would rightly be baked to a plain factor.
image.pixels[:4] = (1, 0.5, 0, 1)
image.save()
tree = body.data.materials[0].node_tree
shader, texture = tree.nodes["Principled BSDF"], tree.nodes["Image Texture"]

def diamonds(source, kind, inputs=(1, 2), prepare=lambda node: None):
    for _ in range(30):
        node = tree.nodes.new(kind)
        prepare(node)
        for index in inputs:
            tree.links.new(source, node.inputs[index])
        source = node.outputs[0]
    return source
`;

const CASES = {
  colours: `tree.links.new(diamonds(texture.outputs["Color"], "ShaderNodeMixRGB"), shader.inputs["Base Color"])`,
  shaders: `tree.links.new(diamonds(shader.outputs[0], "ShaderNodeMixShader"), tree.nodes["Material Output"].inputs[0])`,
  vectors: `tree.links.new(diamonds(tree.nodes.new("ShaderNodeUVMap").outputs[0], "ShaderNodeVectorMath", (0, 1)), texture.inputs[0])`,
  values: `
value = diamonds(texture.outputs["Alpha"], "ShaderNodeMath", (0, 1), lambda node: setattr(node, "operation", "MULTIPLY"))
for name in ("Alpha", "Roughness", "Metallic"):
    tree.links.new(value, shader.inputs[name])`,
  "dead-end": `diamonds(texture.outputs["Color"], "ShaderNodeMixRGB"); diamonds(shader.outputs[0], "ShaderNodeMixShader")`,
  groups: `
from linked_scenes import add_socket
group = bpy.data.node_groups.new("Blend", "ShaderNodeTree")
for side in ("INPUT", "INPUT", "OUTPUT"):
    add_socket(group, side, "Color")
start, mix, end = (group.nodes.new(kind) for kind in ("NodeGroupInput", "ShaderNodeMixRGB", "NodeGroupOutput"))
for source, target in ((start.outputs[0], mix.inputs[1]), (start.outputs[1], mix.inputs[2]), (mix.outputs[0], end.inputs[0])):
    group.links.new(source, target)
colour = diamonds(texture.outputs["Color"], "ShaderNodeGroup", (0, 1), lambda node: setattr(node, "node_tree", group))
tree.links.new(colour, shader.inputs["Base Color"])`,
};

for (const [name, python] of Object.entries(CASES)) {
  const built = scene(name, MATERIAL + python);
  test(`${name}: a material whose nodes branch and join 30 times keeps its texture`, async () => {
    const { json } = await built.open();
    expect(json.materials[0].pbrMetallicRoughness.baseColorTexture).toBeDefined();
  });
}
