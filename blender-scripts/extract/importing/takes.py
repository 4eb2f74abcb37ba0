"""Keeps imported takes in the scene, as an animator would keep them."""

from typing import Any

import bpy

from .. import playback, versions


def set_frame_rate(fps: float) -> None:
    render = bpy.context.scene.render
    render.fps = whole_rate(fps)
    render.fps_base = render.fps / fps


def whole_rate(fps: float) -> int:
    """Blender holds a rate as a whole number and a divisor."""
    return max(1, round(fps))


def stash_active_actions(take: str) -> list[str]:
    """Moves each active action to a muted NLA track, which records whose it is. Returns the actions' names."""
    blocks = (*bpy.data.objects, *bpy.data.shape_keys)
    playing = [block for block in blocks if block.animation_data and block.animation_data.action]
    return [_stash(block, take) for block in playing]


def _stash(block: Any, take: str) -> str:
    animation = block.animation_data
    action = animation.action
    action.name = take if getattr(block, "type", None) == "ARMATURE" else f"{take}_{block.name}"
    track = animation.nla_tracks.new()
    track.name, track.mute = take, True
    strip = track.strips.new(take, int(action.frame_range[0]), action)
    if versions.HAS_SLOTS:
        strip.action_slot = animation.action_slot
    playback.play(block)
    return action.name_full
