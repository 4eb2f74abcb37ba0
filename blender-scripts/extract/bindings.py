"""Works out which data-block each action was made for.

Blender records that only while an action is assigned or stashed. For the rest it is judged from the
slot's name and from the channels that the curves key.

This choice is made here, and not in TypeScript, because every job needs it before Blender evaluates anything:
`PreparedCharacter` resets the keyed channels of the chosen data-block to find the rest pose.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import bpy

from . import versions
from .curves import ActionPart, Channel
from .playback import all_strips
from .properties import Property, find_property


@dataclass
class BoundPart:
    part: ActionPart
    # The data-blocks of the character that the curves can move.
    owners: list[Any] = field(default_factory=list)
    assigned: bool = False
    # The name of something outside the character that the curves belong to instead.
    elsewhere: str | None = None


class ActionBinder:
    def __init__(self, rig: Any, owners: list[Any]) -> None:
        self._rig = rig
        self._owners = owners
        self._properties: dict[Any, dict[Channel, Property | None]] = defaultdict(dict)
        self._channel_counts: dict[Any, int] = {}
        self._other_rigs = [item for item in bpy.data.objects if item.type == "ARMATURE" and item not in owners]
        self._users: dict[tuple[Any, Any], list[Any]] = defaultdict(list)
        # The library's original of an overridden object still has its action, but it is not a second owner.
        overridden = {item.override_library.reference for item in bpy.data.objects if item.override_library}
        for block in dict.fromkeys((*owners, *bpy.data.objects, *bpy.data.shape_keys)):
            animation = block.animation_data
            if animation and block not in overridden:
                strips = [strip for track in animation.nla_tracks for strip in all_strips(track.strips)]
                for key in {(user.action, versions.slot_in_use(user)) for user in (animation, *strips) if user.action}:
                    self._users[key].append(block)

    def property_of(self, owner: Any, channel: Channel) -> Property | None:
        known = self._properties[owner]
        if channel not in known:
            known[channel] = find_property(owner, channel)
        return known[channel]

    def bind(self, part: ActionPart) -> BoundPart:
        kind = versions.animated_id_type(part.action, part.slot)
        fitting = [
            owner
            for owner in self._owners
            if kind in (None, versions.id_type(owner)) and any(self.property_of(owner, item) for item in part.channels)
        ]
        if not fitting:
            return BoundPart(part)
        users = self._users.get((part.action, part.slot), [])
        if assigned := [owner for owner in fitting if owner in users]:
            return BoundPart(part, assigned, assigned=True)

        best = max(fitting, key=lambda owner: self._likelihood(part, owner)) if len(fitting) > 1 else fitting[0]
        outside_owner = next(
            (user for user in users if self._count_channels_found(part, user)), None
        ) or self._likelier_outside_owner(part, best)
        return BoundPart(part, [best], elsewhere=outside_owner.name if outside_owner else None)

    def _count_channels_found(self, part: ActionPart, block: Any) -> int:
        # The count is cached, because most actions key the same channels.
        key = (block, part.channels)
        if key not in self._channel_counts:
            self._channel_counts[key] = sum(1 for channel in part.channels if self.property_of(block, channel))
        return self._channel_counts[key]

    def _likelihood(self, part: ActionPart, block: Any) -> tuple[bool, int, bool, bool]:
        slot_names_it = part.slot is not None and part.slot.name_display == block.name
        action_names_it = block.name.lower() in part.action.name.lower()
        return slot_names_it, self._count_channels_found(part, block), action_names_it, block == self._rig

    def _likelier_outside_owner(self, part: ActionPart, best: Any) -> Any:
        """Returns an object outside the character that the unassigned curves more likely belong to, or None."""
        if any(path.startswith("pose.") for path, _ in part.channels):
            if not self._other_rigs:
                return None
            ours = self._likelihood(part, best)[:2]
            return next((item for item in self._other_rigs if self._likelihood(part, item)[:2] > ours), None)
        if not isinstance(best, bpy.types.Object) or any(self._likelihood(part, best)[::2]):
            return None
        # Any object has a location, so such curves are the rig's only if no other object is animated.
        animated = (user for users in self._users.values() for user in users if isinstance(user, bpy.types.Object))
        return next((user for user in animated if user != best and user.type != "ARMATURE"), None)
