"""Generates a Rigify human whose limbs stretch, with a skinned mesh and any number of actions.

blender --background --factory-startup --python make_rigify.py -- OUT.blend ACTIONS [plain]

`plain` straightens Rigify's bendy bones, so that a game's skinning can match Blender's exactly.
"""

import math
import random
import sys
from typing import Any

import addon_utils
import bmesh
import bpy
from mathutils import Euler, Matrix

# 120 actions come to 4,664 frames.
LENGTHS = [7, 14, 20, 24, 28, 32, 36, 40, 48, 56, 60, 101]
FRAMES_BETWEEN_KEYS = 6
SIDES = (".L", ".R")
# How far each control travels, in metres: far enough to pull the limbs past their length.
MOVED = {"torso": 0.12} | {name + side: 0.3 for name in ("hand_ik", "foot_ik") for side in SIDES}
FINGERS = ("thumb", "f_index", "f_middle", "f_ring", "f_pinky")
TURNED = [*MOVED, "hips", "chest", "neck", "head"] + [
    name + side for name in ("shoulder", *(f"{finger}.01_master" for finger in FINGERS)) for side in SIDES
]


def generate_rig() -> Any:
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = bpy.context.object.data.edit_bones
    for bone in [*bones["face"].children_recursive, bones["face"]]:
        bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.pose.rigify_generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    return bpy.data.objects["rig"]


def add_body(rig: Any) -> None:
    """One ellipsoid for each deforming bone, sharing its root end with the bone before it."""
    body = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
    bpy.context.scene.collection.objects.link(body)
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    groups = {bone.name: body.vertex_groups.new(name=bone.name).index for bone in bones}
    mesh = bmesh.new()
    mesh.loops.layers.uv.new("UVMap")
    weights = mesh.verts.layers.deform.verify()
    for bone in bones:
        girth = min(0.07, bone.length * 0.4)
        shape = Matrix.Translation((0, bone.length / 2, 0)) @ Matrix.Diagonal((girth, bone.length / 2, girth, 1))
        made = bmesh.ops.create_uvsphere(
            mesh, u_segments=12, v_segments=8, radius=1, matrix=bone.matrix_local @ shape, calc_uvs=True
        )
        before = groups.get(bone.parent.name) if bone.parent else None
        for vertex in made["verts"]:
            along = (bone.matrix_local.inverted() @ vertex.co).y / bone.length
            shared = 0.0 if before is None else max(0.0, 0.5 - along)
            vertex[weights][groups[bone.name]] = 1 - shared
            if shared > 0:
                vertex[weights][before] = shared
    for face in mesh.faces:
        face.smooth = True
    mesh.to_mesh(body.data)
    body.data.materials.append(bpy.data.materials.new("Skin"))
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig


def add_action(rig: Any, name: str, length: int, rng: random.Random) -> None:
    action = rig.animation_data.action = bpy.data.actions.new(name)
    action.use_fake_user = True
    steps = max(1, round((length - 1) / FRAMES_BETWEEN_KEYS))
    for step in range(steps + 1):
        frame = 1 + round(step * (length - 1) / steps)
        for control, distance in MOVED.items():
            bone = rig.pose.bones[control]
            bone.location = [rng.uniform(-distance, distance) for _ in range(3)]
            bone.keyframe_insert("location", frame=frame, group=control)
        for control in TURNED:
            bone = rig.pose.bones[control]
            bone.rotation_mode = "QUATERNION"
            bone.rotation_quaternion = Euler([math.radians(rng.uniform(-20, 20)) for _ in range(3)]).to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame, group=control)


def main() -> None:
    path, count, *flags = sys.argv[sys.argv.index("--") + 1 :]
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 60
    rig = generate_rig()
    add_body(rig)
    if "plain" in flags:
        for bone in rig.data.bones:
            bone.bbone_segments = 1
    rig.animation_data_create()
    rng = random.Random(1)
    for index in range(int(count)):
        extra = 4 if index % 120 == 0 else 0
        add_action(rig, f"Move{index:04}", LENGTHS[index % len(LENGTHS)] + extra, rng)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=False)


main()
