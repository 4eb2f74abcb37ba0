"""Plays an artist: for each line of input, moves the playhead and one key of the next action, and saves."""

import itertools
import sys
from typing import Any

import bpy


def first_curve(action: Any) -> Any:
    holder = action.layers[0].strips[0].channelbags[0] if getattr(action, "layers", None) else action
    return holder.fcurves[0]


def main() -> None:
    scene = bpy.context.scene
    # Seven at a time, so that clips of every length come up early.
    actions = itertools.islice(itertools.cycle(bpy.data.actions), 0, None, 7)
    for _, action in zip(sys.stdin, actions, strict=False):
        # The pose follows the playhead, so no two saves by an artist differ in keys alone.
        scene.frame_set(scene.frame_current % 7 + 1)
        first_curve(action).keyframe_points[1].co.y += 0.01
        bpy.ops.wm.save_mainfile()


main()
