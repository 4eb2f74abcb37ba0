"""Makes the fingerprints that the cache uses as keys for a character's poses and its model."""

from typing import Any

import bpy

from .character import PreparedCharacter, owner_id
from .dependencies import skinning_armatures, with_dependencies
from .fingerprint import FingerprintBuilder
from .geometry import WeightReader, flat_matrix
from .hidden_state import add_on_extends_exporter, add_on_handles_frames
from .linked_files import files_of
from .protocol.inspection import Fingerprint, InspectedBone, ModelFingerprint
from .skin_facts import skin_facts_of


def motion_fingerprint(character: PreparedCharacter, weights: WeightReader) -> Fingerprint:
    """Covers everything that can move the rig, except the take."""
    fingerprint = FingerprintBuilder(weights, character.owners)
    fingerprint.add_values([owner_id(owner) for owner in character.owners])
    for owner in character.owners:
        if owner in character.referenced or getattr(owner, "type", None) == "ARMATURE":
            fingerprint.add(owner)
    for owner in character.owners:
        fingerprint.add_motion_only(owner)
    fingerprint.add(character.scene)
    fingerprint.add_values((character.scene.render.fps, character.scene.render.fps_base))
    result = fingerprint.finish()
    return {**result, "unsure": result["unsure"] or add_on_handles_frames()}


def placement_fingerprint(character: PreparedCharacter, item: Any, weights: WeightReader) -> Fingerprint:
    """Covers what places an object, apart from the owners. It is separate, because most objects are never sampled."""
    fingerprint = FingerprintBuilder(weights, character.owners, by_name_only=character.owners)
    line = [item]
    # A child of a vertex or of a path needs its parent's geometry, which is added when the child is.
    while line[-1].parent and not line[-1].parent_type.startswith("VERTEX") and line[-1].parent.type != "CURVE":
        line.append(line[-1].parent)
    for member in reversed(line):
        fingerprint.add_motion_only(member)
    return fingerprint.finish()


def model_fingerprint(
    character: PreparedCharacter, bones: list[InspectedBone], weights: WeightReader
) -> ModelFingerprint:
    """Covers the model. Only the rig's rest pose counts, so that work on the rig's controls keeps the model cached."""
    fingerprint = FingerprintBuilder(weights, character.owners, by_name_only=[character.rig, character.scene])
    fingerprint.add_values(bones)
    fingerprint.add_values([flat_matrix(item.matrix_world) for item in (character.rig, *character.objects)])
    fingerprint.add_values([skin_facts_of(character, item) for item in character.objects])
    for item in character.objects:
        fingerprint.add(item)
    reached = fingerprint.objects()
    if any(_stays_skinned(character, item) for item in reached):
        fingerprint.add(character.rig.data)
    if any(_is_helper_on_rig(character, item) for item in reached):
        fingerprint.add(character.rig.data)
        fingerprint.add(character.rig.pose)
    result = fingerprint.finish()
    used = {file["name"] for file in (*result["shapingFiles"], *result["textures"])}
    return {
        **result,
        "unsure": result["unsure"] or add_on_handles_frames() or add_on_extends_exporter(),
        "unusedImages": [file for image in bpy.data.images for file in files_of(image) if file["name"] not in used],
    }


def _stays_skinned(character: PreparedCharacter, item: Any) -> bool:
    """The export turns off only the Armature modifiers of the model's own objects. Any other reads the bones."""
    return character.rig in skinning_armatures(item) and (
        item not in character.objects or item.parent_type == "ARMATURE"
    )


def _is_helper_on_rig(character: PreparedCharacter, item: Any) -> bool:
    """Tells whether an object outside the model, such as a hook, follows the rig.

    Such an object may not have been evaluated, and any setting of a bone can decide where it is.
    """
    return item != character.rig and item not in character.objects and character.rig in with_dependencies([item])[1]
