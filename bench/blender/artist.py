"""Plays an artist: for each line of input, makes the edit that the line names in the open file, and saves."""

import itertools
import os
import sys
from typing import Any

import bpy


def moving_curves(action: Any) -> list[Any]:
    holders = action.layers[0].strips[0].channelbags if getattr(action, "layers", None) else [action]
    curves = (curve for holder in holders for curve in holder.fcurves)
    return [curve for curve in curves if curve.data_path.startswith("pose.") and len(curve.keyframe_points) > 1]


def travel_of(curve: Any) -> float:
    values = [key.co.y for key in curve.keyframe_points]
    return max(values) - min(values)


def move_key(action: Any) -> None:
    # The pose follows the playhead, so no two saves by an artist differ in keys alone.
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current % 7 + 1)
    max(moving_curves(action), key=travel_of).keyframe_points[1].co.y += 0.01


def paint_texture() -> None:
    """The picture is renamed into place, so that the time to encode it does not count as the build's."""
    image = bpy.data.images[0]
    path = bpy.path.abspath(image.filepath)
    painted = image.copy()
    painted.pixels[0] += 0.01
    painted.filepath_raw = path + ".new"
    painted.save()
    bpy.data.images.remove(painted)
    os.replace(path + ".new", path)


def main() -> None:
    # Seven at a time, so that clips of every length come up early.
    actions = itertools.islice(itertools.cycle(filter(moving_curves, bpy.data.actions)), 0, None, 7)
    for edit in map(str.strip, sys.stdin):
        if edit == "texture":
            paint_texture()
            continue
        if edit == "shape key":
            bpy.data.shape_keys[0].key_blocks[1].data[0].co.z += 0.0001
        else:
            move_key(next(actions))
        bpy.ops.wm.save_mainfile(compress=edit == "compressed key")


main()
