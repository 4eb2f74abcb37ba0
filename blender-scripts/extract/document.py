"""Opens or imports a file and takes everything out of its scene, so that only what a job needs is evaluated."""

import os
from dataclasses import dataclass, field
from typing import Any

import bpy

from .importing.kept_imports import imported
from .linked_files import relocate
from .protocol.answers import RefusalError
from .protocol.importing import ImportedTake
from .protocol.jobs import Document
from .source_copies import SourceCopies


@dataclass
class OpenFile:
    """Records what the scene held before it was emptied."""

    scene: Any = None
    # How many times as long Time Stretching makes the animation.
    time_stretch: float = 1
    in_scene: set[str] = field(default_factory=set)
    in_rendered_collections: set[str] = field(default_factory=set)
    # Without what is only instanced, or only in collections that every view layer excludes.
    in_view_layers: set[str] = field(default_factory=set)
    # Maps a library's name to the path that the file stores, and the path at which Blender looked for it.
    libraries: dict[str, tuple[str, str]] = field(default_factory=dict)
    borrowed: list[Any] | None = None
    takes: list[ImportedTake] | None = None


def open_document(document: Document, copies: SourceCopies, keeps_scene: bool = False) -> OpenFile:
    """With `keeps_scene`, the file is left fit to be saved: its scene is whole, and it links no temporary copy."""
    opened = OpenFile()
    blend = document["path"]
    if document["importing"]:
        # A glTF file's buffers and images lie beside the original.
        source = blend if document["importing"]["format"] == "gltf" else copies.path_of(blend)
        blend, opened.takes = imported(source, document["importing"])

    @bpy.app.handlers.persistent
    def before_first_evaluation(*_: Any) -> None:
        copies.restore_library_paths()
        # With an active object, a file that was saved in Edit Mode would go back into it.
        bpy.context.view_layer.objects.active = None
        # Loading evaluates the scene, which subdivides meshes and lets simulations write beside the source.
        # Libraries can only be reloaded while their objects are still in the scene.
        if not (document["libraries"] or keeps_scene):
            _empty_scene(opened)

    handlers = bpy.app.handlers.version_update
    handlers.append(before_first_evaluation)
    try:
        copies.open(blend, document["scripts"])
    except RuntimeError as error:
        path = copies.path_of(blend)
        raise RefusalError({"kind": "unreadable-file", "path": path, "error": str(error)}) from error
    finally:
        if before_first_evaluation in handlers:
            handlers.remove(before_first_evaluation)

    _relocate_libraries(document["libraries"], copies, opened)
    if keeps_scene:
        relocate(document["files"])
        return opened
    if opened.scene is None:
        _empty_scene(opened)
    relocate({name: copies.path_of(path) for name, path in document["files"].items()})
    if document["borrowFrom"]:
        with bpy.data.libraries.load(copies.path_of(document["borrowFrom"]), link=True) as (available, wanted):
            wanted.actions = available.actions
        copies.restore_library_paths()
        opened.borrowed = [action for action in wanted.actions if action]
    return opened


def _relocate_libraries(found: dict[str, str], copies: SourceCopies, opened: OpenFile) -> None:
    """Reloading one library can bring in another, so this repeats until no new library appears."""
    while new := [library for library in bpy.data.libraries if library.name not in opened.libraries]:
        library = new[0]
        stored = library.filepath
        opened.libraries[library.name] = (stored, os.path.normpath(bpy.path.abspath(stored.replace("\\", "/"))))
        if stored in found:
            library.filepath = copies.path_of(found[stored])
            library.reload()
            library.filepath = found[stored]
            copies.restore_library_paths()


def _empty_scene(opened: OpenFile) -> None:
    scene = bpy.context.scene
    _note_members(scene.collection, opened, rendered=True)
    for layer in scene.view_layers:
        _note_ticked(layer.layer_collection, opened)
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for item in list(scene.collection.objects):
        scene.collection.objects.unlink(item)
    scene.background_set = None
    scene.camera = None
    scene.render.use_simplify = False
    opened.time_stretch = scene.render.frame_map_new / scene.render.frame_map_old
    scene.render.frame_map_new = scene.render.frame_map_old
    opened.scene = scene


def _note_members(collection: Any, opened: OpenFile, rendered: bool) -> None:
    rendered = rendered and not collection.hide_render
    for item in collection.objects:
        opened.in_scene.add(item.name_full)
        if rendered:
            opened.in_rendered_collections.add(item.name_full)
        if item.instance_type == "COLLECTION" and item.instance_collection:
            _note_members(item.instance_collection, opened, rendered)
    for child in collection.children:
        _note_members(child, opened, rendered)


def _note_ticked(layer_collection: Any, opened: OpenFile) -> None:
    if not layer_collection.exclude:
        opened.in_view_layers.update(item.name_full for item in layer_collection.collection.objects)
    for child in layer_collection.children:
        _note_ticked(child, opened)
