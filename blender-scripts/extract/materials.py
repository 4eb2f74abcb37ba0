"""The `materials` job has Blender's glTF exporter describe the materials. It reads no mesh and encodes no texture."""

from typing import Any

import bpy

from . import versions
from .character import PreparedCharacter
from .exporter_patches import patch_exporter
from .live_values import look_of
from .model_fingerprints import bake_digest
from .protocol.answers import RefusalError
from .protocol.jobs import ExporterOptions, MaterialsJob
from .protocol.model import LookFacts, MaterialsResult
from .shading.simplifying import describe, simplify
from .swatches import ExportedFile, Swatch
from .temporary_files import take_bytes, temporary_path
from .textures import DeferredTextures
from .vertex_colors import keep_shown_colors

FIXED_OPTIONS = {
    "export_format": "GLB",
    "export_animations": False,
    "export_skins": False,
    "export_apply": False,
    "export_yup": True,
    "use_active_scene": True,
}


def export_materials(character: PreparedCharacter, job: MaterialsJob) -> tuple[MaterialsResult, bytes]:
    """The payload is the .glb of the swatches."""
    options = job["exporter"]
    if unknown := sorted(options.keys() - versions.exporter_options()):
        version = bpy.app.version_string
        raise RefusalError({"kind": "unknown-exporter-options", "options": unknown, "blenderVersion": version})

    looks = _simplify_materials(character, job) if options.get("export_materials") == "EXPORT" else []
    swatches = _replace_meshes_with_swatches(character, job)
    _drop_empty_node_groups()
    if not {"export_colors", "export_vertex_color"} & options.keys():
        keep_shown_colors([swatch.mesh for swatch in swatches])
    with DeferredTextures(job["unreadImages"], job["defersTextures"]) as textures:
        glb = _run_exporter(options)

    exported = ExportedFile(glb)
    images = [exported.view(image["bufferView"]) for image in exported.json.get("images", ())]
    result: MaterialsResult = {
        "meshes": [swatch.plan(exported) for swatch in swatches],
        "looks": looks,
        "recipes": [textures.recipe_behind(image) for image in images],
        "neededImages": sorted(textures.needed_images),
    }
    return result, glb


def _simplify_materials(character: PreparedCharacter, job: MaterialsJob) -> list[LookFacts]:
    ids = {layout["materials"][slot] for layout in job["meshes"] if layout["materials"] for slot in layout["usedSlots"]}
    looks = [look_of(character, material) for material in bpy.data.materials if material.name_full in ids]
    instanced = {name for layout in job["meshes"] for name in layout["onMovedInstances"]}
    described = [describe(look, look.material.name_full in instanced) for look in looks]
    for look, facts in zip(looks, described, strict=True):
        if baked := [texture for texture in look.textures.values() if texture.is_baked]:
            digest, images = bake_digest(character, look.material)
            facts["bake"] = {
                "digest": digest,
                "images": images,
                "readsMeshes": not all(each.placed_as for each in baked),
            }
        simplify(look)
    return described


def _replace_meshes_with_swatches(character: PreparedCharacter, job: MaterialsJob) -> list[Swatch]:
    materials = {material.name_full: material for material in bpy.data.materials}
    sources = {item.name_full: item.data for item in character.objects if item.type != "EMPTY"}
    objects = character.scene.collection.objects
    for item in list(objects):
        objects.unlink(item)
    swatches = [Swatch(layout, f"clipwright-{index}", materials) for index, layout in enumerate(job["meshes"])]
    for layout, swatch in zip(job["meshes"], swatches, strict=True):
        objects.link(swatch.item)
        # The exporter can be told to write a mesh's custom properties as glTF extras.
        for name, value in sources.get(layout["object"], {}).items():
            swatch.mesh[name] = value
    return swatches


def _drop_empty_node_groups() -> None:
    """The exporter raises on a group with no output, which is what a missing library leaves."""
    for tree in (*bpy.data.node_groups, *(material.node_tree for material in bpy.data.materials)):
        for node in [node for node in tree.nodes if node.type == "GROUP"] if tree else []:
            if not node.node_tree or not any(inner.type == "GROUP_OUTPUT" for inner in node.node_tree.nodes):
                tree.nodes.remove(node)


def _run_exporter(passed: ExporterOptions) -> bytes:
    patch_exporter()
    path = temporary_path("materials.glb")
    options: dict[str, Any] = versions.exporter_defaults() | passed | FIXED_OPTIONS
    try:
        bpy.ops.export_scene.gltf(**options, filepath=path)
    except TypeError as error:
        raise RefusalError({"kind": "wrong-exporter-value", "error": str(error)}) from error
    return take_bytes(path)
