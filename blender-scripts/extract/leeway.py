"""Works out which of a file's keys and saved values had no part in preparing its character, or in inspecting it.

A later save that differs only in those would have given the same prepared character.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy

from . import harmless
from .character import PreparedCharacter
from .dependencies import driver_targets, drivers_of
from .owners import holder_of, owner_id
from .protocol.inspection import InspectionFacts

# A value is named by its owner's id, a data path and an index.
Value = tuple[str, str, int]

QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
# A revision says nothing of some of these properties, nor of these data-blocks' settings.
UNREPORTED_NAMES = frozenset(
    name
    for table in (harmless.INTERFACE, harmless.PLAYBACK, harmless.BOOKKEEPING, harmless.DERIVED)
    for names in table.values()
    for name in names.split()
)
UNREPORTED_BLOCKS = (bpy.types.WindowManager, bpy.types.Screen, bpy.types.WorkSpace, bpy.types.Action)


@dataclass(frozen=True)
class Leeway:
    # The ids of the actions whose keys matter only to the takes that play them.
    actions: set[str]
    # The values that are overwritten before anything reads them, each with its key in `savedValues` if it has one.
    values: dict[Value, str | None]


def leeway_of(character: PreparedCharacter, facts: InspectionFacts) -> Leeway | None:
    """Returns None if even a change of selection or of the playhead might matter."""
    users = bpy.data.user_map()
    fingerprints = [facts["motion"], *(item["placement"] for item in facts["objects"])]
    is_unsure = any(fingerprint and fingerprint["unsure"] for fingerprint in fingerprints)
    # Blender evaluates the scene's own drivers, and all that they read, at the saved frame as it loads the file.
    if is_unsure or drivers_of(character.scene) or _reads_unreported(character, list(users)):
        return None

    # Blender counts a material as the user of its nodes' action.
    owners = set(map(holder_of, character.owners))
    in_constraints = {action["id"] for action in facts["actions"] if action["inConstraint"]}
    # Only the owners' playback is stopped, and an override's keys come from its library.
    free = {
        name
        for name, action in character.actions.items()
        if users[action] <= owners and action not in character.actions_read and not action.override_library
    }
    return Leeway(free - in_constraints, dict.fromkeys(_driven_values(character)) | _reset_values(character))


def _reads_unreported(character: PreparedCharacter, blocks: list[Any]) -> bool:
    """A driver can read any property, and a curve that keys one has its saved value reported."""
    trees = [tree for block in blocks if (tree := getattr(block, "node_tree", None))]
    targets = [target for block in (*blocks, *trees) for target in driver_targets(block)]
    paths = {target.data_path for target in targets} | {
        path for (_, (path, _)), label in character.reset_channels.items() if label
    }
    return any(isinstance(target.id, UNREPORTED_BLOCKS) for target in targets) or any(map(_is_unreported, paths))


def _is_unreported(path: str) -> bool:
    # The table lists `location` for nodes, whose positions a revision does not pass over.
    return bool(UNREPORTED_NAMES.intersection(re.findall(r"\w+", QUOTED.sub("", path))) - {"location"})


def _reset_values(character: PreparedCharacter) -> dict[Value, str | None]:
    channels = character.reset_channels
    # Setting a rotation mode converts the saved rotation, which so reaches channels that are not reset.
    if any(path.endswith("rotation_mode") for _, (path, _) in channels):
        return {}
    # An override's saved value need not be the one that Blender loads.
    return {
        (owner_id(owner), *channel): label
        for (owner, channel), label in channels.items()
        if not (label and owner.override_library)
    }


def _driven_values(character: PreparedCharacter) -> Iterator[Value]:
    """Leaves out a driver that reads what a driver sets, since in a cycle its result depends on the saved values."""
    driven = {owner: {curve.data_path for curve in drivers_of(owner)} for owner in character.owners}
    for owner in character.owners:
        for curve in drivers_of(owner):
            channel = (curve.data_path, curve.array_index)
            runs = curve.is_valid and curve.driver.is_valid and not curve.mute
            is_chained = any(
                path.startswith(read) or read.startswith(path)
                for block, read in _inputs(curve.driver)
                for path in driven.get(block, ())
            )
            if runs and not is_chained and (owner, channel) not in character.reset_channels:
                yield owner_id(owner), *channel


def _inputs(driver: Any) -> Iterator[tuple[Any, str]]:
    """Yields each data-block that the driver reads, with the start of the paths that it reads there."""
    for variable in driver.variables:
        for target in variable.targets:
            bone = target.bone_target and f'pose.bones["{bpy.utils.escape_identifier(target.bone_target)}"]'
            yield target.id, target.data_path if variable.type == "SINGLE_PROP" else bone
