"""Reports what deforms or moves a mesh, apart from plain skinning.

`src/pipeline/sources/blend/hazards.ts` decides which of these facts can make a game's skin differ from Blender's.
"""

from collections.abc import Iterator
from typing import Any

from .character import PreparedCharacter
from .dependencies import drivers_of, skinning_armatures
from .protocol.model import SkinFact

# These modifiers are turned off for the export and for the comparison of skins, so they are not reported.
SIMULATIONS = ("CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "PARTICLE_SYSTEM", "COLLISION", "EXPLODE")
TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")


def skin_facts_of(character: PreparedCharacter, item: Any) -> list[SkinFact]:
    animated = _animated_paths(character, item)
    return [*_modifier_facts(character, item, animated), *_object_facts(character, item, animated)]


def _modifier_facts(character: PreparedCharacter, item: Any, animated: set[str]) -> Iterator[SkinFact]:
    after_armature = False
    for modifier in item.modifiers:
        if modifier.type == "ARMATURE" and modifier.object == character.rig:
            if modifier.use_deform_preserve_volume:
                yield {"kind": "preserve-volume"}
            if modifier.use_bone_envelopes:
                yield {"kind": "bone-envelopes"}
            if modifier.vertex_group:
                yield {"kind": "armature-vertex-group", "modifier": modifier.name}
            if after_armature:
                yield {"kind": "second-armature"}
            after_armature = True
        elif modifier.show_viewport and modifier.type not in SIMULATIONS:
            yield {
                "kind": "modifier-after-armature" if after_armature else "modifier-before-armature",
                "modifier": modifier.name,
                "type": modifier.type,
                "isAnimated": any(path.startswith(modifier.path_from_id()) for path in animated),
            }


def _object_facts(character: PreparedCharacter, item: Any, animated: set[str]) -> Iterator[SkinFact]:
    if character.rig not in skinning_armatures(item):
        return
    if item.parent_type == "BONE":
        yield {"kind": "parented-to-bone"}
    if item.constraints or any(path.startswith(TRANSFORM_PATHS) for path in animated):
        yield {"kind": "moves-as-object"}
    if item.parent != character.rig:
        yield {"kind": "not-parented-to-armature", "hasSavedValues": bool(character.held)}


def _animated_paths(character: PreparedCharacter, item: Any) -> set[str]:
    parts = [bound.part for bound in character.bound_parts if item in bound.owners and bound.elsewhere is None]
    return {path for part in parts for path, _ in part.channels} | {curve.data_path for curve in drivers_of(item)}
