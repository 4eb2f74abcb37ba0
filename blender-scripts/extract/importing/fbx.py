"""Imports an FBX file. Its tree is read and put in order first, and Blender's importer is then handed that tree."""

from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import bpy
from io_scene_fbx import import_fbx as importer
from io_scene_fbx import parse_fbx

from ..protocol.answers import RefusalError
from ..protocol.importing import ImportedTake, Importing
from .fbx_baking import PlayedTake, played_part, replace_animation
from .fbx_clock import read_clock, set_plain_clock
from .fbx_images import FbxImages, share_alpha_with_color
from .fbx_nodes import MendedNode
from .fbx_skeleton import character_nodes, find_bones, mark_bones, remove_staging, skinned_meshes
from .fbx_takes import SHAPE_WEIGHT, TRANSFORMS, Channel, Take, moved_nodes, read_takes
from .fbx_tree import FbxTree
from .limits import check_bones, check_length
from .takes import set_frame_rate, stash_active_actions


def import_fbx(path: str, limits: Importing) -> list[ImportedTake]:
    tree = FbxTree(*parse_fbx.parse(path))
    clock = read_clock(tree)
    takes = read_takes(tree, clock)
    moved = moved_nodes(tree, takes)
    bones = find_bones(tree, moved)
    check_bones(len(bones), limits)
    shown = character_nodes(tree, bones)
    # A skin follows only its bones.
    posed = bones | (shown & moved - skinned_meshes(tree))
    played = [part for take in takes if (part := _played_part(take, posed))]
    for take in played:
        check_length(take.whole.name, take.last - take.first, clock.fps, limits)
    described = [_describe(tree, take, shown) for take in played]

    mark_bones(tree, bones)
    remove_staging(tree)
    replace_animation(tree, played, set_plain_clock(tree, clock.fps))
    _run_importer(path, tree, described)
    set_frame_rate(clock.fps)
    share_alpha_with_color()
    for item in bpy.data.objects:
        item.hide_render = item.hide_viewport
    return described


def _played_part(take: Take, posed: set[int]) -> PlayedTake | None:
    """Returns None for an empty take, and for one in which only something else changes, such as a camera."""
    channels = {
        each for each in take.curves if _is_read(each) and (each.owner in posed or each.property == SHAPE_WEIGHT)
    }
    changing = take.changing()
    is_for_others = bool(changing) and channels.isdisjoint(changing)
    return played_part(take, channels) if channels and not is_for_others else None


def _is_read(channel: Channel) -> bool:
    return channel.property in (*TRANSFORMS, SHAPE_WEIGHT)


def _describe(tree: FbxTree, take: PlayedTake, shown: set[int]) -> ImportedTake:
    owners = shown.union(tree.all(b"Material"), tree.all(b"Texture"))
    unread = (each for each in take.whole.changing() if each.owner in owners and not _is_read(each))
    return {
        "name": take.whole.name,
        "first": take.first,
        "last": take.last,
        "actions": [],
        "unread": sorted({f"{tree.name(owner)}: {name.decode(errors='replace')}" for owner, name, _ in unread}),
        "layered": sorted({tree.name(owner) for owner, _, _ in take.channels if owner in take.whole.layered}),
    }


def _run_importer(path: str, tree: FbxTree, takes: list[ImportedTake]) -> None:
    """Adds each take's actions to its description."""
    read_animations, images = importer.blen_read_animations, FbxImages(tree)

    def read_take_by_take(stack_template: Any, layer_template: Any, stacks: dict[int, Any], *rest: Any) -> None:
        for take, (key, stack) in zip(takes, stacks.items(), strict=True):
            read_animations(stack_template, layer_template, {key: stack}, *rest)
            take["actions"] = stash_active_actions(take["name"] or "Take")

    def report(kinds: set[str], message: str) -> None:
        if "ERROR" in kinds:
            raise RefusalError({"kind": "import-failed", "error": message.replace(repr(path), "").strip()})

    with (
        patch.object(parse_fbx, "parse", lambda _: (tree.edited_root(), tree.version)),
        # The importer opens the file itself only to refuse one that reads as text.
        patch.object(importer, "open", side_effect=OSError, create=True),
        patch.object(importer, "FbxImportHelperNode", MendedNode),
        patch.object(importer, "blen_read_animations", read_take_by_take),
        patch.object(importer, "blen_read_texture_image", lambda _, item, *__: images.image_of(item)),
    ):
        importer.load(SimpleNamespace(report=report), bpy.context, path, anim_offset=0, use_custom_props=False)
