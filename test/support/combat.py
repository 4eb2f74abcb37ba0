"""Makes boxes for tests, and asks Blender where things are."""

import json

import bpy
from kit import add_action, add_object, parent_to_bone
from mathutils import Vector


def add_box(rig, name, bone="hand", size=0.2, **data):
    """Its origin is on the bone's tail, and its axes are the bone's."""
    box = add_object(name)
    box.empty_display_type, box.empty_display_size = "SPHERE", size
    parent_to_bone(box, rig, bone)
    for key, value in data.items():
        box[key] = value
    return box


def swing(rig, name, bone="arm", more=None, markers=()):
    """A quick, eased turn about two axes over 21 frames, so that the path between two frames is far from straight."""
    rig.pose.bones[bone].rotation_mode = "XYZ"
    keys = {f"{bone}:rotation_euler": {1: (0, 0, 0), 9: (2.4, 0, 0.9), 21: (0.3, 0.5, 0)}, **(more or {})}
    return add_action(rig, name, keys, "BEZIER", markers)


def record(path, frames, point):
    """Writes where `point()` is on each Blender frame, on the game's axes."""
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        x, y, z = point()
        places.append([x, z, -y])
    with open(f"{path}.json", "w") as file:
        json.dump(places, file)


def on_bone(rig, bone, *offset):
    return lambda: rig.matrix_world @ rig.pose.bones[bone].matrix @ Vector(offset or (0, 0, 0))
