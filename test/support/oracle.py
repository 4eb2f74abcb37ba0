"""Writes what Blender shows for each action of a file, the slow and obvious way. It shares no code with the product.

oracle.py -- FILE.blend OUT_FOLDER [vertices]
"""

import json
import os
import sys

import bpy
import numpy as np
from kit import assign, curves, load, reset_keyed_bones


def world_vertices(item):
    evaluated = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    local = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", local)
    evaluated.to_mesh_clear()
    matrix = np.array(evaluated.matrix_world)
    return (local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]).ravel()


def main():
    path, folder, *flags = sys.argv[sys.argv.index("--") + 1 :]
    load(path)
    scene = bpy.context.scene
    rig = max((item for item in scene.objects if item.type == "ARMATURE"), key=lambda item: len(item.data.bones))
    skinned = [item for item in scene.objects if item.type == "MESH" and item.find_armature() == rig]
    meshes = skinned if "vertices" in flags else []
    for item in set(skinned) - set(meshes):
        item.hide_viewport = True
    # Blender does not pose a rig that is hidden or in Edit Mode.
    rig.hide_viewport = False
    if rig.name not in scene.collection.objects:
        scene.collection.objects.link(rig)
    if rig.mode == "EDIT":
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="OBJECT")
    animation = rig.animation_data_create()
    animation.use_tweak_mode = False
    animation.use_nla = False
    channels = {(curve.data_path, curve.array_index) for action in bpy.data.actions for curve in curves(action)}

    def pose():
        matrices = [np.array(rig.matrix_world @ bone.matrix).T.ravel() for bone in rig.pose.bones]
        return np.concatenate(matrices + [world_vertices(item) for item in meshes]).astype("<f4").tobytes()

    def write(name, frames):
        with open(os.path.join(folder, name), "wb") as file:
            for frame in frames:
                scene.frame_set(frame)
                file.write(pose())

    rig.data.pose_position = "REST"
    write("rest", [1])
    rig.data.pose_position = "POSE"
    actions = []
    for index, action in enumerate(bpy.data.actions):
        keys = [key.co[0] for curve in curves(action) for key in curve.keyframe_points]
        first, last = action.frame_range if action.use_frame_range else (min(keys), max(keys))
        frames = range(round(first), round(last) + 1)
        assign(rig, action)
        reset_keyed_bones(rig, channels)
        write(str(index), frames)
        actions.append({"name": action.name, "frames": len(frames)})

    with open(os.path.join(folder, "index.json"), "w") as file:
        bones = [
            {"name": bone.name, "length": bone.bone.length, "deforms": bone.bone.use_deform} for bone in rig.pose.bones
        ]
        sizes = [{"name": item.name, "vertices": len(world_vertices(item)) // 3} for item in meshes]
        json.dump(
            {"fps": scene.render.fps / scene.render.fps_base, "bones": bones, "meshes": sizes, "actions": actions}, file
        )


main()
