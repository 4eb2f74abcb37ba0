"""Reads an action's curves: their digest, the channels that they key, and where they start, end and step."""

import hashlib
import marshal
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import versions
from .protocol.inspection import KeyEdge, KeyTiming
from .rna import plain_values

# A channel is a data path and an index into the property at that path.
Channel = tuple[str, int]

CONSTANT_INTERPOLATION = 0
BEZIER_INTERPOLATION = 2
MAX_MODIFIER_STEPS = 100_000


@dataclass(eq=False)
class ActionPart:
    """Holds an action's curves for one data-block. That is one slot, or the whole action before Blender 4.4."""

    action: Any
    slot: Any
    curves: list[Any]
    muted: list[bool]
    # Muted and empty curves move nothing, so they are not among the channels.
    channels: tuple[Channel, ...]
    # This is the id that the file stores. Blender renames a slot that has no type when the slot is first assigned.
    slot_id: str | None

    @cached_property
    def keys(self) -> "KeySummary":
        """The keys are read on first use, because reading them is slow and most jobs do not need them."""
        return read_keys(self)


class KeySummary(NamedTuple):
    digest: str
    timing: KeyTiming | None


def read_parts(action: Any) -> list[ActionPart]:
    return [_read_part(action, slot, holder) for slot, holder in versions.curve_sets(action)]


def _read_part(action: Any, slot: Any, holder: Any) -> ActionPart:
    curves = list(holder.fcurves)
    muted_groups = {group for group in holder.groups if group.mute}
    muted = [curve.mute or bool(muted_groups and curve.group in muted_groups) for curve in curves]
    channels = tuple(
        (curve.data_path, curve.array_index)
        for curve, is_muted in zip(curves, muted, strict=True)
        if not is_muted and (curve.keyframe_points or curve.sampled_points or curve.modifiers)
    )
    return ActionPart(action, slot, curves, muted, channels, versions.slot_id(slot))


def read_keys(part: ActionPart) -> KeySummary:
    """This runs on every curve whenever a file is opened to be inspected, so it makes few calls into Blender."""
    action, curves = part.action, part.curves
    keys = [curve.keyframe_points for curve in curves]
    counts = [len(points) for points in keys]
    ends = np.cumsum(counts, dtype=np.int64)
    total = sum(counts)
    points, left, right = np.empty((3, total * 2), np.float32)
    interpolation = np.empty(total, np.int32)
    settings: list[Any] = [part.channels, part.muted, counts]
    extra_frames: list[float] = []
    stepping_modifiers: list[Any] = []
    cycling: list[slice] = []

    start = 0
    for curve, curve_keys, count in zip(curves, keys, counts, strict=True):
        end = start + count
        read = curve_keys.foreach_get
        read("co", points[start * 2 : end * 2])
        read("handle_left", left[start * 2 : end * 2])
        read("handle_right", right[start * 2 : end * 2])
        versions.read_interpolations(action, curve_keys, interpolation[start:end])
        start = end

        modifiers = curve.modifiers
        baked = () if count else [point.co[:] for point in curve.sampled_points]
        settings.append((curve.extrapolation, baked))
        if modifiers:
            settings.append([modifier_values(modifier) for modifier in modifiers])
            stepping_modifiers += [item for item in modifiers if item.type == "STEPPED" and not item.mute]
            if count > 1 and any(item.type == "CYCLES" and not item.mute for item in modifiers):
                cycling.append(slice(end - count, end))
        if baked:
            extra_frames += (baked[0][0], baked[-1][0])

    if total and interpolation.max() > BEZIER_INTERPOLATION:
        settings.append([(key.easing, key.back, key.amplitude, key.period) for row in keys for key in row])
    digest = hashlib.sha256(marshal.dumps(settings, 2))
    for array in (points, left, right, interpolation):
        digest.update(array.tobytes())

    frames, values = points[0::2], points[1::2]
    timing = _keyed_range(frames, extra_frames, ends, curves)
    if timing:
        steps = _constant_steps(frames, values, interpolation, ends) | _modifier_steps(stepping_modifiers, timing)
        span = action.frame_range if action.use_frame_range else (timing["first"]["frame"], timing["last"]["frame"])
        for own in cycling:
            steps |= _repeated_steps(frames[own], interpolation[own], *span)
        timing["steps"] = sorted(steps)
    return KeySummary(digest.hexdigest(), timing)


def modifier_values(modifier: Any) -> Any:
    return plain_values(modifier), [plain_values(point) for point in getattr(modifier, "control_points", ())]


def _keyed_range(frames: NDArray[Any], extra: list[float], ends: NDArray[Any], curves: list[Any]) -> KeyTiming | None:
    distinct = np.unique(np.concatenate([frames, extra])).tolist()
    if not distinct:
        return None

    def paths_on(frame: float) -> list[str]:
        holders = np.unique(np.searchsorted(ends, np.flatnonzero(frames == frame), side="right"))
        # One bone has at most ten transform curves, so eleven are enough to tell whether only one bone has a key.
        return list(dict.fromkeys(curves[index].data_path for index in holders[:11].tolist()))

    def edge(frame: float, neighbour: float) -> KeyEdge:
        return {
            "frame": frame,
            "neighbour": neighbour,
            "paths": paths_on(frame),
            "neighbourPaths": paths_on(neighbour),
            "keyedFrames": len(distinct),
        }

    inner = min(1, len(distinct) - 1)
    return {"first": edge(distinct[0], distinct[inner]), "last": edge(distinct[-1], distinct[-1 - inner]), "steps": []}


def _constant_steps(
    frames: NDArray[Any], values: NDArray[Any], interpolation: NDArray[Any], ends: NDArray[Any]
) -> set[float]:
    jumps = (interpolation[:-1] == CONSTANT_INTERPOLATION) & (values[:-1] != values[1:])
    last_keys = ends[(ends > 0) & (ends < len(frames))] - 1
    jumps[last_keys] = False
    return set(frames[1:][jumps].tolist())


def _repeated_steps(frames: NDArray[Any], interpolation: NDArray[Any], first: float, last: float) -> set[float]:
    """Returns the frames on which a curve's constant keys end, in every repeat of its Cycles modifier."""
    steps = frames[1:][interpolation[:-1] == CONSTANT_INTERPOLATION].tolist()
    period = float(frames[-1] - frames[0])
    if period <= 0 or (last - first) / period * len(steps) > MAX_MODIFIER_STEPS:
        return set()
    return {at for step in steps for at in np.arange(first + (step - first) % period, last + 0.5, period).tolist()}


def _modifier_steps(modifiers: list[Any], timing: KeyTiming) -> set[float]:
    first, last = timing["first"]["frame"], timing["last"]["frame"]
    steps: set[float] = set()
    for size, offset in {(item.frame_step, item.frame_offset) for item in modifiers if item.frame_step > 0}:
        if (last - first) / size < MAX_MODIFIER_STEPS:
            steps.update(np.arange(first + (offset - first) % size, last + size / 2, size).tolist())
    return steps
