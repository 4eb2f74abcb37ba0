"""Makes a bone or an object for each node. They all stay at the origin, and the exporter is told where they are."""

from typing import Any

import bpy

from .fbx_materials import add_materials
from .packed_numbers import unpack_numbers
from .protocol.fbx import Mesh, Node, Scene

# This custom property holds the index of a bone's or an object's node.
NODE = "clipwright_node"
WIDEST_SLIDER = 10


def add_objects(scene: Scene) -> tuple[Any, list[Any]]:
    """Returns the armature, and the shape keys in the order of the scene's weights."""
    nodes = scene["nodes"]
    armature = _link(bpy.data.objects.new("Clipwright", bpy.data.armatures.new("Clipwright")))
    bones = _add_bones(armature, nodes)
    materials = add_materials(scene)
    objects: dict[int, Any] = {}
    shape_keys: list[Any] = []
    for index, node in enumerate(nodes):
        if node["isJoint"]:
            continue
        mesh = node["mesh"]
        item = _link(bpy.data.objects.new(node["name"], mesh and _add_mesh(node["name"], mesh, materials)))
        item[NODE] = index
        objects[index] = item
        if node["parent"] in bones:
            item.parent, item.parent_type, item.parent_bone = armature, "BONE", bones[node["parent"]]
        else:
            item.parent = objects.get(node["parent"])
        if mesh:
            _skin(item, mesh, armature, bones)
            shape_keys += _add_shape_keys(item, mesh)
    return armature, shape_keys


def _link(item: Any) -> Any:
    bpy.context.scene.collection.objects.link(item)
    return item


def _add_bones(armature: Any, nodes: list[Node]) -> dict[int, str]:
    """Returns the name of each joint's bone, which Blender may have shortened."""
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones: dict[int, Any] = {}
    for index, node in enumerate(nodes):
        if node["isJoint"]:
            bone = bones[index] = armature.data.edit_bones.new(node["name"])
            bone.tail = (0, 1, 0)
            bone[NODE] = index
    for index, bone in bones.items():
        bone.parent = bones.get(nodes[index]["parent"])
    names = {index: bone.name for index, bone in bones.items()}
    bpy.ops.object.mode_set(mode="OBJECT")
    return names


def _add_mesh(name: str, source: Mesh, materials: list[Any]) -> Any:
    mesh = bpy.data.meshes.new(name)
    triangles = unpack_numbers(source["triangles"], "<i4").reshape(-1, 3)
    mesh.from_pydata(unpack_numbers(source["positions"]).reshape(-1, 3).tolist(), [], triangles.tolist())
    for material in source["materials"]:
        mesh.materials.append(None if material is None else materials[material])
    mesh.polygons.foreach_set("material_index", unpack_numbers(source["slots"], "<i4"))
    mesh.polygons.foreach_set("use_smooth", [source["normals"] is not None] * len(triangles))
    for index, uvs in enumerate(source["uvs"]):
        mesh.uv_layers.new(name=f"UV{index}").data.foreach_set("uv", unpack_numbers(uvs))
    if source["colors"]:
        mesh.color_attributes.new("Color", "FLOAT_COLOR", "CORNER").data.foreach_set(
            "color", unpack_numbers(source["colors"])
        )
    return mesh


def _skin(item: Any, mesh: Mesh, armature: Any, bones: dict[int, str]) -> None:
    if mesh["influences"]:
        item.modifiers.new("Armature", "ARMATURE").object = armature
    for influence in mesh["influences"]:
        group = item.vertex_groups.new(name=bones[influence["node"]])
        for vertex, weight in zip(influence["vertices"], influence["weights"], strict=True):
            group.add([vertex], weight, "REPLACE")


def _add_shape_keys(item: Any, mesh: Mesh) -> list[Any]:
    if not mesh["morphs"]:
        return []
    item.shape_key_add(name="Clipwright basis")
    blocks = [item.shape_key_add(name=morph["name"], from_mix=False) for morph in mesh["morphs"]]
    for block, morph in zip(blocks, mesh["morphs"], strict=True):
        block.data.foreach_set("co", unpack_numbers(morph["positions"]))
        block.slider_min, block.slider_max = -WIDEST_SLIDER, WIDEST_SLIDER
    return blocks
