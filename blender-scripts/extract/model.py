"""The `model` job exports meshes and materials with Blender's glTF exporter, and sends their weights separately.

The exporter sees plain copies of the meshes with their modifiers applied and no armature. Each vertex
carries its index, so that the builder can skin it to the game skeleton.
"""

import os
from typing import Any

import bpy
import numpy as np

from . import versions
from .character import PreparedCharacter
from .exporter_patches import patch_exporter
from .geometry import morph_targets, read_array, vertex_weights
from .protocol.answers import RefusalError
from .protocol.jobs import ExporterOptions, ModelOptions
from .protocol.model import ExportedMesh, ExportedModel, ExportedMorph, UnrepeatableModifier
from .skin_facts import SIMULATIONS, skin_facts_of
from .vertex_colors import keep_shown_colors

VERTEX_INDEX = "_CLIPWRIGHT_VERTEX"
FIXED_OPTIONS = {
    "export_format": "GLB",
    "export_animations": False,
    "export_skins": False,
    "export_apply": False,
    "export_yup": True,
    "export_attributes": True,
    "use_active_scene": True,
}


def export_model(character: PreparedCharacter, options: ModelOptions) -> tuple[ExportedModel, bytes]:
    """The payload is the .glb, then for each mesh: positions, weights per vertex, group indices and weights."""
    versions.make_booleans_repeatable()
    sources = [item for item in character.objects if item.type != "EMPTY"]
    skin_facts = {item: skin_facts_of(character, item) for item in sources}
    choose_modifiers(character, options["modifiers"], with_armature=False)
    meshes: list[ExportedMesh] = []
    arrays: list[bytes] = []
    copies: list[Any] = []
    for item in sources:
        copy, lost_morphs = _applied_copy(item, f"clipwright-{len(copies)}", options["morphs"])
        if not copy.data.polygons:
            continue
        copies.append(copy)
        weights = vertex_weights(copy.data)
        arrays += [
            read_array(copy.data.vertices, "co", 3).astype("<f4").tobytes(),
            np.array([len(row) for row in weights], "<u4").tobytes(),
            np.array([group for row in weights for group, _ in row], "<u4").tobytes(),
            np.array([weight for row in weights for _, weight in row], "<f4").tobytes(),
        ]
        meshes.append(
            {
                "id": item.name_full,
                "node": copy.name,
                "vertexCount": len(weights),
                "weightCount": sum(map(len, weights)),
                "groups": copy.vertex_groups.keys(),
                "morphs": [_describe_morph(copy.data, block) for block in morph_targets(copy.data.shape_keys)],
                "lostMorphs": lost_morphs,
                "skinFacts": skin_facts[item],
                "unrepeatable": _unrepeatable_modifiers(item),
            }
        )
    glb = _run_exporter(character, copies, options["exporter"]) if copies else b""
    return {"meshes": meshes, "glbBytes": len(glb)}, glb + b"".join(arrays)


def choose_modifiers(character: PreparedCharacter, apply: bool, with_armature: bool) -> None:
    for item in character.objects:
        for modifier in item.modifiers:
            if modifier.type == "ARMATURE" and modifier.object == character.rig:
                modifier.show_viewport = with_armature and (modifier.show_viewport or modifier.show_render)
            elif modifier.type in SIMULATIONS or not apply:
                modifier.show_viewport = False


def _unrepeatable_modifiers(item: Any) -> list[UnrepeatableModifier]:
    """Returns the modifiers whose result differs from run to run."""
    found: list[UnrepeatableModifier] = []
    for modifier in (modifier for modifier in item.modifiers if modifier.show_viewport):
        texture = getattr(modifier, "texture", None) or getattr(modifier, "mask_texture", None)
        if texture and texture.type == "NOISE":
            found.append({"modifier": modifier.name, "cause": "noise"})
        elif modifier.type == "BEVEL" and getattr(item.data, "uv_layers", None) and not versions.BEVEL_REPEATS_UVS:
            found.append({"modifier": modifier.name, "cause": "bevel"})
    return found


def _describe_morph(mesh: Any, block: Any) -> ExportedMorph:
    moves = (read_array(block.data, "co", 3) - read_array(mesh.vertices, "co", 3)).reshape(-1, 3)
    return {"name": block.name, "reach": float(np.sqrt((moves**2).sum(axis=1)).max())}


def _applied_copy(item: Any, name: str, with_morphs: bool) -> tuple[Any, list[str]]:
    """Returns a copy with its modifiers applied, and the names of the shape keys that could not be kept.

    The modifiers are evaluated once for each shape key, so that the copy has both.
    """
    keys: Any = getattr(item.data, "shape_keys", None)
    targets = morph_targets(keys) if with_morphs else []
    lost = [block.name for block in keys.key_blocks[1:]] if with_morphs and keys and not keys.use_relative else []
    if targets:
        keys.animation_data_clear()
    for block in targets:
        block.slider_min, block.slider_max, block.value = -1, 1, 0

    depsgraph = bpy.context.evaluated_depsgraph_get()
    evaluated = item.evaluated_get(depsgraph)
    mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
    copy = bpy.data.objects.new(name, mesh)
    for index, slot in enumerate(item.material_slots[: len(mesh.materials)]):
        if slot.link == "OBJECT":
            mesh.materials[index] = slot.material
    if mesh.shape_keys:
        copy.shape_key_clear()
    for block in targets:
        block.value = 1
        evaluated = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
        positions = read_array(evaluated.to_mesh().vertices, "co", 3)
        evaluated.to_mesh_clear()
        block.value = 0
        if len(positions) != len(mesh.vertices) * 3:
            lost.append(block.name)
            continue
        if not mesh.shape_keys:
            copy.shape_key_add(name=keys.key_blocks[0].name)
        added = copy.shape_key_add(name=block.name, from_mix=False)
        added.data.foreach_set("co", positions)
        added.value = 0

    indices = mesh.attributes.new(VERTEX_INDEX, "FLOAT", "POINT")
    indices.data.foreach_set("value", np.arange(len(mesh.vertices), dtype=np.float32))
    return copy, lost


def _drop_empty_node_groups() -> None:
    """The exporter raises on a group with no output, which is what a missing library leaves."""
    for tree in (*bpy.data.node_groups, *(material.node_tree for material in bpy.data.materials)):
        for node in [node for node in tree.nodes if node.type == "GROUP"] if tree else []:
            if not node.node_tree or not any(inner.type == "GROUP_OUTPUT" for inner in node.node_tree.nodes):
                tree.nodes.remove(node)


def _run_exporter(character: PreparedCharacter, copies: list[Any], passed: ExporterOptions) -> bytes:
    if unknown := sorted(passed.keys() - versions.exporter_options()):
        version = bpy.app.version_string
        raise RefusalError({"kind": "unknown-exporter-options", "options": unknown, "blenderVersion": version})
    objects = character.scene.collection.objects
    for item in list(objects):
        objects.unlink(item)
    for copy in copies:
        objects.link(copy)
    _drop_empty_node_groups()
    if not {"export_colors", "export_vertex_color"} & passed.keys():
        keep_shown_colors([copy.data for copy in copies])
    patch_exporter()
    path = os.path.join(bpy.app.tempdir, "model.glb")
    try:
        bpy.ops.export_scene.gltf(**versions.exporter_defaults() | passed | FIXED_OPTIONS, filepath=path)
    except TypeError as error:
        raise RefusalError({"kind": "wrong-exporter-value", "error": str(error)}) from error
    with open(path, "rb") as file:
        glb = file.read()
    os.remove(path)
    return glb
