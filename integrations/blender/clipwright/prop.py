"""A prop has no armature, so its objects play its clips."""

from collections.abc import Iterator
from typing import Any

import bpy

from . import rig
from .board import Record
from .refusal import RefusalError


def players(objects: list[Any]) -> Iterator[Any]:
    """The objects, each followed by its shape keys."""
    for item in objects:
        yield item
        if keys := getattr(item.data, "shape_keys", None):
            yield keys


def leading_player(objects: list[Any]) -> Any:
    """The first that plays something. It takes the armature's part in the panel."""
    playing = (each for each in players(objects) if rig.current_action(each) or rig.solo_track(each))
    return next(playing, objects[0] if objects else None)


def play_bindings(bindings: list[Record]) -> None:
    """Checks every owner first, so that a refusal leaves the file as it was."""
    found = [(_owner(each["owner"]), rig.action_named(each["action"]), each.get("slot")) for each in bindings]
    for owner, _, _ in found:
        rig.editable_animation(owner)
    for owner, action, slot in found:
        rig.play_action(owner, action, slot)


def select_object(context: Any, name: str) -> bool:
    """Makes it the only selected object. False if it cannot be seen."""
    item = context.view_layer.objects.get(name)
    if item is None or not item.visible_get():
        return False
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in context.selected_objects:
        other.select_set(False)
    item.select_set(True)
    context.view_layer.objects.active = item
    return True


def _owner(owner_id: str) -> Any:
    """A material's nodes go by the material's name."""
    kind, _, name = owner_id.partition(":")
    for block in bpy.data.user_map():
        if block.name_full == name and getattr(block, "animation_data", None) and _kind_of(block) == kind:
            return block
    material = bpy.data.materials.get(name)
    if kind == "NODETREE" and material and material.node_tree:
        return material.node_tree
    raise RefusalError(f'Nothing animated is called "{name}" any more. Save, to build again.')


def _kind_of(block: Any) -> str:
    """`ID.id_type` is newer than Blender 3.4."""
    struct = block.bl_rna
    while struct.base.identifier != "ID":
        struct = struct.base
    return struct.identifier.upper()
