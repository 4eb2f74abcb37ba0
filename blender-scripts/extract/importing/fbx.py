"""Imports an FBX file. Its tree is read and put in order first, and Blender's importer is then handed that tree."""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import bpy
from io_scene_fbx import import_fbx as importer
from io_scene_fbx import parse_fbx

from ..protocol.answers import RefusalError
from ..protocol.importing import ImportedTake, Importing
from .fbx_baking import PlayedTake, played_part, replace_animation
from .fbx_binary import check_records
from .fbx_clock import read_clock, set_plain_clock
from .fbx_images import FbxImages, rename_transparency_links, share_alpha_with_color
from .fbx_nodes import MendedNode
from .fbx_skeleton import character_nodes, find_bones, mark_bones, remove_staging, skinned_meshes
from .fbx_takes import SHAPE_WEIGHT, TRANSFORMS, VISIBILITY, Channel, Take, changed_nodes, read_takes, unscaled_nodes
from .fbx_text import parse_text
from .fbx_tree import FbxTree
from .fbx_visibility import key_visibility
from .limits import check_bones, check_length
from .takes import set_frame_rate, stash_active_actions


def import_fbx(path: str, limits: Importing) -> list[ImportedTake]:
    tree = _read_tree(path)
    clock = read_clock(tree)
    takes = read_takes(tree, clock)
    moved = changed_nodes(tree, takes, TRANSFORMS)
    bones = find_bones(tree, moved)
    check_bones(len(bones), limits)

    shown = character_nodes(tree, bones)
    # A skin follows only its bones.
    posed = bones | ((shown & moved) - skinned_meshes(tree))
    hidden = sorted(node for node in changed_nodes(tree, takes, [VISIBILITY]) if tree.subtype(node) == b"Mesh")
    readable = {**dict.fromkeys(TRANSFORMS, posed), VISIBILITY: set(hidden), SHAPE_WEIGHT: set(tree.all(b"Deformer"))}
    played = [part for take in takes if (part := _played_part(take, readable))]
    for take in played:
        check_length(take.whole.name, take.last - take.first, clock.fps, limits)
    described = [_describe(tree, take, shown) for take in played]

    split_meshes = mark_bones(tree, bones)
    remove_staging(tree)
    rename_transparency_links(tree)
    replace_animation(tree, played, set_plain_clock(tree, clock.fps))

    def finish_take(index: int, objects: dict[int, Any]) -> None:
        for node in hidden:
            channel = Channel(node, VISIBILITY, b"d|" + VISIBILITY)
            key_visibility(objects[split_meshes.get(node, node)], played[index], channel)
        described[index]["actions"] = stash_active_actions(described[index]["name"] or "Take")

    _run_importer(path, tree, finish_take)
    set_frame_rate(clock.fps)
    share_alpha_with_color()
    for item in bpy.data.objects:
        item.hide_render, item.hide_viewport = item.hide_viewport, False
    return described


def _read_tree(path: str) -> FbxTree:
    version = parse_fbx.parse_version(path)
    if not version:
        return FbxTree(*parse_text(path))
    check_records(Path(path).read_bytes(), version)
    return FbxTree(*parse_fbx.parse(path))


def _played_part(take: Take, readable: dict[bytes, set[int]]) -> PlayedTake | None:
    """Returns None for an empty take, and for one in which only something else changes, such as a camera."""
    channels = {channel for channel in take.curves if channel.owner in readable.get(channel.property, ())}
    changing = take.changing()
    is_for_others = bool(changing) and channels.isdisjoint(changing)
    return played_part(take, channels) if channels and not is_for_others else None


def _describe(tree: FbxTree, take: PlayedTake, shown: set[int]) -> ImportedTake:
    # Nothing draws a bone or a null, so only what they pass on to a mesh can be lost.
    meshes = {node for node in shown if tree.subtype(node) == b"Mesh"}
    holders = meshes.union(*map(tree.ancestors, meshes))
    looks = {*tree.all(b"Material"), *tree.all(b"Texture")}
    unread = {
        f"{tree.name(owner)}: {name.decode(errors='replace')}"
        for owner, name, _ in set(take.whole.changing()) - take.channels
        if owner in looks or (owner in holders and name == VISIBILITY)
    }
    return {
        "name": take.whole.name,
        "first": take.first,
        "last": take.last,
        "actions": [],
        "unread": sorted(unread),
        "layered": sorted({tree.name(owner) for owner, _, _ in take.channels if owner in take.whole.layered}),
        "unscaled": sorted(map(tree.name, unscaled_nodes(tree, take.whole) & shown)),
    }


def _run_importer(path: str, tree: FbxTree, finish_take: Callable[[int, dict[int, Any]], None]) -> None:
    """`finish_take` is called while each take's actions are active, with its index and the object of each node."""
    read_animations, images = importer.blen_read_animations, FbxImages(tree)
    nodes: list[MendedNode] = []

    def new_node(*arguments: Any) -> MendedNode:
        nodes.append(MendedNode(*arguments))
        return nodes[-1]

    def read_take_by_take(stack_template: Any, layer_template: Any, stacks: dict[int, Any], *rest: Any) -> None:
        objects = {node.fbx_elem.props[0]: node.bl_obj for node in nodes if node.fbx_elem}
        for index, (key, stack) in enumerate(stacks.items()):
            read_animations(stack_template, layer_template, {key: stack}, *rest)
            finish_take(index, objects)

    def report(kinds: set[str], message: str) -> None:
        if "ERROR" in kinds:
            raise RefusalError({"kind": "import-failed", "error": message.replace(repr(path), "").strip()})

    with (
        patch.object(parse_fbx, "parse", lambda _: (tree.edited_root(), tree.version)),
        # The importer opens the file itself only to refuse one that reads as text.
        patch.object(importer, "open", side_effect=OSError, create=True),
        patch.object(importer, "FbxImportHelperNode", new_node),
        patch.object(importer, "blen_read_animations", read_take_by_take),
        patch.object(importer, "blen_read_texture_image", lambda _, item, *__: images.image_of(item)),
    ):
        importer.load(SimpleNamespace(report=report), bpy.context, path, anim_offset=0, use_custom_props=False)
