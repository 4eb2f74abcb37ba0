"""Builds small .blend files for tests, on every Blender version. It shares no code with the product."""

import json
import os
import sys

import bpy

# A column of three bones, each a metre long, standing on the origin.
THREE_BONES = [
    ("root", None, (0, 0, 0), (0, 0, 1)),
    ("arm", "root", (0, 0, 1), (0, 0, 2)),
    ("hand", "arm", (0, 0, 2), (0, 0, 3)),
]


def answer(value):
    with open(sys.argv[-1], "w") as file:
        json.dump(value, file)


def new_file(fps=60):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = fps


def load(path):
    bpy.ops.wm.open_mainfile(filepath=os.path.abspath(path), use_scripts=False)


def save(path, **options):
    path = os.path.abspath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=path, **{"compress": False, **options})


def add_object(name, data=None):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def add_rig(name="Rig", bones=THREE_BONES, controls=()):
    """`bones` are (name, parent, head, tail). Those named in `controls` do not deform."""
    rig = add_object(name, bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, parent, head, tail in bones:
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.use_deform = head, tail, bone_name not in controls
        bone.parent = rig.data.edit_bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def add_boxes(name, centres, size=0.2):
    """One mesh with a box at each centre. Box i has the vertices 8i to 8i + 7."""
    corners = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
    sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    vertices = [[c + o * size for c, o in zip(centre, corner, strict=True)] for centre in centres for corner in corners]
    faces = [[box * 8 + index for index in side] for box in range(len(centres)) for side in sides]
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    mesh.uv_layers.new(name="UVMap")
    return add_object(name, mesh)


def add_skin(rig, name="Body"):
    """A box in the middle of each deforming bone, weighted to it alone."""
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    body = add_boxes(name, [(bone.head_local + bone.tail_local) / 2 for bone in bones])
    for box, bone in enumerate(bones):
        body.vertex_groups.new(name=bone.name).add(range(box * 8, box * 8 + 8), 1, "REPLACE")
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


def new_character(fps=60, **rig_options):
    new_file(fps)
    rig = add_rig(**rig_options)
    return rig, add_skin(rig)


def curves(action):
    if getattr(action, "layers", None):
        bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
        return [curve for bag in bags for curve in bag.fcurves]
    return list(getattr(action, "fcurves", []))


def assign(block, action):
    animation = block.animation_data_create()
    animation.action = action
    if action and getattr(action, "slots", None) and not animation.action_slot:
        animation.action_slot = action.slots[0]


def set_path(block, path, value):
    if path.endswith('"]'):
        holder, _, name = path[:-2].rpartition('["')
        (block.path_resolve(holder) if holder else block)[name] = value
    else:
        holder, _, name = path.rpartition(".")
        setattr(block.path_resolve(holder) if holder else block, name, value)


def add_action(block, name, keys, interpolation="LINEAR", markers=()):
    """`keys` is {data path: {frame: value}}, and "arm:location" is short for a bone's path. It is left active."""
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    assign(block, action)
    for short, values in keys.items():
        bone, colon, rest = short.partition(":")
        path = f'pose.bones["{bone}"]{"" if rest.startswith("[") else "."}{rest}' if colon else short
        for frame, value in values.items():
            set_path(block, path, value)
            block.keyframe_insert(path, frame=frame)
    for curve in curves(action):
        for key in curve.keyframe_points:
            key.interpolation = interpolation
    for marker, frame in markers:
        action.pose_markers.new(marker).frame = frame
    return action
