"""Replaces the animation in an FBX file's tree with takes that Blender's importer reads rightly.

Each has one layer, a key on every frame, and a value for every channel that any take keys.
"""

import array
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .fbx_clock import Clock
from .fbx_takes import AXES, SHAPE_WEIGHT, TRANSFORMS, Channel, Take, unkeyed_value
from .fbx_tree import NAME_END, FbxTree, Link, element

ANIMATION = (b"AnimationStack", b"AnimationLayer", b"AnimationCurveNode", b"AnimationCurve")


@dataclass
class PlayedTake:
    """The part of a take that can show on a character."""

    whole: Take
    channels: set[Channel]
    first: float
    last: float


def played_part(take: Take, channels: set[Channel]) -> PlayedTake:
    first = min(float(take.curves[channel].frames[0]) for channel in channels)
    last = max(float(take.curves[channel].frames[-1]) for channel in channels)
    # Takes that are cut from one timeline may each hold all of its keys.
    start, stop = take.span
    if start < last and first < stop:
        first, last = max(first, start), min(last, stop)
    return PlayedTake(take, channels, first, last)


def replace_animation(tree: FbxTree, takes: list[PlayedTake], clock: Clock) -> None:
    for key in (key for kind in ANIMATION for key in tree.all(kind)):
        tree.remove(key)
    channels_of: dict[int, list[Channel]] = defaultdict(list)
    for owner, name in sorted({channel[:2] for take in takes for channel in take.channels}):
        if name == SHAPE_WEIGHT:
            channels_of[owner] = [Channel(owner, name, b"d|" + name)]
        elif name in TRANSFORMS:
            channels_of[owner] = [Channel(owner, each, axis) for each in TRANSFORMS for axis in AXES]
    unkeyed = {channel: unkeyed_value(tree, channel) for channels in channels_of.values() for channel in channels}

    for take in takes:
        layer = tree.add(b"AnimationLayer", NAME_END + b"AnimLayer")
        tree.link(Link(layer, tree.add(b"AnimationStack", NAME_END + b"AnimStack")))
        for channels in channels_of.values():
            frames = frames_to_key(take, channels)
            keys = {channel: values_of(take, channel, frames, unkeyed[channel]) for channel in channels}
            _add_curves(tree, layer, np.round(frames * clock.ticks_per_frame), keys)


def frames_to_key(take: PlayedTake, channels: list[Channel]) -> NDArray[Any]:
    """What the take does not key gets a single key, by which the builder knows that the take is not about it."""
    curves = [take.whole.curves[channel] for channel in channels if channel in take.channels]
    if not curves:
        return np.array([take.first])
    own = [curve.frames for curve in curves if np.ptp(curve.values) > 0]
    every = np.arange(math.ceil(take.first), take.last) if own else []
    return np.unique(np.concatenate([[take.first, take.last], every, *own]).clip(take.first, take.last))


def values_of(take: PlayedTake, channel: Channel, frames: NDArray[Any], unkeyed: float) -> NDArray[Any]:
    if channel in take.channels:
        return take.whole.curves[channel].at(frames)
    return np.full(len(frames), take.whole.constants.get(channel, unkeyed))


def _add_curves(tree: FbxTree, layer: int, ticks: NDArray[Any], keys: dict[Channel, NDArray[Any]]) -> None:
    times = element(b"KeyTime", b"l", array.array("q", ticks.astype(np.int64).tobytes()))
    groups: dict[bytes, int] = {}
    for (owner, name, component), values in keys.items():
        if name not in groups:
            groups[name] = tree.add(b"AnimationCurveNode", NAME_END + b"AnimCurveNode")
            tree.link(Link(groups[name], layer))
            tree.link(Link(groups[name], owner, name))
        floats = element(b"KeyValueFloat", b"f", array.array("f", values.astype(np.float32).tobytes()))
        curve = tree.add(b"AnimationCurve", NAME_END + b"AnimCurve", children=[times, floats])
        tree.link(Link(curve, groups[name], component))
