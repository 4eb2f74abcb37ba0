"""Writes the meshes that Blender shows for each of a rig's actions. It shares no code with the product.

skin_oracle.py -- FILE.blend OUT_FOLDER MESH...

An action plays with its slots for other data-blocks, and with the actions whose names start with its own and "_".
"""

import json
import os
import sys

import bpy
import numpy as np
from kit import assign, curves, load, reset_keyed_bones


def shown(item):
    """The vertices in the world, and then their normals."""
    evaluated = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    points, normals = np.empty((2, len(mesh.vertices) * 3), np.float32)
    mesh.vertices.foreach_get("co", points)
    mesh.vertices.foreach_get("normal", normals)
    evaluated.to_mesh_clear()
    matrix = np.array(evaluated.matrix_world)
    points = points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    normals = normals.reshape(-1, 3) @ np.linalg.pinv(matrix[:3, :3])
    return np.concatenate([points, normals]).astype("<f4")


def open_playing(path, names, action_name):
    """Opens the file afresh, so that nothing is left of the last action. Returns the meshes."""
    load(path)
    scene, action = bpy.context.scene, bpy.data.actions.get(action_name)
    rig = max((item for item in scene.objects if item.type == "ARMATURE"), key=lambda item: len(item.data.bones))
    meshes = [bpy.data.objects[name] for name in names]
    for item in (rig, *meshes):
        item.hide_viewport = False
        if item.name not in scene.collection.objects:
            scene.collection.objects.link(item)
        # Edge Split moves no vertex, and would add another number of them on each frame.
        for modifier in item.modifiers:
            modifier.show_viewport &= modifier.type not in ("CLOTH", "EDGE_SPLIT")
        if item.mode == "EDIT":
            bpy.context.view_layer.objects.active = item
            bpy.ops.object.mode_set(mode="OBJECT")
    rig.animation_data_create()
    for block in (each for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data):
        animation = block.animation_data
        animation.use_tweak_mode = animation.use_nla = False
        slots = [slot for slot in getattr(action, "slots", ()) if slot.identifier[2:] == block.name]
        is_helper = animation.action and animation.action.name.startswith(f"{action_name}_")
        assign(block, action if block == rig or slots else animation.action if is_helper else None)
        if slots:
            animation.action_slot = slots[0]
    keyed = {(curve.data_path, curve.array_index) for each in bpy.data.actions for curve in curves(each)}
    reset_keyed_bones(rig, keyed)
    rig.data.pose_position = "POSE" if action else "REST"
    return meshes


def frames_of(action):
    keys = [key.co[0] for curve in curves(action) for key in curve.keyframe_points]
    first, last = action.frame_range if action.use_frame_range else (min(keys), max(keys))
    return range(round(first), round(last) + 1)


def main():
    path, folder, *names = sys.argv[sys.argv.index("--") + 1 :]

    def write(file_name, action_name, frames):
        meshes = open_playing(path, names, action_name)
        with open(os.path.join(folder, file_name), "wb") as file:
            for frame in frames:
                bpy.context.scene.frame_set(frame)
                file.writelines(shown(item).tobytes() for item in meshes)
        return meshes

    counts = [len(shown(item)) // 2 for item in write("rest", "", [1])]
    fps = bpy.context.scene.render.fps / bpy.context.scene.render.fps_base
    posing = [each for each in bpy.data.actions if any(curve.data_path.startswith("pose.") for curve in curves(each))]
    ranges = {action.name: frames_of(action) for action in posing}
    for index, (name, frames) in enumerate(ranges.items()):
        write(str(index), name, frames)
    with open(os.path.join(folder, "index.json"), "w") as file:
        actions = [{"name": name, "frames": len(frames)} for name, frames in ranges.items()]
        json.dump({"fps": fps, "counts": counts, "actions": actions}, file)


main()
