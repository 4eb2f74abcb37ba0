"""Reads and sets what a data-block plays: its action and its NLA tracks."""

import hashlib
import marshal
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import versions
from .curves import modifier_values
from .protocol.inspection import ActiveAction, NlaStrip, NlaTrack
from .rna import plain_values

STRIP_SETTINGS = (
    *("type", "mute", "frame_start", "frame_end", "action_frame_start", "action_frame_end", "scale", "repeat"),
    *("use_reverse", "blend_type", "extrapolation", "blend_in", "blend_out"),
    *("use_animated_influence", "use_animated_time", "use_animated_time_cyclic"),
)
MIXING = {"action_influence": 1.0, "action_blend_type": "REPLACE", "action_extrapolation": "HOLD"}


@dataclass
class SavedPlayback:
    action: Any
    slot: Any
    mixing: dict[str, Any]
    use_nla: bool
    # For each track, whether the saved scene plays it.
    audible: list[bool]


def stop_playback(block: Any) -> SavedPlayback:
    """Stops the data-block's action and NLA tracks, and returns what it was playing."""
    animation = block.animation_data_create()
    if animation.use_tweak_mode:
        animation.use_tweak_mode = False
    # A script can leave this set outside Tweak Mode, and it locks the action.
    if getattr(animation, "action_tweak_storage", None):
        animation.action_tweak_storage = None
    tracks = list(animation.nla_tracks)
    has_solo = any(track.is_solo for track in tracks)
    saved = SavedPlayback(
        action=animation.action,
        slot=versions.slot_in_use(animation),
        # A soloed track silences the action too.
        mixing={name: getattr(animation, name) for name in MIXING} | ({"action_influence": 0.0} if has_solo else {}),
        use_nla=animation.use_nla,
        audible=[track.is_solo if has_solo else not track.mute for track in tracks],
    )
    for track in tracks:
        if track.is_solo:
            track.is_solo = False
    play(block)
    return saved


def play(
    block: Any,
    action: Any = None,
    slot: Any = None,
    tracks: list[bool] | None = None,
    mixing: dict[str, Any] = MIXING,
) -> None:
    animation = block.animation_data
    if animation.action != action or versions.slot_in_use(animation) != slot:
        versions.assign_action(animation, action, slot)
    for name, value in (mixing | {"use_nla": tracks is not None}).items():
        if getattr(animation, name) != value:
            setattr(animation, name, value)
    if tracks is not None:
        for track, audible in zip(animation.nla_tracks, tracks, strict=True):
            track.mute = not audible


def all_strips(strips: Any) -> Iterator[Any]:
    """Yields the strips, including those inside meta strips."""
    for strip in strips:
        yield strip
        yield from all_strips(strip.strips)


def describe_active_action(saved: SavedPlayback) -> ActiveAction | None:
    return {"action": saved.action.name_full, "slot": versions.slot_id(saved.slot)} if saved.action else None


def describe_tracks(block: Any, saved: SavedPlayback) -> list[NlaTrack]:
    tracks = zip(block.animation_data.nla_tracks, saved.audible, strict=True)
    return [_describe_track(track, audible and saved.use_nla) for track, audible in tracks]


def _describe_track(track: Any, audible: bool) -> NlaTrack:
    strips = list(all_strips(track.strips))
    return {
        "name": track.name,
        "audible": audible,
        "digest": hashlib.sha256(marshal.dumps([_strip_values(strip) for strip in strips], 2)).hexdigest(),
        "strips": [_describe_strip(strip) for strip in strips if strip.action and not strip.mute],
    }


def _describe_strip(strip: Any) -> NlaStrip:
    return {
        "action": strip.action.name_full,
        "slot": versions.slot_id(versions.slot_in_use(strip)),
        "start": strip.frame_start,
        "end": strip.frame_end,
        "actionStart": strip.action_frame_start,
        "actionEnd": strip.action_frame_end,
        "scale": strip.scale,
        "repeat": strip.repeat,
        "reversed": strip.use_reverse,
        "shaped": _is_shaped(strip),
    }


def _is_shaped(strip: Any) -> bool:
    fades = strip.blend_in or strip.blend_out
    return bool(fades or strip.use_animated_influence or strip.use_animated_time or strip.modifiers)


def _strip_values(strip: Any) -> list[Any]:
    # Influence and time follow the playhead unless they are set by hand.
    keyed = {curve.data_path: [plain_values(key) for key in curve.keyframe_points] for curve in strip.fcurves}
    return [
        [getattr(strip, name) for name in STRIP_SETTINGS],
        (keyed.get("influence") or strip.influence) if strip.use_animated_influence else None,
        (keyed.get("strip_time") or strip.strip_time) if strip.use_animated_time else None,
        [(curve.data_path, curve.mute, curve.extrapolation) for curve in strip.fcurves],
        [modifier_values(item) for holder in (strip, *strip.fcurves) for item in holder.modifiers],
    ]
