"""The `survey` job lists a file's objects and links, so that the builder can tell which of them make the character."""

from typing import Any

import bpy

from . import versions
from .dependencies import driver_targets, skinning_armatures
from .document import OpenFile
from .protocol.survey import ConstraintTarget, Library, Survey, SurveyedArmature, SurveyedObject

GEOMETRY_TYPES = ("MESH", "CURVE", "SURFACE", "FONT")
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
    return {
        "fps": scene.render.fps / scene.render.fps_base,
        "metresPerUnit": 1.0 if units.system == "NONE" else units.scale_length,
        "markers": [{"name": marker.name, "frame": marker.frame} for marker in scene.timeline_markers],
        "actionCount": len(bpy.data.actions),
        "libraries": _library_links(opened),
        "placeholders": sorted({block.name for block in linkable if versions.is_placeholder(block)}),
        "armatures": [_describe_armature(item, opened) for item in armatures],
        "objects": [
            _describe_object(item, opened)
            for item in objects
            if item.type in (*GEOMETRY_TYPES, "EMPTY") and item not in widgets
        ],
    }


def _library_links(opened: OpenFile) -> list[Library]:
    return [
        {"name": name, "stored": stored, "path": path}
        for name, (stored, path) in opened.libraries.items()
        if not _is_packed(bpy.data.libraries.get(name))
    ]


def _is_packed(library: Any) -> bool:
    return library is not None and bool(library.packed_file or getattr(library, "is_archive", False))


def _describe_armature(item: Any, opened: OpenFile) -> SurveyedArmature:
    return {
        "id": item.name_full,
        "name": item.name,
        "inScene": item.name_full in opened.in_scene,
        "parent": item.parent.name_full if item.parent else None,
        "bones": item.data.bones.keys(),
    }


def _describe_object(item: Any, opened: OpenFile) -> SurveyedObject:
    return {
        "id": item.name_full,
        "name": item.name,
        "isEmpty": not _has_faces(item),
        "linked": bool(item.library or item.override_library),
        "vertices": len(item.data.vertices) if item.type == "MESH" else 0,
        "inScene": item.name_full in opened.in_scene,
        "rendered": item.name_full in opened.rendered,
        "parent": item.parent.name_full if item.parent else None,
        "parentBone": item.parent_bone if item.parent and item.parent_type == "BONE" else None,
        "skinnedTo": [armature.name_full for armature in skinning_armatures(item)],
        "follows": _followed(item),
        "deformedBy": _deformers(item),
        "instances": item.instance_type != "NONE" and bool(item.instance_collection or item.children),
        "shapedBy": sorted(_shaping_armatures(item)),
    }


def _has_faces(item: Any) -> bool:
    data = item.data
    if item.type == "MESH":
        return bool(data.polygons) or any(modifier.type != "ARMATURE" for modifier in item.modifiers)
    if item.type == "CURVE":
        return bool(data.bevel_depth or data.bevel_object or data.extrude) or data.dimensions == "2D"
    return item.type != "EMPTY"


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
    keys = getattr(item.data, "shape_keys", None)
    if not keys or not keys.animation_data:
        return set()
    drivers = {target.id for target in driver_targets(keys)}
    actions = _actions_in_use(keys)
    return {
        armature.name_full
        for armature in bpy.data.objects
        if armature.type == "ARMATURE"
        and (armature in drivers or armature.data in drivers or actions & _actions_in_use(armature))
    }


def _actions_in_use(block: Any) -> set[Any]:
    animation = block.animation_data
    if not animation:
        return set()
    return {animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)} - {None}
