"""Makes the fingerprints that the cache uses as keys for a character's poses."""

from typing import Any

import bpy

from .attribute_nodes import properties_read
from .character import PreparedCharacter
from .fingerprint import FingerprintBuilder
from .geometry import WeightReader
from .hidden_state import add_on_handles_frames
from .live_values import LiveValues
from .owners import owner_id
from .protocol.inspection import Fingerprint


def motion_fingerprint(character: PreparedCharacter, weights: WeightReader, values: LiveValues) -> Fingerprint:
    """Covers everything that can move the rig or change the live values, except the take."""
    # No sampled value depends on what a material's images hold.
    fingerprint = FingerprintBuilder(
        weights, character.owners, is_apart=lambda each: isinstance(each, bpy.types.ShaderNodeTexImage)
    )
    fingerprint.add_values([owner_id(owner) for owner in character.movers])
    for owner in character.movers:
        if owner in character.referenced or getattr(owner, "type", None) == "ARMATURE":
            fingerprint.add(owner)
    for owner in character.movers:
        fingerprint.add_motion_only(owner)
    for material in (material for material, look in values.looks.items() if look.carried):
        fingerprint.add(material)
        for item in character.material_users[material]:
            fingerprint.add_motion_only(item)
        for holder, name in properties_read(material, character.material_users[material]):
            fingerprint.add_values(owner_id(holder))
            fingerprint.add_number(holder, name)
    for warp in character.uv_warps.carried:
        fingerprint.add(warp.modifier)
        fingerprint.add_values([(uv.name, warp.moves(uv.name), uv.active_render) for uv in warp.item.data.uv_layers])
    for material, warps in character.uv_warps.of_material.items():
        fingerprint.add_values((material.name, [(warp.item.name, warp.modifier.name) for warp in warps]))
    fingerprint.add(character.scene)
    fingerprint.add_values((character.scene.render.fps, character.scene.render.fps_base))
    result = fingerprint.finish()
    return {**result, "unsure": result["unsure"] or add_on_handles_frames()}


def placement_fingerprint(character: PreparedCharacter, item: Any, weights: WeightReader) -> Fingerprint:
    """Covers what places an object, apart from the movers. It is separate, because most objects are never sampled."""
    fingerprint = FingerprintBuilder(weights, character.owners, by_name_only=character.movers)
    line = [item]
    # A child of a vertex or of a path needs its parent's geometry, which is added when the child is.
    while line[-1].parent and not line[-1].parent_type.startswith("VERTEX") and line[-1].parent.type != "CURVE":
        line.append(line[-1].parent)
    for member in reversed(line):
        fingerprint.add_motion_only(member)
    return fingerprint.finish()
