"""Reads Blender structs through their own type information, so that no setting has to be listed to be seen."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any

import bpy

# What an artist changes by looking and clicking, and what Blender derives or keeps for its own use.
# Leaving a property off this list costs a needless rebuild; adding a wrong one makes a bundle stale.
IGNORED = re.compile(
    r"""rna_type | name_full | original | tag | use_fake_user | use_extra_user | is_runtime_data | preview
    | asset_data | library | library_weak_reference | override_library | is_override_data\w* | persistent_uid
    | select\w* | hide | hide_select | hide_viewport | is_active | active | use_pin_to_last | is_valid
    | active_(material|shape_key)(_index)? | paint_(active|clone)_slot | texture_paint_\w+
    | show_(?!viewport$|render$)\w+ | display\w* | motion_path | animation_visualization | nla_tracks
    | custom_shape\w* | bone_group\w* | collections\w* | children | child
    | lock_(location|rotation|rotation_w|rotations_4d|scale|weight) | use_mesh_mirror_\w+
    | use_paint_\w+ | bl_\w+""",
    re.VERBOSE,
)
IGNORED_BY_TYPE = {
    "Object": ("matrix_world", "matrix_local", "matrix_basis", "mode", "particle_systems", "dimensions"),
    "Pose": ("use_mirror_x", "use_mirror_relative"),
    "PoseBone": ("matrix", "matrix_basis", "color", "parent", "bone", "bone_group_index"),
    "Bone": ("color",),
    "Armature": ("edit_bones", "layers", "layers_protected", "use_mirror_x"),
    "AnimData": ("action_slot", "action_suitable_slots", "action_slot_handle", "last_slot_identifier"),
    "FCurve": ("color", "color_mode"),
    "Key": ("user",),
    "ShapeKey": ("data", "points"),
    "Node": ("location", "location_absolute", "width", "height", "width_hidden", "internal_links"),
    "Image": ("pixels", "render_slots", "resolution", "file_format", "filepath_raw", "packed_file", "packed_files"),
    "Mesh": (
        *("texspace_location", "texspace_size", "uv_layer_clone_index", "uv_layer_stencil_index"),
        *("use_mirror_x", "use_mirror_y", "use_mirror_z", "use_mirror_topology", "use_mirror_vertex_groups"),
    ),
}
# What is read-only is derived, except for these, which are set in Edit Mode or by an operator.
READ_ONLY_SETTINGS = frozenset({"use_connect", "type", "group", "frame", "identifier", "data_type"})


@dataclass(frozen=True)
class Layout:
    read_scalars: Callable[[Any], Any]
    arrays: tuple[str, ...]
    matrices: tuple[str, ...]
    flag_sets: tuple[str, ...]
    pointers: tuple[str, ...]
    collections: tuple[str, ...]


@cache
def layout_of(struct_type: Any) -> Layout:
    ignored = {
        name
        for base, names in IGNORED_BY_TYPE.items()
        if issubclass(struct_type, getattr(bpy.types, base))
        for name in names
    }
    groups: dict[str, list[str]] = {
        kind: [] for kind in ("scalar", "array", "matrix", "flags", "POINTER", "COLLECTION")
    }
    for item in struct_type.bl_rna.properties:
        if item.identifier not in ignored and not IGNORED.fullmatch(item.identifier) and (kind := _kind(item)):
            groups[kind].append(item.identifier)
    scalars, *others = (tuple(names) for names in groups.values())
    return Layout(attrgetter("__class__.__name__", *scalars), *others)


def plain_values(struct: Any) -> list[Any]:
    """Every setting of the struct itself, as values that `marshal` can write."""
    layout = layout_of(type(struct))
    values = [layout.read_scalars(struct)]
    values += [getattr(struct, name)[:] for name in layout.arrays]
    values += [[row[:] for row in getattr(struct, name)] for name in layout.matrices]
    values += [sorted(getattr(struct, name)) for name in layout.flag_sets]
    return values


def _kind(item: Any) -> str | None:
    if item.type in ("POINTER", "COLLECTION"):
        return item.type
    if item.is_readonly and item.identifier not in READ_ONLY_SETTINGS:
        return None
    if getattr(item, "is_array", False):
        return "matrix" if item.array_dimensions[1] else "array"
    return "flags" if item.is_enum_flag else "scalar"
