"""Lets keys and drivers show and hide the model's objects.

Blender does not evaluate an object that is hidden in the viewport. So whatever sets or reads `hide_viewport` is pointed
at a custom property in its place, and the object itself stays shown.
"""

from collections.abc import Iterable
from typing import Any

import bpy

from .curves import ActionPart, read_parts
from .dependencies import actions_in_use, driver_targets, drivers_of
from .properties import ALWAYS_SHOWN, VIEWPORT_STAND_IN

VIEWPORT_PATH = f'["{VIEWPORT_STAND_IN}"]'
HIDING_PATHS = ("hide_render", VIEWPORT_PATH)
# Blender takes a curve's value for true from just below 1.
LEAST_TRUE = 1 - 2**-23


def parts_without_hiding(action: Any) -> list[ActionPart]:
    parts = read_parts(action)
    hiding = [part for part in parts if ("hide_viewport", 0) in part.channels]
    _redirect(curve for part in hiding for curve in part.curves)
    return read_parts(action) if hiding else parts


def objects_read_as_switches(owners: list[Any]) -> list[Any]:
    """Returns the objects whose visibility a driver reads, as that of an empty which hides several meshes."""
    targets = (target for owner in owners for target in driver_targets(owner))
    read = (target.id for target in targets if target.data_path in ("hide_viewport", *HIDING_PATHS))
    return [item for item in dict.fromkeys(read) if isinstance(item, bpy.types.Object)]


def show_in_every_instance(item: Any) -> None:
    """An instance is part of one mesh, so it cannot be hidden alone. Its saved switches only follow the playhead."""
    item[ALWAYS_SHOWN] = 1
    item.hide_viewport = False


def redirect_hiding(objects: list[Any], owners: list[Any]) -> None:
    """Gives the stand-in to those of the objects that can be animated, and points the drivers at it."""
    animated = [item for item in dict.fromkeys(objects) if item.animation_data]
    for item in animated:
        item[VIEWPORT_STAND_IN] = float(item.hide_viewport)
        _redirect(drivers_of(item))
    _redirect(target for owner in owners for target in driver_targets(owner) if target.id in animated)


def _redirect(structs: Iterable[Any]) -> None:
    for struct in structs:
        if struct.data_path == "hide_viewport":
            struct.data_path = VIEWPORT_PATH


def path_as_saved(path: str) -> str:
    return "hide_viewport" if path == VIEWPORT_PATH else path


def is_shown(item: Any, animated_paths: list[str]) -> bool:
    """An artist may animate either switch. One that is not animated was only set to keep the view clear."""
    in_viewport = VIEWPORT_PATH not in animated_paths or item[VIEWPORT_STAND_IN] < LEAST_TRUE
    return in_viewport and not (item.hide_render and "hide_render" in animated_paths)


def can_be_rendered(item: Any) -> bool:
    """Tells whether the object renders, or a clip may make it. The answer does not depend on the values of keys."""
    if not item.hide_render or not item.animation_data:
        return not item.hide_render
    parts = [part for action in bpy.data.actions for part in read_parts(action)]
    for curve in drivers_of(item):
        if curve.data_path == "hide_render" and not curve.mute:
            return _may_change(curve.driver, {path for part in parts for path, _ in part.channels})
    in_use = actions_in_use(item)

    def is_own(part: ActionPart) -> bool:
        is_named = item.name.lower() in part.action.name.lower()
        return is_named or part.action in in_use or (part.slot is not None and part.slot.name_display == item.name)

    return any(("hide_render", 0) in part.channels and is_own(part) for part in parts)


def _may_change(driver: Any, keyed_paths: set[str]) -> bool:
    """A driver that only reads a switch which nothing keys, as for a costume, leaves the object as it was saved."""

    def is_animated(target: Any) -> bool:
        paths = keyed_paths | {curve.data_path for curve in drivers_of(target.id)}
        return any(target.data_path.startswith(path) for path in paths)

    reads_motion = (each.type != "SINGLE_PROP" or is_animated(each.targets[0]) for each in driver.variables)
    return "frame" in driver.expression or any(reads_motion)
