"""Plays an artist: for each line of input, moves one key of the next action in the open file, and saves."""

import itertools
import sys
from typing import Any

import bpy


def first_curve(action: Any) -> Any:
    holder = action.layers[0].strips[0].channelbags[0] if getattr(action, "layers", None) else action
    return holder.fcurves[0]


def main() -> None:
    # Seven at a time, so that clips of every length come up early.
    actions = itertools.islice(itertools.cycle(bpy.data.actions), 0, None, 7)
    for _, action in zip(sys.stdin, actions, strict=False):
        first_curve(action).keyframe_points[1].co.y += 0.01
        bpy.ops.wm.save_mainfile()


main()
