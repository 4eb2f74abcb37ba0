"""Makes actions from values that are known on every frame."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from mathutils import Matrix

from .curves import Channel

LINEAR_INTERPOLATION = 1

# Each channel's value on each frame.
Tracks = dict[Channel, Sequence[float]]


def without_shear(matrix: Any) -> Any:
    """Returns what is left of the matrix when it is stored as a location, a rotation and a scale."""
    return Matrix.LocRotScale(*matrix.decompose())


def difference(first: Any, second: Any) -> float:
    """Compares two matrices' axes, and not their positions."""
    return max(column.length for column in (first - second).to_3x3().col)


def transform_tracks(holder: Any, matrices: Sequence[Any]) -> Tracks:
    """The holder is a pose bone or an object. Its rotations are in its own mode, and take the short way round."""
    start = "" if holder == holder.id_data else f"{holder.path_from_id()}."
    locations, turns, scales = zip(*(matrix.decompose() for matrix in matrices), strict=True)
    mode = holder.rotation_mode
    name = f"rotation_{mode.lower()}" if mode in ("QUATERNION", "AXIS_ANGLE") else "rotation_euler"
    values = {"location": locations, name: list(_rotations(turns, mode)), "scale": scales}
    return {
        (start + path, index): track
        for path, rows in values.items()
        for index, track in enumerate(zip(*rows, strict=True))
    }


def _rotations(turns: Sequence[Any], mode: str) -> Iterator[Any]:
    last_turn, last_angles = turns[0], ()
    for turn in turns:
        last_turn = -turn if turn.dot(last_turn) < 0 else turn
        if mode == "QUATERNION":
            yield last_turn
        elif mode == "AXIS_ANGLE":
            yield (last_turn.angle, *last_turn.axis)
        else:
            last_angles = (turn.to_euler(mode, *last_angles),)
            yield last_angles[0]


def add_curves(holder: Any, frames: Sequence[float], tracks: Tracks) -> list[Any]:
    """The holder comes from `versions.new_curve_set`. A track with one value gets one key."""
    curves = []
    for (path, index), values in tracks.items():
        curves.append(holder.fcurves.new(path, index=index))
        keys = curves[-1].keyframe_points
        keys.add(len(values))
        points = np.column_stack((frames[: len(values)], values)).astype(np.float32).ravel()
        for name in ("co", "handle_left", "handle_right"):
            keys.foreach_set(name, points)
        keys.foreach_set("interpolation", [LINEAR_INTERPOLATION] * len(values))
    return curves
