"""Works out which data-block each action was made for.

Blender records that only while an action is assigned or stashed. For the rest it is judged from the
slot's name and from the channels that the curves key.

This choice is made here, and not in TypeScript, because every job needs it before Blender evaluates anything:
`PreparedCharacter` resets the keyed channels of the chosen data-block to find the rest pose.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy

from . import versions
from .boxes import without_box_prefix
from .curves import ActionPart, Channel, read_parts
from .owners import owner_name
from .playback import all_strips
from .properties import Property, find_property


@dataclass
class BoundPart:
    part: ActionPart
    # The data-blocks of the character that the curves can move.
    owners: list[Any] = field(default_factory=list)
    assigned: bool = False
    # The name of something else that the curves seem to belong to.
    elsewhere: str | None = None


class Likelihood(NamedTuple):
    """The signs that some curves are a data-block's, from the strongest."""

    slot_names_it: bool
    channels_found: int
    action_names_it: bool
    channels_played: int
    is_rig: bool


class ActionBinder:
    def __init__(self, rig: Any | None, owners: list[Any]) -> None:
        """A prop has no rig."""
        self._rig = rig
        self._owners = owners
        self._properties: dict[Any, dict[Channel, Property | None]] = defaultdict(dict)
        self._channel_counts: dict[Any, int] = {}
        self._played: dict[Any, set[Channel]] = {}
        self._other_rigs = [item for item in bpy.data.objects if item.type == "ARMATURE" and item not in owners]
        self._users: dict[tuple[Any, Any], list[Any]] = defaultdict(list)
        # The library's original of an overridden object still has its action, but it is not a second owner.
        overridden = {item.override_library.reference for item in bpy.data.objects if item.override_library}
        trees = (*bpy.data.node_groups, *filter(None, (material.node_tree for material in bpy.data.materials)))
        for block in dict.fromkeys((*owners, *bpy.data.objects, *bpy.data.shape_keys, *trees)):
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
        return BoundPart(part, [best], elsewhere=owner_name(outside_owner) if outside_owner else None)

    def _count_channels_found(self, part: ActionPart, block: Any) -> int:
        # The count is cached, because most actions key the same channels.
        key = (block, part.channels)
        if key not in self._channel_counts:
            self._channel_counts[key] = sum(1 for channel in part.channels if self.property_of(block, channel))
        return self._channel_counts[key]

    def _likelihood(self, part: ActionPart, block: Any) -> Likelihood:
        # Every material's nodes have the same name, so Blender numbers their slots.
        own_slot = versions.last_slot_name(block) if block.is_embedded_data else block.name
        return Likelihood(
            slot_names_it=part.slot is not None and part.slot.name_display == own_slot,
            channels_found=self._count_channels_found(part, block),
            action_names_it=without_box_prefix(owner_name(block)).lower() in part.action.name.lower(),
            channels_played=len(self._played_channels(block).intersection(part.channels)),
            is_rig=block == self._rig,
        )

    def _is_named(self, part: ActionPart, block: Any) -> bool:
        likelihood = self._likelihood(part, block)
        return likelihood.slot_names_it or likelihood.action_names_it

    def _played_channels(self, block: Any) -> set[Channel]:
        """Returns what the data-block's assigned actions key. Armatures are told apart by their bones instead."""
        if block not in self._played:
            is_armature = getattr(block, "type", None) == "ARMATURE"
            played = [] if is_armature else [key for key, users in self._users.items() if block in users]
            parts = (part for action, slot in played for part in read_parts(action) if part.slot == slot)
            self._played[block] = {channel for part in parts for channel in part.channels}
        return self._played[block]

    def _likelier_outside_owner(self, part: ActionPart, best: Any) -> Any:
        """Returns another data-block that the unassigned curves may as well belong to, or None."""
        if any(path.startswith("pose.") for path, _ in part.channels):
            if not self._other_rigs:
                return None
            ours = self._likelihood(part, best)[:2]
            return next((item for item in self._other_rigs if self._likelihood(part, item)[:2] > ours), None)
        ours = self._likelihood(part, best)
        if isinstance(best, bpy.types.Key) or self._is_named(part, best):
            return None
        # Any object has a location and most materials have a shader. So such curves are taken for one's only if no
        # other is animated, or if its other actions key the same things.
        animated = (user for users in self._users.values() for user in users if type(user) is type(best))
        rivals = (user for user in animated if user != best and getattr(user, "type", None) != "ARMATURE")
        fitting = (user for user in rivals if self._count_channels_found(part, user))
        if self._rig is None:
            # A prop's file is there for the prop's actions, so a camera must be named to claim one.
            fitting = (user for user in fitting if user in self._owners or self._is_named(part, user))
        return next(
            (user for user in fitting if self._likelihood(part, user).channels_played >= ours.channels_played), None
        )
