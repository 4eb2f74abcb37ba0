"""Holds every difference between the Blender versions that we support."""

import os
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .geometry import read_array

HAS_SLOTS = bpy.app.version >= (4, 4, 0)
# A newer Bevel averages UVs in the order of their addresses, which differs in each run.
BEVEL_REPEATS_UVS = bpy.app.version < (4, 4, 0)
# From Blender 4.2, alpha always shows, and a material no longer chooses how.
HAS_BLEND_MODES = bpy.app.version < (4, 2, 0)

# From Blender 4.0, this mesh data only repeats the mesh's attributes. The table has the form of those in `harmless.py`.
ALSO_ATTRIBUTES = (
    {"Mesh": "vertices edges loops", "MeshPolygon": "material_index use_smooth", "MeshUVLoopLayer": "data"}
    if bpy.app.version >= (4, 0, 0)
    else {}
)


def curve_sets(action: Any) -> Iterator[tuple[Any, Any]]:
    """Yields each slot (None before 4.4) with the struct that holds its `fcurves` and `groups`."""
    if not HAS_SLOTS:
        yield None, action
        return
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:
                yield bag.slot, bag


def new_curve_set(action: Any, owner: Any) -> tuple[Any, Any]:
    """Gives a new action room for the data-block's curves, and returns what `curve_sets` would yield for those."""
    if not HAS_SLOTS:
        action.id_root = id_type(owner)
        return None, action
    slot = action.slots.new(owner.id_type, owner.name)
    strip = action.layers[0].strips[0] if action.layers else action.layers.new("Layer").strips.new(type="KEYFRAME")
    return slot, strip.channelbags.new(slot)


def slot_in_use(user: Any) -> Any:
    """Returns the slot that animation data or an NLA strip plays."""
    return user.action_slot if HAS_SLOTS else None


def last_slot_name(block: Any) -> str | None:
    """Returns the name of the slot that the data-block was last given."""
    return block.animation_data.last_slot_identifier[2:] if HAS_SLOTS and block.animation_data else None


def slot_id(slot: Any) -> str | None:
    return slot.identifier if slot else None


def assign_action(animation: Any, action: Any, slot: Any) -> None:
    animation.action = action
    if HAS_SLOTS and action:
        animation.action_slot = slot


def animated_id_type(action: Any, slot: Any) -> str | None:
    """Returns the kind of data-block that the curves were made for, if Blender recorded one."""
    kind = slot.target_id_type if slot else action.id_root
    return None if kind in ("", "UNSPECIFIED") else kind


def read_interpolations(action: Any, keys: Any, into: Any) -> None:
    """Older Blenders fill the array with garbage when asked for a linked action's enums in bulk."""
    if bpy.app.version < (4, 3, 0) and (action.library or action.override_library):
        modes = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items
        into[:] = [modes[key.interpolation].value for key in keys]
    else:
        keys.foreach_get("interpolation", into)


def id_type(block: Any) -> str:
    """Stands in for `ID.id_type`, which Blender has only from 4.0."""
    struct = block.bl_rna
    while struct.base and struct.base.identifier != "ID":
        struct = struct.base
    return struct.identifier.upper()


def is_placeholder(block: Any) -> bool:
    """Tells whether a linked data-block could not be read from its library."""
    if hasattr(block, "is_missing"):
        return block.is_missing
    library = block.library
    return bool(library and not library.packed_file and not os.path.exists(bpy.path.abspath(library.filepath)))


def read_positions(mesh: Any) -> NDArray[Any]:
    return read_array(*_position_storage(mesh), 3).reshape(-1, 3)


def write_positions(mesh: Any, positions: NDArray[Any]) -> None:
    items, name = _position_storage(mesh)
    items.foreach_set(name, positions.ravel())
    mesh.update()


def _position_storage(mesh: Any) -> tuple[Any, str]:
    """Where positions are an attribute, Blender copies them as one block."""
    attribute = mesh.attributes.get("position") if bpy.app.version >= (3, 5, 0) else None
    return (attribute.data, "vector") if attribute else (mesh.vertices, "co")


def read_shape_key(block: Any) -> NDArray[Any]:
    """Blender copies `points` as one block, and `data` point by point."""
    return read_array(getattr(block, "points", block.data), "co", 3)


def corner_normals(mesh: Any) -> NDArray[Any]:
    if hasattr(mesh, "calc_normals_split"):
        mesh.calc_normals_split()
        return read_array(mesh.loops, "normal", 3).reshape(-1, 3)
    return read_array(mesh.corner_normals, "vector", 3).reshape(-1, 3)


def inputs_are_custom_properties(modifier: Any) -> bool:
    """Newer Blenders list the inputs of a Geometry Nodes modifier in its type information instead."""
    return not hasattr(modifier, "properties")


def make_booleans_repeatable() -> None:
    """Older Blenders take the material of a cut's faces from unset memory if the cutter has no material slot."""
    if bpy.app.version >= (4, 3, 0):
        return
    for boolean in (modifier for item in bpy.data.objects for modifier in item.modifiers if modifier.type == "BOOLEAN"):
        for cutter in (boolean.object, *(boolean.collection.all_objects if boolean.collection else ())):
            if cutter and cutter.type == "MESH" and not cutter.material_slots:
                cutter.data.materials.append(None)


def mend_gltf_importer() -> None:
    """Blender 3.4's importer uses a name that numpy 1.24 lacks, and Debian ships those two together."""
    if "bool" not in vars(np):
        np.bool = np.bool_


def exporter_options() -> set[str]:
    return set(bpy.ops.export_scene.gltf.get_rna_type().properties.keys())


def exporter_ignores_materials_for_colors() -> bool:
    return "export_colors" in exporter_options()


def exporter_defaults() -> dict[str, Any]:
    """Returns values for the options that only some versions have, so that all versions give the same model."""
    wanted = {"export_all_vertex_colors": False}
    known = exporter_options()
    return {name: value for name, value in wanted.items() if name in known}


def material_output(material: Any) -> Any:
    """The output node that the material's look comes from. Before 5.0, a material need not use its nodes."""
    if material.node_tree is None or (bpy.app.version < (5, 0, 0) and not material.use_nodes):
        return None
    return next(filter(None, map(material.node_tree.get_output_node, ("EEVEE", "CYCLES"))), None)


def shows_alpha(material: Any) -> bool:
    return not HAS_BLEND_MODES or material.blend_method != "OPAQUE"


def add_vector_output(group: Any) -> str:
    """Adds an output to a node group, and returns its identifier."""
    if bpy.app.version < (4, 0, 0):
        return group.outputs.new("NodeSocketVector", "Baked").identifier
    return group.interface.new_socket("Baked", in_out="OUTPUT", socket_type="NodeSocketVector").identifier


def new_node_material(name: str) -> Any:
    """From 5.0 every material has nodes."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0, 0):
        material.use_nodes = True
    return material
