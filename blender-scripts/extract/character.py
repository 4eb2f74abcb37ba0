"""Puts one character in the emptied scene, and resets whatever depends on how the file was left when it was saved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, NamedTuple

import bpy

from . import playback
from .animated import AnimatedProperties
from .armatures import Armatures
from .attribute_nodes import animated_holders, layer_paths_read, move_layer_properties_to_scene
from .bindings import ActionBinder, BoundPart
from .boxes import is_box, is_hidden_by_default
from .curves import Channel
from .dependencies import animated_deformers, drivers_of, with_dependencies
from .document import OpenFile
from .drawn import add_swapped_users, draws, instanced_objects, new_material_holder, shading_blocks, users_by_material
from .geometry import shape_keys_of
from .given_playback import GivenPlayback
from .owners import owner_id, owner_name
from .properties import VISIBILITY, Property
from .props import RestValue, is_transform, new_stand_in, resting_transform
from .protocol.jobs import CharacterMembers, GivenTake, Take
from .uv_warps import UvWarps
from .visibility import (
    HIDING_PATHS,
    objects_read_as_switches,
    parts_without_hiding,
    path_as_saved,
    redirect_hiding,
    show_in_every_instance,
)

# The frame at which the rest state is evaluated. Any fixed number would do.
REST_FRAME = 1


def channel_label(owner: Any, channel: Channel, found: Property) -> str:
    """Returns the key of a channel in `savedValues` and in a take's `held`, such as `Rig: location[0]`."""
    index = "" if found.index is None else f"[{found.index}]"
    return f"{owner_name(owner)}: {path_as_saved(channel[0])}{index}"


class HeldChannel(NamedTuple):
    """A keyed channel that has no safe default. A take that does not key it must be told which value to hold."""

    property: Property
    saved: float
    at_rest: float


