"""What the cache keys a character's poses and its model on."""

from typing import Any

import bpy

from .dependencies import closure
from .fingerprint import Fingerprint
from .geometry import WeightReader, flat_matrix
from .hazards import hazards_of
from .hidden_state import add_on_extends_exporter, add_on_handles_frames
from .linked_files import files_of
from .messages import Json
from .stage import Stage, owner_id
from .survey import skinning_armatures


def motion_fingerprint(stage: Stage, weights: WeightReader) -> Json:
    """Of everything but the take that can move the rig."""
    fingerprint = Fingerprint(weights, stage.owners)
    fingerprint.add_values([owner_id(owner) for owner in stage.owners])
    for owner in stage.owners:
        if owner in stage.referenced or getattr(owner, "type", None) == "ARMATURE":
            fingerprint.add(owner)
    for owner in stage.owners:
        fingerprint.add_motion_only(owner)
    fingerprint.add(stage.scene)
    fingerprint.add_values((stage.scene.render.fps, stage.scene.render.fps_base))
    result = fingerprint.finish()
    return {**result, "unsure": result["unsure"] or add_on_handles_frames()}


def placement_fingerprint(stage: Stage, item: Any, weights: WeightReader) -> Json:
    """Of what places an object, beside the owners. It is kept apart, because most objects are never sampled."""
    fingerprint = Fingerprint(weights, stage.owners, by_name_only=stage.owners)
    line = [item]
    # A child of a vertex or of a path needs its parent's geometry, which is added when the child is.
    while line[-1].parent and not line[-1].parent_type.startswith("VERTEX") and line[-1].parent.type != "CURVE":
        line.append(line[-1].parent)
    for member in reversed(line):
        fingerprint.add_motion_only(member)
    return fingerprint.finish()


def model_fingerprint(stage: Stage, bones: list[Json], weights: WeightReader) -> Json:
    """The rig counts by its rest pose alone, so that work on its controls leaves the model cached."""
    fingerprint = Fingerprint(weights, stage.owners, by_name_only=[stage.rig, stage.scene])
    fingerprint.add_values(bones)
    fingerprint.add_values([flat_matrix(item.matrix_world) for item in (stage.rig, *stage.objects)])
    fingerprint.add_values([hazards_of(stage, item) for item in stage.objects])
    for item in stage.objects:
        fingerprint.add(item)
    reached = fingerprint.objects()
    if any(_stays_skinned(stage, item) for item in reached):
        fingerprint.add(stage.rig.data)
    if any(_is_helper_on_rig(stage, item) for item in reached):
        fingerprint.add(stage.rig.data)
        fingerprint.add(stage.rig.pose)
    result = fingerprint.finish()
    used = {file["name"] for file in (*result["shapingFiles"], *result["textures"])}
    return {
        **result,
        "unsure": result["unsure"] or add_on_handles_frames() or add_on_extends_exporter(),
        "unusedImages": [file for image in bpy.data.images for file in files_of(image) if file["name"] not in used],
    }


def _stays_skinned(stage: Stage, item: Any) -> bool:
    """The export turns off only the Armature modifiers of the model's own objects. Any other reads the bones."""
    return stage.rig in skinning_armatures(item) and (item not in stage.objects or item.parent_type == "ARMATURE")


def _is_helper_on_rig(stage: Stage, item: Any) -> bool:
    """What a modifier points to may not have been evaluated, and any setting of a bone can decide where it is."""
    return item != stage.rig and item not in stage.objects and stage.rig in closure([item])[1]
