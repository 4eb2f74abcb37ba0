"""The `fbx` job writes an FBX file.

Blender's exporter has no options for most of what we need, so parts of it are replaced while it runs.
"""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import bpy
from io_scene_fbx import encode_bin, export_fbx_bin, fbx_utils
from mathutils import Matrix

from .fbx_elements import child, children, id_of, remove_armature_node, replace_normals
from .fbx_objects import NODE, add_objects
from .fbx_properties import add_properties, stop_inheriting_visibility
from .packed_numbers import unpack_numbers
from .protocol.fbx import Scene
from .temporary_files import take_bytes, temporary_path

FORWARD_FOR_UP = {"Y": "-Z", "Z": "Y"}
FIRST_ID = 1_000_000
UNMOVED = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0]


def export_fbx(source: Scene) -> bytes:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    scene = bpy.context.scene
    scene.name = source["name"]
    scene.render.fps = math.ceil(source["fps"])
    scene.render.fps_base = scene.render.fps / source["fps"]
    scene.frame_start, scene.frame_end = 0, max(0, source["frameCount"] - 1)
    armature, shape_keys = add_objects(source)

    path = temporary_path("export.fbx")
    with _reproducible(), _posed(source, shape_keys), _amended_on_write(source, armature):
        # The rest pose follows the last frame. The exporter comes back here to write each node's own transform.
        scene.frame_set(source["frameCount"])
        export_fbx_bin.save_single(
            SimpleNamespace(report=print),
            scene,
            bpy.context.evaluated_depsgraph_get(),
            path,
            context_objects=list(scene.collection.objects),
            # These options only declare the axes and the unit. The scene's numbers already use them.
            axis_up=source["up"],
            axis_forward=FORWARD_FOR_UP[source["up"]],
            apply_scale_options="FBX_SCALE_ALL",
            global_scale=1 / source["unitsPerMetre"],
            add_leaf_bones=False,
            use_mesh_modifiers=False,
            use_mesh_edges=False,
            use_tspace=False,
            path_mode="COPY",
            embed_textures=True,
            bake_anim=source["frameCount"] > 0,
            bake_anim_use_nla_strips=False,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0,
        )
    return take_bytes(path)


@contextmanager
def _reproducible() -> Iterator[None]:
    """Keeps the time and the paths out of the file. Ids count up, because Python's hashes differ in each process."""
    header = partial(export_fbx_bin.fbx_header_elements, time=datetime(1970, 1, 1))
    with (
        patch.object(export_fbx_bin, "fbx_header_elements", header),
        patch.object(export_fbx_bin, "_gen_vid_path", lambda image, _: (image.filepath_raw, image.filepath_raw)),
        patch.object(fbx_utils, "_key_to_uuid", lambda taken, _: fbx_utils.UUID(FIRST_ID + len(taken))),
        patch.object(fbx_utils, "_keys_to_uuids", {}),
        patch.object(fbx_utils, "_uuids_to_keys", {}),
    ):
        yield


@contextmanager
def _posed(source: Scene, shape_keys: list[Any]) -> Iterator[None]:
    """Hands the exporter each node's name and transform as they are.

    It would work them out from Blender's single-precision world matrices, which loses a joint near gimbal lock or under
    a scale of zero.
    """
    scene, nodes, poses = bpy.context.scene, source["nodes"], source["frameCount"] + 1
    transforms = unpack_numbers(source["transforms"], "<f8").reshape(poses, len(nodes), len(UNMOVED))
    weights = unpack_numbers(source["weights"], "<f8").reshape(poses, len(shape_keys))

    def name(block: Any) -> str:
        return nodes[block[NODE]]["name"] if NODE in block else block.name

    def transform(wrapper: Any, *_: Any, **__: Any) -> tuple[Any, ...]:
        node = wrapper.bdata.get(NODE)
        values = UNMOVED if node is None else transforms[scene.frame_current, node].tolist()
        return values[0:3], values[3:6], values[6:9], None, None

    def bind_matrix(wrapper: Any, *_: Any, **__: Any) -> Any:
        node = wrapper.bdata.get(NODE)
        if node is None:
            return Matrix()
        return Matrix([*(nodes[node]["bind"][row::3] for row in range(3)), (0, 0, 0, 1)])

    def set_weights(*_: Any) -> None:
        for block, weight in zip(shape_keys, weights[scene.frame_current], strict=True):
            block.value = weight

    with ExitStack() as stack:
        stack.enter_context(patch.object(fbx_utils, "get_blenderID_name", name))
        stack.enter_context(patch.object(fbx_utils.ObjectWrapper, "fbx_object_tx", transform))
        stack.enter_context(patch.object(fbx_utils.ObjectWrapper, "fbx_object_matrix", bind_matrix))
        bpy.app.handlers.frame_change_pre.append(set_weights)
        stack.callback(bpy.app.handlers.frame_change_pre.remove, set_weights)
        yield


def _amended_on_write(source: Scene, armature: Any) -> Any:
    write = encode_bin.write

    def write_amended(path: str, root: Any, version: int) -> None:
        remove_armature_node(root, fbx_utils.ObjectWrapper(armature).fbx_uuid)
        for item in bpy.context.scene.objects:
            mesh = source["nodes"][item[NODE]]["mesh"] if NODE in item else None
            if mesh and mesh["normals"]:
                uuid = fbx_utils.get_fbx_uuid_from_key(fbx_utils.get_blenderID_key(item.data))
                replace_normals(root, uuid, unpack_numbers(mesh["normals"]))
        models = _models(root, armature)
        add_properties(root, source["properties"], models)
        hidden = {each["node"] for each in source["properties"] if not each["isCustom"]}
        for index, node in enumerate(source["nodes"]):
            if node["parent"] in hidden:
                stop_inheriting_visibility(models[index])
        write(path, root, version)

    return patch.object(encode_bin, "write", write_amended)


def _models(root: Any, armature: Any) -> dict[int, Any]:
    """The element of each node, by the node's index."""
    elements = {id_of(model): model for model in children(child(root, b"Objects"), b"Model")}
    objects = [fbx_utils.ObjectWrapper(item) for item in bpy.context.scene.objects if NODE in item]
    wrappers = [*objects, *fbx_utils.ObjectWrapper(armature).bones]
    return {wrapper.bdata[NODE]: elements[wrapper.fbx_uuid] for wrapper in wrappers}
