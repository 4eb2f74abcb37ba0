"""Tells which objects and bones only ride on another, and so can never move against it. It reads no key's value."""

from typing import Any, NamedTuple

from .character import PreparedCharacter
from .dependencies import drivers_of
from .properties import BONE_REST

TRANSFORMS = (*BONE_REST, "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
CARRYING_CONSTRAINTS = ("COPY_TRANSFORMS", "CHILD_OF", "ARMATURE")


class Part(NamedTuple):
    """An object, or one of its bones."""

    item: Any
    bone: str = ""


def carrier_of(character: PreparedCharacter, start: Part) -> Part | None:
    """Returns the nearest part that can move by itself, from this one upward. None stands for the world."""
    part: Part | None = start
    seen: set[Part] = set()
    while part and part not in seen:
        seen.add(part)
        item = part.item
        bone = item.pose.bones.get(part.bone) if item.pose else None
        constraints = [each for each in (bone or item).constraints if not each.mute]
        leader = _leader_of(character, constraints[0]) if len(constraints) == 1 else None
        is_overridden = leader and constraints[0].type == "COPY_TRANSFORMS"
        if (constraints and not leader) or (not is_overridden and _is_animated(character, bone or item, TRANSFORMS)):
            break
        if bone.is_in_ik_chain if bone else item.parent_type.startswith("VERTEX"):
            break
        if bone:
            part = leader or Part(item, bone.parent.name if bone.parent else "")
        else:
            part = leader or (item.parent and Part(item.parent, item.parent_bone if item.parent_type == "BONE" else ""))
    return part


def _leader_of(character: PreparedCharacter, constraint: Any) -> Part | None:
    if constraint.type not in CARRYING_CONSTRAINTS or constraint.influence < 1:
        return None
    links = list(constraint.targets) if constraint.type == "ARMATURE" else [constraint]
    is_steady = len(links) == 1 and links[0].target and not _is_animated(character, constraint, ("influence",))
    return Part(links[0].target, links[0].subtarget) if is_steady else None


def _is_animated(character: PreparedCharacter, struct: Any, names: tuple[str, ...]) -> bool:
    driven = {curve.data_path for curve in drivers_of(struct.id_data) if not curve.mute}
    return any(
        (struct.as_pointer(), name) in character.keyed_properties or struct.path_from_id(name) in driven
        for name in names
        if hasattr(struct, name)
    )
