"""Imports a file into an empty scene."""

import traceback

import bpy

from .. import versions
from ..protocol.answers import RefusalError
from ..protocol.importing import ImportedTake, Importing
from .takes import set_frame_rate


def import_source(path: str, importing: Importing) -> list[ImportedTake]:
    """Each take becomes one action for each data-block that it animates. Frame 0 is the file's time 0."""
    # The importers are slow to load, and most builds use neither.
    if importing["format"] == "fbx":
        from .fbx import import_fbx as run_importer
    elif importing["format"] == "bvh":
        from .bvh import import_bvh as run_importer
    else:
        run_importer = _import_gltf

    _start_empty()
    try:
        return run_importer(path, importing)
    except (RefusalError, MemoryError):
        raise
    except Exception as error:
        # An importer meets a damaged file with whichever error its code runs into.
        traceback.print_exc()
        reason = traceback.format_exception_only(error)[-1].strip().splitlines()[0]
        raise RefusalError({"kind": "import-failed", "error": reason}) from error


def _import_gltf(path: str, importing: Importing) -> list[ImportedTake]:
    """For saving a glTF character as a .blend file. A build reads glTF without Blender."""
    set_frame_rate(importing["fps"] or bpy.context.scene.render.fps)
    versions.mend_gltf_importer()
    bpy.ops.import_scene.gltf(filepath=path)
    return []


def _start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
