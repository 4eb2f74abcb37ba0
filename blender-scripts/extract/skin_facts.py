"""Reports what deforms or moves a mesh, apart from plain skinning.

`src/pipeline/sources/blend/hazards.ts` decides which of these facts can make a game's skin differ from Blender's.
"""

from collections.abc import Iterator
from typing import Any

from .character import PreparedCharacter
from .dependencies import drivers_of, linked_blocks
from .drawn import GEOMETRY_TYPES
from .geometry import shape_keys_of
from .hair import is_hair
from .hidden_state import has_hidden_state
from .protocol.model import SkinFact

# These modifiers are turned off for the export and for the comparison of skins. `simulation.py` runs some of them.
SIMULATIONS = ("CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "PARTICLE_SYSTEM", "COLLISION", "EXPLODE")
TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")


def is_simulation(modifier: Any) -> bool:
    return modifier.type in SIMULATIONS and not is_hair(modifier)


def is_skinning(character: PreparedCharacter, modifier: Any) -> bool:
    return modifier.type == "ARMATURE" and modifier.object in character.armatures.all


def is_applied(modifier: Any, applies_modifiers: bool) -> bool:
    """Tells whether a modifier that is on has a part in the model. It is not asked of those that skin the mesh."""
    return applies_modifiers and not is_simulation(modifier)


def skin_facts_of(character: PreparedCharacter, item: Any) -> list[SkinFact]:
    animated = _animated_paths(character, item)
    return [
        *_modifier_facts(character, item, animated),
        *_object_facts(character, item, animated),
        *_data_facts(character, item),
    ]


def _modifier_facts(character: PreparedCharacter, item: Any, animated: set[str]) -> Iterator[SkinFact]:
    after_armature = item.parent_type == "ARMATURE" and item.parent in character.armatures.all
    if after_armature:
        yield {"kind": "unusual-armature"}
    for modifier in item.modifiers:
        is_animated = any(path.startswith(modifier.path_from_id()) for path in animated)
        if is_skinning(character, modifier):
            yield from _armature_facts(modifier, is_animated)
            if after_armature:
                yield {"kind": "second-armature"}
            after_armature = True
        elif (modifier.show_viewport or is_animated) and not (is_simulation(modifier) or only_shades(modifier)):
            yield {
                "kind": "modifier-after-armature" if after_armature else "modifier-before-armature",
                "modifier": modifier.name,
                "type": modifier.type,
                "isAnimated": is_animated,
                "readsOthers": any(linked_blocks(modifier)),
            }


def _armature_facts(modifier: Any, is_animated: bool) -> Iterator[SkinFact]:
    if modifier.use_deform_preserve_volume:
        yield {"kind": "preserve-volume"}
    if modifier.use_bone_envelopes or any(bone.use_envelope_multiply for bone in modifier.object.data.bones):
        yield {"kind": "bone-envelopes"}
    elif is_animated or not modifier.use_vertex_groups or modifier.id_data.type != "MESH":
        yield {"kind": "unusual-armature"}
    if modifier.vertex_group:
        yield {"kind": "armature-vertex-group", "modifier": modifier.name}


def only_shades(modifier: Any) -> bool:
    """The only Geometry Nodes whose whole state is known are those of Smooth by Angle."""
    return modifier.type == "NODES" and not has_hidden_state(modifier)


def _data_facts(character: PreparedCharacter, item: Any) -> Iterator[SkinFact]:
    if item.instance_type != "NONE" or item.type == "CURVES":
        yield {"kind": "instances"}
    if item.type in GEOMETRY_TYPES and _animated_paths(character, item.data):
        yield {"kind": "animated-data"}
    keys = shape_keys_of(item)
    # The values of shape keys are exported.
    if keys and any(not path.endswith(".value") for path in _animated_paths(character, keys)):
        yield {"kind": "animated-shape-keys"}


def _object_facts(character: PreparedCharacter, item: Any, animated: set[str]) -> Iterator[SkinFact]:
    armatures = character.armatures.skinning(item)
    if not armatures:
        return
    if item.parent_type == "BONE":
        yield {"kind": "parented-to-bone"}
    if item.constraints or any(path.startswith(TRANSFORM_PATHS) for path in animated):
        yield {"kind": "moves-as-object"}
    if item.parent != armatures[-1] and (item.parent or armatures != [character.rig] or _can_move(character)):
        yield {"kind": "not-parented-to-armature"}


def _can_move(character: PreparedCharacter) -> bool:
    """Tells whether the armature object may leave a mesh behind. Keys on that object always give held values."""
    rig = character.rig
    is_driven = any(curve.data_path.startswith(TRANSFORM_PATHS) for curve in drivers_of(rig))
    return bool(character.held or character.attacker or rig.parent or rig.constraints or is_driven)


def _animated_paths(character: PreparedCharacter, item: Any) -> set[str]:
    parts = [bound.part for bound in character.bound_parts if item in bound.owners and bound.elsewhere is None]
    return {path for part in parts for path, _ in part.channels} | {curve.data_path for curve in drivers_of(item)}
