"""Generates a skinned skeleton with one long take that is keyed on every frame, as motion capture is.

blender --background --factory-startup --python make_take.py -- OUT.blend FRAMES
"""

import sys
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

LIMBS = 8
BONES_IN_LIMB = 8
BONE_LENGTH = 0.1
CORNERS = ((-0.02, 0, 0), (0.02, 0, 0), (0, BONE_LENGTH, 0))
# How far a key strays from the smooth motion, in a quaternion's components.
JITTER = 0.0005


def add_object(name: str, data: Any) -> Any:
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def add_rig() -> Any:
    """Limbs that fan out from one root."""
    rig = add_object("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    root = rig.data.edit_bones.new("root")
    root.tail = (0, 0, 1)
    for limb, angle in enumerate(np.linspace(0, 2 * np.pi, LIMBS, endpoint=False)):
        parent = root
        for link in range(BONES_IN_LIMB):
            bone = rig.data.edit_bones.new(f"limb{limb}.{link}")
            bone.parent, bone.head = parent, parent.tail
            bone.tail = np.array(parent.tail) + BONE_LENGTH * np.array((np.cos(angle), np.sin(angle), 0))
            parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def add_body(rig: Any) -> None:
    """One triangle along each bone."""
    bones = rig.data.bones
    corners = [bone.matrix_local @ Vector(at) for bone in bones for at in CORNERS]
    mesh = bpy.data.meshes.new("Body")
    mesh.from_pydata(corners, [], np.arange(len(corners)).reshape(-1, 3).tolist())
    body = add_object("Body", mesh)
    for index, bone in enumerate(bones):
        body.vertex_groups.new(name=bone.name).add(range(index * 3, index * 3 + 3), 1, "REPLACE")
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig


def add_take(rig: Any, length: int) -> None:
    for bone in rig.pose.bones:
        bone.keyframe_insert("rotation_quaternion", frame=1)
    action = rig.animation_data.action
    action.name = "Take"
    holder = action.layers[0].strips[0].channelbags[0] if bpy.app.version >= (4, 4, 0) else action
    rng = np.random.default_rng(1)
    frames = np.arange(1, length + 1)
    for curve in holder.fcurves:
        speed, phase = rng.uniform(0.02, 0.1), rng.uniform(0, 2 * np.pi)
        values = 0.2 * np.sin(frames * speed + phase) if curve.array_index else np.ones(length)
        keys = np.column_stack([frames, values + rng.normal(0, JITTER, length)])
        curve.keyframe_points.add(length - 1)
        curve.keyframe_points.foreach_set("co", keys.astype(np.float32).ravel())
        curve.update()


def main() -> None:
    path, length = sys.argv[sys.argv.index("--") + 1 :]
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 60
    rig = add_rig()
    add_body(rig)
    add_take(rig, int(length))
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=False)


main()
