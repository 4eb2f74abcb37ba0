"""Characters that read an image in ways that are easy to miss. Each is a project of its own."""

import os

import bpy
import edits
from kit import add_boxes, add_texture, new_character, parent_to_bone, save, save_library, slide, use_library


def write_grey(path, grey):
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    image = edits.paint("Scratch", [grey] * 3)
    image.filepath_raw, image.file_format = os.path.abspath(path), "PNG"
    image.save()
    bpy.data.images.remove(image)


def add_socket(tree, side, kind):
    if hasattr(tree, "interface"):
        return tree.interface.new_socket(kind, in_out=side, socket_type=f"NodeSocket{kind}")
    return (tree.inputs if side == "INPUT" else tree.outputs).new(f"NodeSocket{kind}", kind)


class Nodes:
    """A tree that passes its geometry through one node."""

    def __init__(self, kind, inner=None):
        self.tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
        self.add, self.link = self.tree.nodes.new, self.tree.links.new
        for side in ("INPUT", "OUTPUT"):
            add_socket(self.tree, side, "Geometry")
        self.inputs, self.node = self.add("NodeGroupInput"), self.add(kind)
        if inner:
            self.node.node_tree = inner.tree
        self.link(self.inputs.outputs[0], self.node.inputs[0])
        self.link(self.node.outputs[0], self.add("NodeGroupOutput").inputs[0])

    def put_on(self, item):
        self.modifier = item.modifiers.new("Nodes", "NODES")
        self.modifier.node_group = self.tree
        return self

    def feed(self, target, kind, value):
        """From an input of the modifier."""
        name = add_socket(self.tree, "INPUT", kind).identifier
        self.link(self.inputs.outputs[1], target)
        if hasattr(self.modifier, "properties"):
            getattr(self.modifier.properties.inputs, name).value = value
        else:
            self.modifier[name] = value


def offset_by(image):
    nodes = Nodes("GeometryNodeSetPosition")
    nodes.texture = nodes.add("GeometryNodeImageTexture")
    nodes.texture.inputs["Image"].default_value = image
    nodes.link(nodes.texture.outputs["Color"], nodes.node.inputs["Offset"])
    return nodes


def displace(item, image):
    texture = item.modifiers.new("Hills", "DISPLACE").texture = bpy.data.textures.new("Hills", "IMAGE")
    texture.image = image
    return texture


def painted_spike(image):
    spike = add_boxes("Spike", [(0, 0, 4)])
    edits.add_material(spike, "Paint", image)
    return spike


def ground_under(follower):
    ground = follower.constraints.new("SHRINKWRAP").target = add_boxes("Ground", [(0, 3, 0)], size=2)
    return ground


def material_input(rig, body, image):
    nodes = Nodes("GeometryNodeSetMaterial").put_on(body)
    nodes.feed(nodes.node.inputs["Material"], "Material", painted_spike(image).data.materials[0])


def image_input(rig, body, image):
    nodes = offset_by(None).put_on(body)
    nodes.feed(nodes.texture.inputs["Image"], "Image", image)


def object_input(rig, body, image):
    nodes = Nodes("GeometryNodeJoinGeometry").put_on(body)
    info = nodes.add("GeometryNodeObjectInfo")
    nodes.link(info.outputs["Geometry"], nodes.node.inputs[0])
    nodes.feed(info.inputs[0], "Object", painted_spike(image))


def collection_input(rig, body, image):
    nodes = Nodes("GeometryNodeJoinGeometry").put_on(body)
    info, realize = nodes.add("GeometryNodeCollectionInfo"), nodes.add("GeometryNodeRealizeInstances")
    nodes.link(info.outputs[0], realize.inputs[0])
    nodes.link(realize.outputs[0], nodes.node.inputs[0])
    spikes = bpy.data.collections.new("Spikes")
    spikes.objects.link(painted_spike(image))
    nodes.feed(info.inputs[0], "Collection", spikes)


def inner_group(rig, body, image):
    Nodes("GeometryNodeGroup", offset_by(image)).put_on(body)


def ground_nodes(rig, body, image):
    offset_by(image).put_on(ground_under(rig.pose.bones["hand"]))


def ground_displace(rig, body, image):
    displace(ground_under(rig.pose.bones["hand"]), image)


def prop_ground(rig, body, image):
    prop = add_boxes("Prop", [(0, 0, 0)])
    parent_to_bone(prop, rig, "hand")
    displace(ground_under(prop), image)


def sequence(rig, body, image):
    first = image.filepath.replace("paint.png", "paint1.png")
    write_grey(first, 0)
    image.filepath, image.source = first, "SEQUENCE"
    edits.put(displace(body, image).image_user, frame_duration=1, frame_offset=1, use_auto_refresh=True)


SCENES = (material_input, image_input, object_input, collection_input, inner_group)
SCENES += (ground_nodes, ground_displace, prop_ground, sequence)


def write_all():
    for name, grey in (("dark", 0.1), ("middle", 0.5), ("light", 0.9)):
        write_grey(f"{name}.png", grey)
    for make in SCENES:
        folder = f"{make.__name__.replace('_', '-')}/characters/hero"
        rig, body = new_character()
        slide(rig, "Walk", 0.1, (1, 3))
        write_grey(f"{folder}/paint.png", 0)
        make(rig, body, bpy.data.images.load(os.path.abspath(f"{folder}/paint.png")))
        save_relative(f"{folder}/hero.blend")

    rig, body = new_character()
    add_texture(body, "art/_shared/skin.png").filepath_raw = "//../_shared/skin.png"
    save_library("art/_shared/rig.blend")
    slide(rig, "Walk")
    save("art/textured/textured.blend")
    slide(use_library("art/_shared/rig.blend"), "Walk")
    save_relative("art/borrower/borrower.blend")


def save_relative(path):
    save(path)
    bpy.ops.file.make_paths_relative()
    save(path)
