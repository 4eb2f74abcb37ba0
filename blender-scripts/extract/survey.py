"""The `survey` job lists a file's objects and links, so that the builder can tell which of them make the character."""

from typing import Any

import bpy

from . import versions
from .dependencies import actions_in_use, driver_targets, skinning_armatures
from .document import OpenFile
from .drawn import GEOMETRY_TYPES, shown_objects
from .geometry import shape_keys_of
from .protocol.survey import ConstraintTarget, Library, Survey, SurveyedArmature, SurveyedObject
from .visibility import can_be_rendered

FOLLOWING_CONSTRAINTS = ("CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE")
DEFORMER_FIELDS = {"MESH_DEFORM": "object", "SURFACE_DEFORM": "target", "HOOK": "object", "LATTICE": "object"}


def survey(opened: OpenFile) -> Survey:
    scene = opened.scene
    units = scene.unit_settings
    overridden = {item.override_library.reference for item in bpy.data.objects if item.override_library}
    objects = [item for item in bpy.data.objects if item not in overridden]
    armatures = [item for item in objects if item.type == "ARMATURE"]
    widgets = {bone.custom_shape for item in armatures if item.pose for bone in item.pose.bones}
    linkable = (*bpy.data.objects, *bpy.data.armatures, *bpy.data.meshes, *bpy.data.actions)
    collections = _collections_by_object()
    return {
        "fps": scene.render.fps / scene.render.fps_base,
        "timeStretch": opened.time_stretch,
        "metresPerUnit": 1.0 if units.system == "NONE" else units.scale_length,
        "markers": [{"name": marker.name, "frame": marker.frame} for marker in scene.timeline_markers],
        "actionCount": len(bpy.data.actions),
        "takes": opened.takes,
        "libraries": _library_links(opened),
        "placeholders": sorted({block.name for block in linkable if versions.is_placeholder(block)}),
        "materials": [{"id": each.name_full, "name": each.name} for each in bpy.data.materials],
        "armatures": [_describe_armature(item, opened) for item in armatures],
        "objects": [
            _describe_object(item, opened, collections.get(item, []))
            for item in objects
            if item.type not in ("ARMATURE", "LATTICE") and item not in widgets
        ],
    }


def _collections_by_object() -> dict[Any, list[str]]:
    """A collection also holds the objects of the collections inside it."""
    names: dict[Any, list[str]] = {}
    for collection in bpy.data.collections:
        for item in collection.all_objects:
            names.setdefault(item, []).append(collection.name)
    return names


def _library_links(opened: OpenFile) -> list[Library]:
    return [
        {"name": name, "stored": stored, "path": path}
        for name, (stored, path) in opened.libraries.items()
        if not _is_packed(bpy.data.libraries.get(name))
    ]


def _is_packed(library: Any) -> bool:
    return library is not None and bool(library.packed_file or getattr(library, "is_archive", False))


def _describe_armature(item: Any, opened: OpenFile) -> SurveyedArmature:
    tops = [bone for bone in item.pose.bones if not bone.parent] if item.pose else []
    return {
        "id": item.name_full,
        "name": item.name,
        "inScene": item.name_full in opened.in_scene,
        "parent": item.parent.name_full if item.parent else None,
        "parentBone": _parent_bone(item),
        "follows": [target for each in (item, *tops) for target in _followed(each)],
        "bones": item.data.bones.keys(),
    }


def _describe_object(item: Any, opened: OpenFile, collections: list[str]) -> SurveyedObject:
    return {
        "id": item.name_full,
        "name": item.name,
        "type": item.type,
        "isEmpty": not any(map(_has_faces, shown_objects(item))),
        "linked": bool(item.library or item.override_library),
        "vertices": len(item.data.vertices) if item.type == "MESH" else 0,
        "inScene": item.name_full in opened.in_scene,
        "inViewLayer": item.name_full in opened.in_view_layers,
        "rendered": item.name_full in opened.in_rendered_collections and can_be_rendered(item),
        "isAnimated": _is_animated(item),
        "hasArmatureModifier": any(modifier.type == "ARMATURE" for modifier in item.modifiers),
        "parent": item.parent.name_full if item.parent else None,
        "parentBone": _parent_bone(item),
        "skinnedTo": [armature.name_full for armature in skinning_armatures(item)],
        "follows": _followed(item),
        "deformedBy": _deformers(item),
        "isInstanced": item.parent is not None and item.parent.instance_type in ("VERTS", "FACES"),
        "shapedBy": sorted(_shaping_armatures(item)),
        "collections": collections,
    }


def _has_faces(item: Any) -> bool:
    data = item.data
    if item.type == "MESH":
        return bool(data.polygons) or any(modifier.type != "ARMATURE" for modifier in item.modifiers)
    if item.type == "CURVE":
        return bool(data.bevel_depth or data.bevel_object or data.extrude) or data.dimensions == "2D"
    return item.type in GEOMETRY_TYPES


def _is_animated(item: Any) -> bool:
    blocks = (item, shape_keys_of(item))
    return bool(item.constraints) or any(block and block.animation_data for block in blocks)


def _parent_bone(item: Any) -> str | None:
    return item.parent_bone if item.parent and item.parent_type == "BONE" else None


def _followed(item: Any) -> list[ConstraintTarget]:
    return [
        {"object": link.target.name_full, "bone": link.subtarget or None}
        for constraint in item.constraints
        if constraint.type in FOLLOWING_CONSTRAINTS and not constraint.mute
        for link in (constraint.targets if constraint.type == "ARMATURE" else [constraint])
        if link.target
    ]


def _deformers(item: Any) -> list[str]:
    fields = ((modifier, DEFORMER_FIELDS.get(modifier.type)) for modifier in item.modifiers if modifier.show_viewport)
    targets = [target for modifier, field in fields if field and (target := getattr(modifier, field))]
    # Lattices are not surveyed, so the armatures that skin one stand in for it.
    return [
        each.name_full
        for target in targets
        for each in (skinning_armatures(target) if target.type == "LATTICE" else [target])
    ]


def _shaping_armatures(item: Any) -> set[str]:
    """Returns the armatures that drive the object's shape keys, or that share an action with them."""
    keys = shape_keys_of(item)
    if not keys or not keys.animation_data:
        return set()
    drivers = {target.id for target in driver_targets(keys)}
    actions = actions_in_use(keys)
    return {
        armature.name_full
        for armature in bpy.data.objects
        if armature.type == "ARMATURE"
        and (armature in drivers or armature.data in drivers or actions & actions_in_use(armature))
    }
