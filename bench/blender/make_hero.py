"""Makes a hero of production size: one dense mesh on 300 bones, with 50 shape keys, a large texture and three clips.

blender --background --factory-startup --python make_hero.py -- OUT.blend SHARE

With a share of 1 the mesh has 150,000 vertices, and the texture is 4096 pixels wide. A smaller share scales the number
of vertices and of pixels. The texture is saved beside the file, under the same name.
"""

import math
import os
import sys
from typing import Any

import bpy
import numpy as np

VERTICES = 150_000
TEXTURE_WIDTH = 4096
SHAPE_KEYS = 50
CLIPS = 3
KEYED_FRAMES = range(1, 42, 10)
# The bones stand in columns around the body, each column a chain.
COLUMNS, ROWS = 20, 15
HEIGHT, RADIUS = 1.8, 0.25
# A shape key swells a round patch, of about a twentieth of the surface.
PATCH_RADIUS = 0.125

random = np.random.default_rng(18)


def on_body(around: Any, up: Any) -> Any:
    """Both coordinates go from 0 to 1."""
    angle = around * math.tau
    radius = RADIUS * (1 + 0.2 * np.sin(up * 9) + 0.02 * np.sin(angle * 14))
    return np.stack([radius * np.cos(angle), radius * np.sin(angle), up * HEIGHT], axis=-1)


def add_rig() -> Any:
    rig = bpy.data.objects.new("Hero", bpy.data.armatures.new("Hero"))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for column in range(COLUMNS):
        for row in range(ROWS):
            bone = bones.new(f"{column}.{row}")
            bone.head, bone.tail = (on_body(np.array(column / COLUMNS), np.array(at / ROWS)) for at in (row, row + 1))
            if column or row:
                bone.parent = bones[f"{column}.{row - 1}" if row else "0.0"]
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def add_body(rig: Any, side: int) -> tuple[Any, Any]:
    """Returns the object, and where each vertex is on the body."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side - 1, y_subdivisions=side - 1, size=1)
    body = bpy.context.object
    body.name, body.parent = "Body", rig
    body.modifiers.new("Armature", "ARMATURE").object = rig
    mesh = body.data
    flat = np.empty(len(mesh.vertices) * 3, np.float32)
    mesh.vertices.foreach_get("co", flat)
    places = (flat.reshape(-1, 3)[:, :2] + 0.5).clip(0, 1)
    mesh.vertices.foreach_set("co", on_body(*places.T).ravel())
    mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
    return body, places


def add_weights(body: Any, places: Any) -> None:
    """Each vertex is shared among the four bones around it."""
    groups = [[body.vertex_groups.new(name=f"{column}.{row}") for row in range(ROWS)] for column in range(COLUMNS)]
    for vertex, (around, up) in enumerate(places.tolist()):
        (column, across), (row, along) = divmod(around * COLUMNS, 1), divmod(up * (ROWS - 1.001), 1)
        for right, above in ((0, 0), (0, 1), (1, 0), (1, 1)):
            weight = (across if right else 1 - across) * (along if above else 1 - along)
            groups[int(column + right) % COLUMNS][int(row + above)].add([vertex], weight, "REPLACE")


def add_shape_keys(body: Any, places: Any) -> None:
    body.shape_key_add(name="Basis")
    for index in range(SHAPE_KEYS):
        distances = np.linalg.norm(places - random.uniform(PATCH_RADIUS, 1 - PATCH_RADIUS, 2), axis=1) / PATCH_RADIUS
        positions = on_body(*places.T)
        positions[:, :2] *= 1 + 0.1 * (1 - distances[:, None] ** 2).clip(0) ** 2
        key = body.shape_key_add(name=f"Swell{index}", from_mix=False)
        key.value = 0
        key.data.foreach_set("co", positions.ravel())


def add_texture(body: Any, path: str, width: int) -> None:
    """Fine grain keeps the file as large as a painted one."""
    painted = bpy.data.images.new("Painted", width, width)
    pixels = np.ones((width * width, 4), np.float32)
    pixels[:, :3] = random.normal(0.5, 0.01, (len(pixels), 3))
    painted.pixels.foreach_set(pixels.ravel())
    painted.filepath_raw, painted.file_format = path, "PNG"
    painted.save()
    bpy.data.images.remove(painted)

    material = bpy.data.materials.new("Skin")
    material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(path)
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    body.data.materials.append(material)


def add_clip(rig: Any, name: str) -> None:
    rig.animation_data_create().action = None
    for bone in rig.pose.bones:
        for frame in KEYED_FRAMES:
            bone.rotation_quaternion = (1, *random.normal(0, 0.03, 3))
            bone.keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.action.name = name
    rig.animation_data.action.use_fake_user = True


def main() -> None:
    path, share = sys.argv[sys.argv.index("--") + 1 :]
    scale = math.sqrt(float(share))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rig = add_rig()
    for index in range(CLIPS):
        add_clip(rig, f"Move{index}")
    body, places = add_body(rig, round(math.sqrt(VERTICES) * scale))
    add_weights(body, places)
    add_shape_keys(body, places)
    add_texture(body, os.path.splitext(path)[0] + ".png", round(TEXTURE_WIDTH * scale))
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=False)


main()
