"""Writes a Clip as a Blender action."""

from itertools import pairwise
from typing import Any

import bpy

from .controls import solve
from .pose import Clip
from .rig import Build

# Overlap: these bones reach each pose a little after the body does.
LAG_FRAMES = {"neck": 1, "head": 2, "leaf": 3}


def make_action(rig: Any, build: Build, clip: Clip) -> Any:
    action = bpy.data.actions.new(clip.name)
    action.use_fake_user = True
    action.id_root = "OBJECT"
    frames = sorted(clip.keys)
    poses = [solve(rig, build, clip.keys[frame]) for frame in frames]

    for bone, prop in poses[0]:
        values = [pose[bone, prop] for pose in poses]
        if prop == ".rotation_quaternion":
            values = _same_hemisphere(values)
        times = _lagged(clip, frames, LAG_FRAMES.get(bone, 0) if prop.startswith(".") else 0)
        for index, component in enumerate(zip(*values, strict=True)):
            curve = action.fcurves.new(f'pose.bones["{bone}"]{prop}', index=index, action_group=bone)
            _write_curve(curve, clip, times, [round(value, 5) for value in component])

    for frame, name in sorted(clip.markers.items()):
        action.pose_markers.new(name).frame = frame
    return action


def _same_hemisphere(quaternions: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
    """q and -q are one rotation, but a curve from one to the other goes the long way round."""
    result: list[tuple[float, ...]] = []
    previous: tuple[float, ...] = (1, 0, 0, 0)
    for quaternion in quaternions:
        agrees = sum(a * b for a, b in zip(previous, quaternion, strict=True)) >= 0
        previous = quaternion if agrees else tuple(-part for part in quaternion)
        result.append(previous)
    return result


def _lagged(clip: Clip, frames: list[int], lag: int) -> list[int]:
    fixed = {frames[0], clip.loop_from, *clip.pinned}
    moved = [frame if frame in fixed else frame + min(lag, (after - frame) // 4) for frame, after in pairwise(frames)]
    return [*moved, frames[-1]]


def _slope(before: float, after: float) -> float:
    """The harmonic mean never overshoots a key, so a planted foot stays planted."""
    return 2 * before * after / (before + after) if before * after > 0 else 0


def _slopes(clip: Clip, times: list[int], values: list[float]) -> list[float]:
    spans = [(v1 - v0) / (t1 - t0) for (t0, v0), (t1, v1) in pairwise(zip(times, values, strict=True))]
    slopes = [0, *(_slope(before, after) for before, after in pairwise(spans)), spans[-1] if clip.runs_on else 0]
    for frame in clip.pinned:
        slopes[times.index(frame)] = 0
    if clip.loop_from is not None:
        start = times.index(clip.loop_from)
        slopes[start] = slopes[-1] = _slope(spans[-1], spans[start])
    return slopes


def _write_curve(curve: Any, clip: Clip, times: list[int], values: list[float]) -> None:
    if len(set(values)) == 1:
        times = sorted({times[0], times[-1]})
        values, slopes = values[: len(times)], [0.0] * len(times)
    else:
        slopes = _slopes(clip, times, values)

    # Blender's automatic handles depend on distant keys, which would break shared openings and loop seams.
    gaps = [1, *(after - before for before, after in pairwise(times)), 1]
    curve.keyframe_points.add(len(times))
    for index, key in enumerate(curve.keyframe_points):
        time, value, slope = times[index], values[index], slopes[index]
        left, right = gaps[index] / 3, gaps[index + 1] / 3
        key.handle_left_type = key.handle_right_type = "FREE"
        key.co = (time, value)
        key.handle_left = (time - left, value - slope * left)
        key.handle_right = (time + right, value + slope * right)
