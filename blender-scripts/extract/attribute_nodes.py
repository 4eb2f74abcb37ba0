"""Finds the custom properties that a material's Attribute nodes read, in the order in which Blender looks for them."""

from collections.abc import Iterator
from typing import Any

import bpy

from .curves import read_parts
from .dependencies import drivers_of
from .drawn import shading_nodes


def property_name(node: Any) -> str:
    return node.attribute_name.removeprefix('["').removesuffix('"]')


def holder_read_by(node: Any, item: Any) -> Any:
    """Returns the data-block whose custom property the node reads on this object, or None."""
    scene = bpy.context.scene
    blocks = (scene, scene.world) if node.attribute_type == "VIEW_LAYER" else (item, item.data)
    return next((block for block in blocks if block and is_number(block.get(property_name(node)))), None)


def is_number(value: Any) -> bool:
    """A colour and a vector count too."""
    return isinstance(value, (int, float)) or hasattr(value, "to_list")


def properties_read(material: Any, users: list[Any]) -> list[tuple[Any, str]]:
    """Returns the holder and the name of each."""
    found = ((holder_read_by(node, item), property_name(node)) for node in _nodes_of(material) for item in users)
    return [(holder, name) for holder, name in dict.fromkeys(found) if holder]


def layer_paths_read(material: Any) -> dict[str, str]:
    """Returns the path from the scene to each property of the view layer that the material reads, by its name."""
    layer = bpy.context.view_layer
    names = (property_name(node) for node in _nodes_of(material) if node.attribute_type == "VIEW_LAYER")
    start = f'view_layers["{bpy.utils.escape_identifier(layer.name)}"]'
    return {name: start + _path_of(name) for name in names if is_number(layer.get(name))}


def move_layer_properties_to_scene(material_users: dict[Any, list[Any]]) -> None:
    """Takes play in view layers of their own, and Blender looks in the scene next."""
    for name in (name for material in material_users for name in layer_paths_read(material)):
        bpy.context.scene[name] = bpy.context.view_layer[name]


def animated_holders(material_users: dict[Any, list[Any]]) -> list[Any]:
    """A scene that is animated only in other ways is left out, since its actions would be taken for clips."""
    read = [
        *((holder, _path_of(name)) for each in material_users.items() for holder, name in properties_read(*each)),
        *((bpy.context.scene, path) for material in material_users for path in layer_paths_read(material).values()),
    ]
    read = [(holder, path) for holder, path in read if holder.animation_data]
    parts = (part for action in (bpy.data.actions if read else ()) for part in read_parts(action))
    keyed = {path for part in parts for path, _ in part.channels}
    return [holder for holder, path in read if path in keyed | {curve.data_path for curve in drivers_of(holder)}]


def _path_of(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'


def _nodes_of(material: Any) -> Iterator[Any]:
    nodes = shading_nodes(material)
    return (node for node in nodes if node.type == "ATTRIBUTE" and node.attribute_type != "GEOMETRY")
