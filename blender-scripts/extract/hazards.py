"""Reasons why a game's plain skinning may not match what Blender shows, in Blender's words."""

from typing import Any

from .dependencies import drivers_of
from .stage import Stage
from .survey import skinning_armatures

SIMULATIONS = ("CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "PARTICLE_SYSTEM", "COLLISION", "EXPLODE")
# Modifiers that give the same skin whether they run before the armature or after it.
HARMLESS_AFTER_ARMATURE = ("EDGE_SPLIT", "TRIANGULATE", "WEIGHTED_NORMAL", "NORMAL_EDIT", "UV_WARP", "MASK")
FOLLOWS_OTHER_OBJECT = ("LATTICE", "MESH_DEFORM", "SURFACE_DEFORM", "HOOK", "CURVE", "SHRINKWRAP", "WAVE")
TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")


def hazards_of(stage: Stage, item: Any) -> list[str]:
    animated = _animated_paths(stage, item)
    found: list[str] = []
    skinned = False
    for modifier in item.modifiers:
        if modifier.type == "ARMATURE" and modifier.object == stage.rig:
            found += ["Preserve Volume"] if modifier.use_deform_preserve_volume else []
            found += ["Bone Envelopes"] if modifier.use_bone_envelopes else []
            found += [f'the vertex group on modifier "{modifier.name}"'] if modifier.vertex_group else []
            found += ["a second Armature modifier"] if skinned else []
            skinned = True
        elif modifier.show_viewport and modifier.type not in SIMULATIONS:
            after_armature = skinned and modifier.type not in HARMLESS_AFTER_ARMATURE
            if after_armature or modifier.type in (*FOLLOWS_OTHER_OBJECT, "ARMATURE"):
                found.append(f'modifier "{modifier.name}"')
            elif any(path.startswith(modifier.path_from_id()) for path in animated):
                found.append(f'the animation of modifier "{modifier.name}"')
    if stage.rig in skinning_armatures(item):
        if item.parent_type == "BONE":
            found.append("being parented to a bone as well as skinned")
        elif item.constraints or any(path.startswith(TRANSFORM_PATHS) for path in animated):
            found.append("moving as an object")
        elif item.parent != stage.rig and any(stage.held):
            found.append("not being parented to the armature")
    return found


def _animated_paths(stage: Stage, item: Any) -> set[str]:
    parts = [bound.part for bound in stage.bound if item in bound.owners and bound.elsewhere is None]
    return {path for part in parts for path, _ in part.channels} | {curve.data_path for curve in drivers_of(item)}
