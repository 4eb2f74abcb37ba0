"""Speeds up sampling by removing the parts of a rig that cannot change a sampled pose. No result may change."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import bpy

from .animated import is_constant
from .character import PreparedCharacter
from .dependencies import CHAIN_CONSTRAINTS, constraints_of, driver_targets, drivers_of
from .properties import BONE_IN_PATH, COSMETIC, find_property

BENDY_SETTING = re.compile(r".*\.bbone_\w+")


def drop_nla(character: PreparedCharacter) -> None:
    """Blender copies every stashed action into each dependency graph, whether or not it plays."""
    for owner in character.owners:
        tracks = owner.animation_data.nla_tracks
        for track in list(tracks):
            tracks.remove(track)


class Pruner:
    """Neither of its steps can be undone. The second leaves every bit of a kept bone's pose as it was."""

    def __init__(self, character: PreparedCharacter) -> None:
        """Removes what changes nothing at all: constant drivers, and constraints that are off."""
        self._character = character
        self._reads_bendy_shapes = _reads_bendy_shapes(character)
        self._changing_structs = {pointer for pointer, _ in _drop_idle_drivers(character, COSMETIC)}
        for bone in character.rig.pose.bones:
            self._remove(bone, lambda item: (item.mute or item.influence == 0) and item.type not in CHAIN_CONSTRAINTS)

    def keep_only(self, kept_bones: list[str]) -> None:
        """Also removes what only other bones and the meshes need."""
        if self._reads_bendy_shapes:
            return
        character = self._character
        _drop_idle_drivers(character, BENDY_SETTING, with_constants=False)
        bones = character.rig.data.bones
        bones.foreach_set("bbone_segments", [1] * len(bones))
        needed = _needed_bones(character, kept_bones)
        for bone in character.rig.pose.bones:
            if bone.name not in needed:
                self._remove(bone, lambda _: True)

    def _remove(self, bone: Any, is_idle: Callable[[Any], bool]) -> None:
        for constraint in list(bone.constraints):
            if constraint.as_pointer() not in self._changing_structs and is_idle(constraint):
                bone.constraints.remove(constraint)


def _reads_bendy_shapes(character: PreparedCharacter) -> bool:
    """A bendy bone's curve only bends meshes, unless a constraint or a driver follows it."""
    bendy = {bone.name for bone in character.rig.data.bones if bone.bbone_segments > 1}
    for owner in character.movers:
        if any("bbone" in target.data_path for target in driver_targets(owner)):
            return True
        if isinstance(owner, bpy.types.Object):
            if owner in character.referenced and owner.modifiers:
                return True
            for constraint in constraints_of(owner):
                follows_shape = constraint.type == "ARMATURE" or getattr(constraint, "use_bbone_shape", False)
                if follows_shape and bendy.intersection(_target_bones(constraint)):
                    return True
    return False


def _drop_idle_drivers(
    character: PreparedCharacter, needless: re.Pattern[str], with_constants: bool = True
) -> set[tuple[int, str]]:
    """Removes drivers that are constant or whose path is `needless`, and returns every property that can still change.

    `PreparedCharacter` has already written each driver's value to the data, so a constant value stays there.
    """
    drivers = [
        (owner, curve, find_property(owner, (curve.data_path, curve.array_index)))
        for owner in character.movers
        for curve in drivers_of(owner)
    ]
    changing = character.keyed_properties | {found.identity for _, _, found in drivers if found}
    read = {target.data_path for owner in character.owners for target in driver_targets(owner)}
    still_driven: set[tuple[int, str]] = set()
    for owner, curve, found in drivers:
        path = curve.data_path
        is_unread = needless.fullmatch(path) and path not in read and not character.is_hiding(owner, path)
        if found and found.identity not in character.keyed_properties:
            if is_unread or (with_constants and is_constant(curve.driver, changing)):
                owner.animation_data.drivers.remove(curve)
            else:
                still_driven.add(found.identity)
    return character.keyed_properties | still_driven


def _needed_bones(character: PreparedCharacter, kept_bones: list[str]) -> set[str]:
    """Returns the bones that the kept bones depend on. Names are matched across armatures, which may keep extras."""
    bones = character.rig.pose.bones
    pending = [*kept_bones, character.origin_bone or ""]
    pending += [
        bone for warp in character.uv_warps.carried for bone in (warp.modifier.bone_from, warp.modifier.bone_to)
    ]
    for owner in character.movers:
        for target in driver_targets(owner):
            pending += (target.bone_target, *map(bpy.utils.unescape_identifier, BONE_IN_PATH.findall(target.data_path)))
        if isinstance(owner, bpy.types.Object):
            constraints = owner.constraints if owner == character.rig else constraints_of(owner)
            pending += (owner.parent_bone, *(name for item in constraints for name in _target_bones(item)))

    # A chain constraint moves the bones above the one that holds it.
    solved_from: dict[str, list[str]] = {}
    for bone in bones:
        for constraint in bone.constraints:
            if constraint.type in CHAIN_CONSTRAINTS:
                for above in bone.parent_recursive[: constraint.chain_count or None]:
                    solved_from.setdefault(above.name, []).append(bone.name)

    needed: set[str] = set()
    while pending:
        name = pending.pop()
        if name not in needed and (bone := bones.get(name)):
            needed.add(name)
            pending += [bone.parent.name] if bone.parent else []
            pending += solved_from.get(name, [])
            pending += [target for constraint in bone.constraints for target in _target_bones(constraint)]
    return needed


def _target_bones(constraint: Any) -> Iterator[str]:
    for name in ("subtarget", "pole_subtarget", "space_subtarget"):
        yield getattr(constraint, name, "")
    if constraint.type == "ARMATURE":
        yield from (link.subtarget for link in constraint.targets)
