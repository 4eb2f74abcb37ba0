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
REST = {"location": (0, 0, 0), "rotation_euler": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "scale": (1, 1, 1)}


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


def reset_keyed_bones(rig, channels):
    for path, index in channels:
        name = path.rpartition(".")[2]
        if path.startswith("pose.bones") and name in REST:
            try:
                rig.path_resolve(path)[index] = REST[name][index]
            except ValueError:
                continue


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


def slide(block, name, metres=1, frames=(1, 11), path="arm:location", **options):
    """An action that moves along X, at an even speed."""
    return add_action(block, name, {path: {frames[0]: (0, 0, 0), frames[1]: (metres, 0, 0)}}, **options)


def add_track(block, name, action, start=1, **settings):
    """An NLA track with one strip, which is returned. The block is left with no active action."""
    assign(block, None)
    track = block.animation_data.nla_tracks.new()
    track.name = name
    strip = track.strips.new(action.name, start, action)
    for setting, value in settings.items():
        setattr(strip, setting, value)
    return strip


def add_markers(**frames):
    for name, frame in frames.items():
        bpy.context.scene.timeline_markers.new(name, frame=frame)


def add_shape_key(item, name, offset):
    """A shape key that moves every vertex alike."""
    if not item.data.shape_keys:
        item.shape_key_add(name="Basis")
    block = item.shape_key_add(name=name, from_mix=False)
    block.value = 0
    for point in block.data:
        point.co = [at + by for at, by in zip(point.co, offset, strict=True)]
    return block


def add_driver(holder, path, expression, rig, index=-1):
    """In the expression, `x` is the arm's X location."""
    driver = holder.driver_add(path, index).driver
    variable = driver.variables.new()
    variable.name = "x"
    variable.targets[0].id = rig
    variable.targets[0].data_path = 'pose.bones["arm"].location[0]'
    driver.expression = expression


def parent_to_bone(item, rig, bone):
    """Puts the object's origin on the bone's tail."""
    item.parent, item.parent_type, item.parent_bone = rig, "BONE", bone


def add_texture(item, path):
    """Writes a PNG, and makes it the object's base colour."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    made = bpy.data.images.new("made", 4, 4)
    made.filepath_raw, made.file_format = os.path.abspath(path), "PNG"
    made.save()
    material = bpy.data.materials.new("Skin")
    material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(os.path.abspath(path))
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    item.data.materials.append(material)
    return node.image


def save_library(path):
    """Saves the scene's objects as a collection that `use_library` can bring in."""
    collection = bpy.data.collections.new("Character")
    scene = bpy.context.scene.collection
    scene.children.link(collection)
    for item in list(scene.objects):
        collection.objects.link(item)
        scene.objects.unlink(item)
    save(path)


def use_library(path, how="override", fps=60):
    """Starts a file with the library's character in it, by "override", "link" or "append". Returns the rig."""
    new_file(fps)
    with bpy.data.libraries.load(os.path.abspath(path), link=how != "append") as (_, wanted):
        wanted.collections = ["Character"]
    collection = wanted.collections[0]
    if how == "override":
        collection = collection.override_hierarchy_create(
            bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
        )
    if collection not in bpy.context.scene.collection.children.values():
        bpy.context.scene.collection.children.link(collection)
    return next(item for item in collection.all_objects if item.type == "ARMATURE")
