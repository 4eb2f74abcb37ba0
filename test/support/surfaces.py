"""Scenes for the tests of how meshes, materials and textures are read."""

import os

import bpy
from kit import add_object
from linked_scenes import Nodes


def add_sheet(rig, name, quads):
    """A row of separate squares of 1 m in Blender's XZ plane. The square at index n starts at x = 2n."""
    corners = [(2 * n + x, 0, z) for n in range(quads) for x, z in ((0, 0), (1, 0), (1, 1), (0, 1))]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners, [], [range(4 * n, 4 * n + 4) for n in range(quads)])
    item = add_object(name, mesh)
    item.parent = rig
    return item


def add_uv_map(item, name, place):
    """`place` gives the UV for a position's x and z."""
    mesh = item.data
    layer = mesh.uv_layers.new(name=name)
    for corner in mesh.loops:
        x, _, z = mesh.vertices[corner.vertex_index].co
        layer.data[corner.index].uv = place(x, z)


def write_image(path, color, size=4, file_format="PNG"):
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    made = bpy.data.images.new("made", size, size, alpha=True)
    made.pixels = list(color) * size * size
    made.filepath_raw, made.file_format = os.path.abspath(path), file_format
    made.save()
    bpy.data.images.remove(made)


def load_image(path, color, size=4, file_format="PNG"):
    write_image(path, color, size, file_format)
    return bpy.data.images.load(os.path.abspath(path))


def add_material(item, name, **images):
    """Each keyword is an input of the shader, with _ for a space. Returns the material's image nodes."""
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    item.data.materials.append(material)
    tree = material.node_tree
    nodes = []
    for socket, image in images.items():
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = image
        tree.links.new(node.outputs["Color"], _input(tree, socket.replace("_", " ")))
        nodes.append(node)
    return nodes


def _input(tree, name):
    if name != "Occlusion":
        return tree.nodes["Principled BSDF"].inputs[name]
    group = bpy.data.node_groups.get("glTF Material Output")
    if not group:
        group = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
        group.nodes.new("NodeGroupOutput")
        if hasattr(group, "interface"):
            group.interface.new_socket(name, socket_type="NodeSocketFloat")
        else:
            group.inputs.new("NodeSocketFloat", name)
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    return node.inputs[name]


def read_uvs_from(node, kind, **settings):
    source = node.id_data.nodes.new(kind)
    for name, value in settings.items():
        setattr(source, name, value)
    node.id_data.links.new(source.outputs["Vector" if kind == "ShaderNodeAttribute" else "UV"], node.inputs[0])


def add_hinge(rig, name, smooth):
    """Two squares that share an edge and lie flat. The shape key Fold stands the second one upright."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(x, y, 0) for x in range(3) for y in range(2)], [], [(0, 2, 3, 1), (2, 4, 5, 3)])
    mesh.polygons.foreach_set("use_smooth", [smooth] * 2)
    item = add_object(name, mesh)
    item.parent = rig
    item.shape_key_add(name="Basis")
    fold = item.shape_key_add(name="Fold", from_mix=False)
    fold.value = 0
    for index in (4, 5):
        fold.data[index].co = (1, index - 4, 1)
    return item


def smooth_by_angle(item, angle):
    """A tree like Blender's Smooth by Angle, which 3.4 can run too."""
    nodes = Nodes("GeometryNodeSetShadeSmooth").put_on(item)
    compare = nodes.add("FunctionNodeCompare")
    compare.operation = "LESS_EQUAL"
    nodes.link(nodes.add("GeometryNodeInputMeshEdgeAngle").outputs[0], compare.inputs[0])
    nodes.link(compare.outputs[0], nodes.node.inputs["Shade Smooth"])
    nodes.feed(compare.inputs[1], "Float", angle)


def set_smoothing_angle(item, angle):
    modifier = item.modifiers["Nodes"]
    name = modifier.node_group.nodes["Group Input"].outputs[1].identifier
    if hasattr(modifier, "properties"):
        getattr(modifier.properties.inputs, name).value = angle
    else:
        modifier[name] = angle
