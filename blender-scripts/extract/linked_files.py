"""Finds the files that a .blend reads apart from its libraries: images, fonts, caches and anything else with a path."""

import os
from collections.abc import Iterator
from typing import Any

import bpy

from .protocol.inspection import LinkedFile
from .rna import layout_of

DATA_WITH_FILES = ("images", "fonts", "cache_files", "movieclips", "volumes", "sounds")
BAKE_FOLDERS = ("NodesModifier", "NodesModifierBake")


def files_of(struct: Any) -> Iterator[LinkedFile]:
    for name in layout_of(type(struct)).paths:
        yield from _files_in(struct, name)


def relocate(found: dict[str, str]) -> None:
    """Sets each stored path to where its file was found. `found` maps a file's name to its path."""
    for reader in _readers() if found else ():
        for name in layout_of(type(reader)).paths:
            path = next((found[file["name"]] for file in _files_in(reader, name) if file["name"] in found), None)
            if path and _is_tiled(reader):
                setattr(reader, name, os.path.join(os.path.dirname(path), bpy.path.basename(reader.filepath)))
            elif path:
                setattr(reader, name, path)


def _readers() -> Iterator[Any]:
    for kind in DATA_WITH_FILES:
        yield from getattr(bpy.data, kind, ())
    yield from (modifier for item in bpy.data.objects for modifier in item.modifiers)
    yield from (socket for tree in bpy.data.node_groups for node in tree.nodes for socket in node.inputs)


def _files_in(reader: Any, name: str) -> Iterator[LinkedFile]:
    path = getattr(reader, name)
    is_bake = type(reader).__name__ in BAKE_FOLDERS
    is_folder = reader.bl_rna.properties[name].subtype == "DIR_PATH"
    if path in ("", "<builtin>") or _is_inside_blend(reader) or (is_folder and not is_bake):
        return
    is_sequence = getattr(reader, "source", None) == "SEQUENCE" or getattr(reader, "is_sequence", False)
    library = reader.id_data.library.name if reader.id_data.library else None
    for stored in _tiles(reader) if _is_tiled(reader) else [path]:
        yield {
            "name": f"{library or ''}:{stored}",
            "stored": stored,
            "library": library,
            "form": "bake" if is_bake else "sequence" if is_sequence else "file",
        }


def _is_inside_blend(reader: Any) -> bool:
    if isinstance(reader, bpy.types.MultiresModifier):
        return not reader.is_external
    return bool(getattr(reader, "packed_file", None)) or getattr(reader, "source", None) in ("GENERATED", "VIEWER")


def _is_tiled(reader: Any) -> bool:
    return getattr(reader, "source", None) == "TILED"


def _tiles(image: Any) -> list[str]:
    tiles = [(tile.number, *divmod(tile.number - 1001, 10)) for tile in image.tiles]
    return [image.filepath.replace("<UDIM>", str(n)).replace("<UVTILE>", f"u{u + 1}_v{v + 1}") for n, v, u in tiles]