class PreparedCharacter:
    def __init__(self, opened: OpenFile, members: CharacterMembers) -> None:
        by_id = {item.name_full: item for item in bpy.data.objects}
        self.scene = opened.scene
        self.is_prop = members["armature"] is None
        self.rig = by_id[members["armature"]] if members["armature"] else new_stand_in()
        # When the character is the victim of a throw, its poses are relative to this bone of the attacker.
        self.attacker = by_id[members["origin"]["armature"]] if members["origin"] else None
        self.origin_bone = members["origin"]["bone"] if members["origin"] else None
        self.armatures = Armatures(self.rig, members["joined"], by_id)
        self.objects = [by_id[name] for name in members["objects"]]
        self.objects_by_id = {item.name_full: item for item in self.objects}
        self.drawn = [item for item in self.objects if draws(item)]
        self.boxes = [item for item in self.objects if is_box(item)]
        self.hidable = [*self.drawn, *self.boxes]
        self.instanced = instanced_objects(self.drawn)
        self.uv_warps = UvWarps(self.drawn)
        self.material_users = users_by_material(self.drawn)
        # Pairs of a material, and another that a palette shows in its place.
        self.swaps = add_swapped_users(self.material_users, members["swaps"])
        blocks = (block for material in self.material_users for block in shading_blocks(material))
        self.shading = list(dict.fromkeys(block for block in blocks if block.animation_data))

        shape_keys = [keys for item in self.objects if (keys := shape_keys_of(item))]
        self_moving = [
            item
            for item in self.objects
            if item.animation_data or item.constraints or item.parent_type.startswith("VERTEX")
        ]
        rigs = [*self.armatures.all, *([self.attacker] if self.attacker else [])]
        posing = [*rigs, *shape_keys, *self_moving]
        warping = [each for warp in self.uv_warps.carried for each in (warp.item, *warp.targets)]
        holders = animated_holders(self.material_users)
        # The material that reads each path from the scene to a property of the view layer.
        self.layer_paths = {path: each for each in self.material_users for path in layer_paths_read(each).values()}
        move_layer_properties_to_scene(self.material_users)
        # `movers` holds every data-block that can change a bone, an object's place, a shape key's value or a material.
        # `referenced` holds those that another data-block reads.
        self.movers, self.referenced = with_dependencies([*posing, *self.shading, *warping, *holders])
        # `owners` holds every data-block whose animation can reach the character.
        self.owners = list(dict.fromkeys((*self.movers, *animated_deformers(self.objects))))

        self._switches = objects_read_as_switches(self.owners)
        redirect_hiding([*self.hidable, *self._switches, *self.instanced], self.owners)
        # No action was made for a stand-in.
        self.binder = ActionBinder(None, self.owners[1:]) if self.is_prop else ActionBinder(self.rig, self.owners)
        offered = bpy.data.actions if opened.borrowed is None else opened.borrowed
        self.actions = {action.name_full: action for action in offered}
        # When actions are borrowed from another file, this file's own actions are not clips. They are still bound,
        # because the pose that they left behind must be reset.
        every = [self.binder.bind(part) for action in bpy.data.actions for part in parts_without_hiding(action)]
        self.bound_parts = [bound for bound in every if bound.part.action.name_full in self.actions]
        self._parts = {(bound.part.action.name_full, bound.part.slot_id): bound.part for bound in self.bound_parts}
        # Leaving Tweak Mode fits the strips of the tweaked action to its keys.
        tweaking = (owner.animation_data for owner in self.owners if owner.animation_data)
        # These are the actions whose keys decide something of the prepared character.
        self.actions_read: set[Any] = {animation.action for animation in tweaking if animation.use_tweak_mode}
        # Each channel whose saved value has been replaced, with its key in `held` if it has one.
        self.reset_channels: dict[tuple[Any, Channel], str | None] = {}
        self.saved_playback = {owner: playback.stop_playback(owner) for owner in self.owners}
        self.held: dict[str, HeldChannel] = {}
        # For each channel whose value at rest comes from its keys: how to work that out, and what it gave.
        self._keyed_rests: list[tuple[Callable[[], RestValue], RestValue]] = []
        self._given: GivenPlayback | None = None
        self.keyed_properties = self._reset_keyed_channels(every)

        for item in dict.fromkeys((*rigs, *self.objects, *warping)):
            self.scene.collection.objects.link(item)
        if self.swaps:
            self.scene.collection.objects.link(new_material_holder([new for _, new in self.swaps]))
        self._show_everything()
        self._drop_widgets()
        with self.without_modifiers():
            self.evaluate_at_rest()
        for item in (item for item in self.instanced if item.animation_data):
            if any((item, path) in self.animated.properties for path in HIDING_PATHS):
                show_in_every_instance(item)
        self.uv_warps.note_rest()

    @cached_property
    def animated(self) -> AnimatedProperties:
        return AnimatedProperties(self.owners, self.bound_parts, self.binder, self.keyed_properties)

    def is_hiding(self, owner: Any, path: str) -> bool:
        """Tells whether the channel shows and hides a part of the model or a box, by itself or through a driver."""
        return path in HIDING_PATHS and (owner in self.hidable or owner in self._switches)

    def has_same_defaults(self) -> bool:
        """Tells whether the keys, which may have been edited, would still give the prepared values."""
        return all(find_rest() == rest for find_rest, rest in self._keyed_rests)

    def evaluate_at_rest(self) -> Any:
        """Evaluates the rest pose. This also overwrites each driven value, which was saved at the playhead's frame."""
        self.set_pose_position("REST")
        self.revive_drivers()
        self.scene.frame_current = REST_FRAME
        self.scene.frame_subframe = 0
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self.scene.frame_set(REST_FRAME)
        return depsgraph

    def set_pose_position(self, position: str) -> None:
        for owner in self.owners:
            if isinstance(owner, bpy.types.Armature) and owner.pose_position != position:
                owner.pose_position = position

    def revive_drivers(self) -> None:
        """Blender stops running a driver that has failed once, on any frame of any action."""
        for owner in self.owners:
            for curve in drivers_of(owner):
                if not curve.driver.is_valid:
                    curve.driver.is_valid = True

    def modifiers_without_effect_on_poses(self) -> list[Any]:
        """Returns the enabled modifiers of the objects that no other data-block reads."""
        passive = [item for item in self.objects if item not in self.referenced]
        return [modifier for item in passive for modifier in item.modifiers if modifier.show_viewport]

    @contextmanager
    def without_modifiers(self) -> Iterator[None]:
        modifiers = self.modifiers_without_effect_on_poses()
        for modifier in modifiers:
            modifier.show_viewport = False
        yield
        for modifier in modifiers:
            modifier.show_viewport = True

    def remove_animation(self, block: Any) -> None:
        block.animation_data_clear()
        self.saved_playback.pop(block, None)

    def play(self, take: Take | GivenTake) -> None:
        """A given take alters the character, which can then play only those that place and hold the same things."""
        self.set_pose_position("POSE")
        self.revive_drivers()
        for label, (found, _, at_rest) in self.held.items():
            found.write(take["held"].get(label, at_rest))
        if take["kind"] == "given":
            self._given = self._given or GivenPlayback(self.armatures, self.objects, take["poses"])
            self._given.play(take["poses"])
            return
        bindings = {binding["owner"]: binding for binding in take["bindings"]}
        for owner, saved in self.saved_playback.items():
            if take["kind"] == "timeline":
                playback.play(owner, saved.action, saved.slot, saved.audible if saved.use_nla else None, saved.mixing)
            elif take["kind"] == "tracks":
                playback.play(owner, tracks=[item.name in take["tracks"] for item in owner.animation_data.nla_tracks])
            elif binding := bindings.get(owner_id(owner)):
                part = self._parts[binding["action"], binding["slot"]]
                playback.play(owner, part.action, part.slot)
            else:
                playback.play(owner)

    def _reset_keyed_channels(self, every: list[BoundPart]) -> set[tuple[int, str]]:
        """Resets the values that the last action left behind. Returns every property that any action keys."""
        keyed: set[tuple[int, str]] = set()
        done: dict[Any, set[Channel]] = {owner: set() for owner in self.owners}
        for bound in sorted(every, key=lambda item: item.elsewhere is not None):
            for owner in bound.owners:
                for channel in sorted(set(bound.part.channels) - done[owner]):
                    found = self.binder.property_of(owner, channel)
                    done[owner].add(channel)
                    is_hiding = self.is_hiding(owner, channel[0])
                    if not found or (VISIBILITY.fullmatch(channel[0]) and not is_hiding):
                        continue
                    keyed.add(found.identity)
                    if bound.elsewhere is None and is_hiding and owner in self.boxes:
                        self.reset_channels[owner, channel] = None
                        found.write(is_hidden_by_default(owner))
                    elif bound.elsewhere is None and (is_hiding or self._only_shades(owner, channel[0])):
                        self._reset_look(owner, channel, found, every)
                    elif bound.elsewhere is None and self.is_prop and is_transform(owner, channel[0]):
                        self._reset_transform(owner, channel, found, every)
                    elif bound.elsewhere is None:
                        self._reset(owner, channel, found, bound)
        return keyed

    def _only_shades(self, owner: Any, path: str) -> bool:
        if owner not in self.drawn:
            return owner in self.shading
        warps = (modifier.path_from_id() for modifier in owner.modifiers if modifier.type == "UV_WARP")
        return path == "color" or path.startswith(tuple(warps))

    def _reset_look(self, owner: Any, channel: Channel, found: Property, every: list[BoundPart]) -> None:
        curves = [_curve_of(bound, channel) for bound in _parts_keying(owner, channel, every)]
        self._reset_from_keys(owner, channel, found, partial(_resting_look, curves))

    def _reset_transform(self, owner: Any, channel: Channel, found: Property, every: list[BoundPart]) -> None:
        path, index = channel
        parts = (bound.part for bound in _parts_keying(owner, channel, every))
        curves = [[curve for curve in part.curves if curve.data_path == path] for part in parts]
        self._reset_from_keys(owner, channel, found, partial(resting_transform, curves, index))

    def _reset_from_keys(
        self, owner: Any, channel: Channel, found: Property, find_rest: Callable[[], RestValue]
    ) -> None:
        rest = find_rest()
        self._keyed_rests.append((find_rest, rest))
        label = None if rest.is_safe else channel_label(owner, channel, found)
        if label:
            self.held[label] = HeldChannel(found, found.read(), rest.value)
        self.reset_channels[owner, channel] = label
        found.write(rest.value)

    def _reset(self, owner: Any, channel: Channel, found: Property, bound: BoundPart) -> None:
        value = found.safe_default()
        label = None
        if value is None:
            # The saved value follows the playhead, so the rest state takes the first key instead.
            timing = bound.part.keys.timing
            value = _curve_of(bound, channel).evaluate(timing["first"]["frame"] if timing else REST_FRAME)
            # What only deforms a mesh is left at its first key by the takes that do not key it.
            if owner in self.movers:
                label = channel_label(owner, channel, found)
                self.held[label] = HeldChannel(found, found.read(), value)
            self.actions_read.add(bound.part.action)
        self.reset_channels[owner, channel] = label
        found.write(value)

    def _drop_widgets(self) -> None:
        """Blender evaluates every bone's custom shape, which on a Rigify rig triples the time to start a clip."""
        for owner in self.owners:
            for bone in owner.pose.bones if getattr(owner, "pose", None) else ():
                if bone.custom_shape:
                    bone.custom_shape = None

    def _show_everything(self) -> None:
        for item in dict.fromkeys((*self.scene.collection.objects, *self._switches)):
            for curve in drivers_of(item):
                if VISIBILITY.fullmatch(curve.data_path) and not self.is_hiding(item, curve.data_path):
                    item.animation_data.drivers.remove(curve)
            if item.hide_viewport:
                item.hide_viewport = False
            if item.show_only_shape_key:
                item.show_only_shape_key = False


def _parts_keying(owner: Any, channel: Channel, every: list[BoundPart]) -> Iterator[BoundPart]:
    return (each for each in every if owner in each.owners and each.elsewhere is None and channel in each.part.channels)


def _resting_look(curves: list[Any]) -> RestValue:
    """If every action starts and ends on one value, as a flash or a blink does, that is the value in other clips."""
    ends = [curve.evaluate(frame) for curve in curves for frame in curve.range()]
    return RestValue(ends[0], len(set(ends)) == 1)


def _curve_of(bound: BoundPart, channel: Channel) -> Any:
    return next(curve for curve in bound.part.curves if (curve.data_path, curve.array_index) == channel)
