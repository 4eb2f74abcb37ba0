"""Names the data-blocks that can hold animation. Every material's nodes have one name, so they take the material's."""

from typing import Any

import bpy

from . import versions


def holder_of(block: Any) -> Any:
    """Returns the material of a material's nodes, and any other data-block itself."""
    if not block.is_embedded_data:
        return block
    return next((material for material in bpy.data.materials if material.node_tree == block), block)


def owner_id(block: Any) -> str:
    return f"{versions.id_type(block)}:{holder_of(block).name_full}"


def owner_name(block: Any) -> str:
    return holder_of(block).name
