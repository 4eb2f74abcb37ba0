"""Imports a BVH file. It states no unit and no up axis, so it is taken to be a person who stands along Y."""

import io
from typing import Any
from unittest.mock import patch

import bpy
import numpy as np
from bpy_extras.io_utils import axis_conversion
from io_anim_bvh import import_bvh as importer
from numpy.typing import NDArray

from .. import versions
from ..geometry import read_array
from ..protocol.importing import ImportedTake, Importing
from .bvh_text import Capture, plain_text, read_capture
from .takes import set_frame_rate, stash_active_actions

# Metres, inches, centimetres and millimetres. At most one of them gives a skeleton a person's size.
UNITS = (1, 0.0254, 0.01, 0.001)
SMALLEST_PERSON, USUAL_PERSON, LARGEST_PERSON = 1.0, 1.75, 2.4


def import_bvh(path: str, limits: Importing) -> list[ImportedTake]:
    capture = read_capture(path, limits)
    places = _rest_places(capture)
    _stand_on_floor(capture, places)
    text = plain_text(capture, _metres_per_unit(places))
    with patch.object(importer, "open", lambda *_, **__: io.StringIO(text), create=True):
        y_up = axis_conversion(from_forward="-Z", from_up="Y").to_4x4()
        importer.load(bpy.context, "Armature", rotate_mode="QUATERNION", global_matrix=y_up)
    set_frame_rate(capture.fps)

    [armature] = bpy.data.objects
    action = armature.animation_data.action
    _name_bones(armature, capture)
    if len(capture.values) == 0:
        bpy.data.actions.remove(action)
        return []
    _mend_keys(action)
    actions = stash_active_actions("Take")
    return [
        {
            "name": "",
            "first": 0,
            "last": len(capture.values) - 1,
            "actions": actions,
            "unread": [],
            "layered": [],
            "unscaled": [],
        }
    ]


def _rest_places(capture: Capture) -> NDArray[Any]:
    places: list[NDArray[Any]] = []
    line = [np.zeros(3)]
    for joint in capture.joints:
        line[joint.depth + 1 :] = [line[joint.depth] + joint.offset]
        places.append(line[-1])
    return np.array(places)


def _stand_on_floor(capture: Capture, places: NDArray[Any]) -> None:
    """Most files rest with the hips at the origin. A position channel replaces the offset, so no frame changes."""
    roots = [joint for joint in capture.joints if joint.depth == 0]
    if all("yposition" in root.columns for root in roots):
        for root in roots:
            root.offset[1] -= places[:, 1].min()


def _metres_per_unit(places: NDArray[Any]) -> float:
    size = float(np.ptp(places, axis=0).max()) or USUAL_PERSON
    return next((unit for unit in UNITS if SMALLEST_PERSON <= size * unit <= LARGEST_PERSON), USUAL_PERSON / size)


def _name_bones(armature: Any, capture: Capture) -> None:
    """Blender numbers a name that is taken, and carries each new name into the active action."""
    bones = [armature.data.bones[f"#{index}"] for index in range(len(capture.joints))]
    for bone, joint in zip(bones, capture.joints, strict=True):
        bone.name = joint.name


def _mend_keys(action: Any) -> None:
    """The importer starts at frame 1, and lets a quaternion change sign, which spins a bone between two frames."""
    curves = [curve for _, holder in versions.curve_sets(action) for curve in holder.fcurves]
    keys = np.array([read_array(curve.keyframe_points, "co", 2).reshape(-1, 2) for curve in curves])
    keys[:, :, 0] -= 1
    for index, curve in enumerate(curves):
        if curve.data_path.endswith("rotation_quaternion") and curve.array_index == 0:
            turns = keys[index : index + 4, :, 1]
            turns[:, 1:] *= np.cumprod(np.where((turns[:, 1:] * turns[:, :-1]).sum(axis=0) < 0, -1, 1))
    for curve, own in zip(curves, keys, strict=True):
        curve.keyframe_points.foreach_set("co", own.ravel())
        curve.update()
