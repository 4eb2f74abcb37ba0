"""A prop with no armature: a throwing star that spins, and bursts into sparks."""

import math
from typing import Any

import bpy

from .palette import Palette, make_material
from .shapes import SPIKE, Model, sized

PALETTE: Palette = {
    "steel": (0x5B6B8C, 0xF2F7FF),
    "hub": (0x2A1E24, 0x4A3E54),
    "gem": (0xE0303A, 0xFF8E6A),
    "spark": (0xFF7A1F, 0xFFF2A8),
}
HEIGHT, RADIUS = 0.8, 0.3
BLADES, SPARKS = 4, 10

# The keys of one channel, by frame.
Keys = dict[int, float]


def make_parts() -> tuple[Any, Any, Any]:
    """Returns the star and its sparks, which hang from an empty, and the hitbox that hangs from the star."""
    material = make_material("Shuriken", PALETTE)
    top = _empty("Shuriken", None, "PLAIN_AXES", RADIUS / 2)
    top.location.z = HEIGHT
    star, sparks = _star().to_object("Star", material), _sparks().to_object("Sparks", material)
    star.parent = sparks.parent = top
    hitbox = _empty("HIT_blades", star, "SPHERE", RADIUS)
    hitbox["damage"] = 4
    return star, sparks, hitbox


def animate(star: Any, sparks: Any, hitbox: Any) -> None:
    """An action plays with the one whose name is in its own. Fly comes last, so that it is left active."""
    _action(star, "Burst", turn={1: 0, 9: math.pi / 2}, size={1: 1, 3: 1.2, 9: 0}, hidden={1: 0, 9: 1})
    _action(sparks, "Burst_Sparks", turn={1: 0, 19: 0.4}, size={1: 0.4, 4: 1.3, 10: 2, 19: 2.3}, hidden={1: 0, 19: 1})
    _action(star, "Fly", turn={1: 0, 21: math.tau}, size={1: 1}, hidden={1: 0}).use_cyclic = True
    _action(sparks, "Fly_Sparks", turn={1: 0}, size={1: 1}, hidden={1: 1})
    # A hitbox whose visibility is keyed is off in the other clips.
    _action(hitbox, "Fly_Hitbox", turn={}, size={}, hidden={1: 0})


def _around(count: int, index: float, radius: float) -> tuple[float, float, float]:
    """The star flies along -Y, and spins about X."""
    angle = math.tau * index / count
    return 0, radius * math.cos(angle), radius * math.sin(angle)


def _star() -> Model:
    model = Model(PALETTE)
    for blade in range(BLADES):
        start, tip = _around(BLADES, blade - 0.5, 0.03), _around(BLADES, blade, RADIUS)
        model.tube("steel", "", start, tip, sized(SPIKE, 0.07), (0.25, 1), sides=8)
    model.ball("hub", "", (0, 0, 0), (0.026, 0.085, 0.085))
    model.ball("gem", "", (0, 0, 0), (0.04, 0.04, 0.04))
    return model


def _sparks() -> Model:
    model = Model(PALETTE)
    for spark in range(SPARKS):
        start, tip = _around(SPARKS, spark, 0.13), _around(SPARKS, spark, 0.22 if spark % 2 else RADIUS)
        model.tube("spark", "", start, tip, sized(SPIKE, 0.016), sides=6)
    return model


def _empty(name: str, parent: Any, shape: str, size: float) -> Any:
    empty = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(empty)
    empty.parent, empty.empty_display_type, empty.empty_display_size = parent, shape, size
    return empty


def _action(item: Any, name: str, turn: Keys, size: Keys, hidden: Keys) -> Any:
    """The action that was active is stashed, which records whose it is."""
    animation = item.animation_data_create()
    if animation.action:
        track = animation.nla_tracks.new()
        track.strips.new(animation.action.name, 1, animation.action)
        track.name, track.mute = "[Action Stash]", True
    action = animation.action = bpy.data.actions.new(name)
    action.use_fake_user = True
    channels = {("rotation_euler", 0): turn, ("hide_render", 0): hidden, ("hide_viewport", 0): hidden}
    channels |= {("scale", axis): size for axis in range(3)}
    for (path, index), keys in (channel for channel in channels.items() if channel[1]):
        curve = action.fcurves.new(path, index=index)
        for frame, value in keys.items():
            curve.keyframe_points.insert(frame, value).interpolation = "CONSTANT" if keys is hidden else "LINEAR"
    return action
