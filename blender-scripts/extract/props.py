"""What a character with no armature needs: a stand-in for one, and a rest pose for its keyed objects."""

from typing import Any, NamedTuple

import bpy

from .properties import BONE_REST


class RestValue(NamedTuple):
    value: float
    # Every action agrees on the value, so a clip that does not key the channel can have it.
    is_safe: bool


def new_stand_in() -> Any:
    """An armature with no bones that stays on the origin, so that every job can treat a prop as a character."""
    return bpy.data.objects.new("Clipwright stand-in", bpy.data.armatures.new("Clipwright stand-in"))


def is_transform(owner: Any, path: str) -> bool:
    return isinstance(owner, bpy.types.Object) and path in BONE_REST


def resting_transform(curves_by_action: list[list[Any]], index: int) -> RestValue:
    """Takes each action's curves of one transform, such as the rotation, and returns one component's value at rest.

    Of the poses that the actions start and end on, the rest pose is the nearest to no transform at all. So a door rests
    shut, and what grows from nothing rests at its full size, whatever the actions are called.
    """
    ends: list[tuple[float, float]] = []
    for curves in curves_by_action:
        for own in (curve for curve in curves if curve.array_index == index):
            ends += [(_distance_from_none(curves, frame), own.evaluate(frame)) for frame in _ends_of(curves)]
    _, value = min(ends, key=lambda end: end[0])
    return RestValue(value, all(other == value for _, other in ends))


def _ends_of(curves: list[Any]) -> tuple[float, float]:
    return min(curve.range()[0] for curve in curves), max(curve.range()[1] for curve in curves)


def _distance_from_none(curves: list[Any], frame: float) -> float:
    """A scale is compared as a ratio, so that any size is nearer than nothing."""
    none = BONE_REST[curves[0].data_path]
    pairs = [(curve.evaluate(frame), none[curve.array_index]) for curve in curves if curve.array_index < len(none)]
    if curves[0].data_path == "scale":
        return sum(max(abs(size), 1 / abs(size)) if size else float("inf") for size, _ in pairs) / len(pairs)
    return sum(abs(value - usual) for value, usual in pairs)
