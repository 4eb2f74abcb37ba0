"""Lists the properties that some action keys, or that a driver can change."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from .bindings import ActionBinder, BoundPart
from .dependencies import driver_targets, drivers_of
from .properties import BONE_IN_PATH, BONE_REST, Property, find_property

# Constraints move a bone without changing these values, so only a curve or a driver can change them.
BONE_CHANNEL = re.compile(rf"(pose\.{BONE_IN_PATH.pattern}\.(?:{'|'.join(BONE_REST)}))(?:\.[wxyz]|\[\d\])?")
SOCKET_IN_PATH = re.compile(r"\.(in|out)puts\[")

Identity = tuple[int, str]


class AnimatedChannel(NamedTuple):
    owner: Any
    path: str


class AnimatedProperties:
    """It leaves out the transforms of bones, which are most of a character's channels and are always exported."""

    def __init__(
        self, owners: list[Any], parts: Iterable[BoundPart], binder: ActionBinder, keyed: set[Identity]
    ) -> None:
        self.properties: dict[AnimatedChannel, Property] = {}
        # The ids of the actions that key each channel. A channel that is driven has no entry.
        self.keyed_in: dict[AnimatedChannel, list[str]] = {}
        listed: dict[Any, list[AnimatedChannel]] = {}
        for bound in (bound for bound in parts if bound.elsewhere is None):
            key = (*bound.owners, bound.part.channels)
            if key not in listed:
                found = (
                    self._add(owner, channel[0], binder.property_of(owner, channel))
                    for owner in bound.owners
                    for channel in bound.part.channels
                )
                listed[key] = list(dict.fromkeys(filter(None, found)))
            for channel in listed[key]:
                self.keyed_in.setdefault(channel, []).append(bound.part.action.name_full)

        drivers = [
            (owner, curve, find_property(owner, (curve.data_path, curve.array_index)))
            for owner in owners
            for curve in drivers_of(owner)
        ]
        changing = keyed | {found.identity for _, _, found in drivers if found}
        for owner, curve, found in drivers:
            is_idle = curve.mute or is_constant(curve.driver, changing)
            if not is_idle and (channel := self._add(owner, curve.data_path, found)):
                self.keyed_in.pop(channel, None)

        self._by_identity = {found.identity: channel for channel, found in self.properties.items()}
        targets = (target for owner in owners for target in driver_targets(owner) if target.id and target.data_path)
        paths = {(target.id, re.sub(r"\[\d+\]$", "", target.data_path)) for target in targets}
        self._read = {found.identity for block, path in paths if (found := find_property(block, (path, 0)))}

    def channel_of(self, struct: Any, name: str) -> AnimatedChannel | None:
        return self._by_identity.get((struct.as_pointer(), name))

    def channels_within(self, node: Any) -> list[AnimatedChannel]:
        """Returns the channels of a node's own settings, such as the stops of a ramp. Its sockets do not count."""
        own = [channel for channel in self.properties if channel.owner == node.id_data]
        start = f"{node.path_from_id()}." if own else ""
        return [
            each for each in own if each.path.startswith(start) and not SOCKET_IN_PATH.match(each.path, len(start) - 1)
        ]

    def is_read_by_driver(self, channel: AnimatedChannel) -> bool:
        return self.properties[channel].identity in self._read

    def _add(self, owner: Any, path: str, found: Property | None) -> AnimatedChannel | None:
        if found is None or (path.startswith("pose.") and not found.is_custom):
            return None
        channel = AnimatedChannel(owner, path)
        self.properties[channel] = found
        return channel


def is_constant(driver: Any, changing: set[Identity]) -> bool:
    if not driver.is_valid:
        return False
    if driver.type == "SCRIPTED" and (not driver.is_simple_expression or "frame" in driver.expression):
        return False
    return all(found and found.identity not in changing for found in map(_stored_input, driver.variables))


def _stored_input(variable: Any) -> Property | None:
    """Returns the property that a driver's variable reads, unless Blender may work out its value from others."""
    target = variable.targets[0]
    if variable.type != "SINGLE_PROP" or not target.id:
        return None
    if channel := BONE_CHANNEL.fullmatch(target.data_path):
        return find_property(target.id, (channel[1], 0))
    found = find_property(target.id, (target.data_path, 0))
    return found if found and found.is_custom else None
