"""Leaves a mesh only the vertex colours that its materials show, for exporters that do not look at the materials.

A game multiplies the base colour by the vertex colours. Before Blender 4.1, the exporter writes the one colour
attribute that is marked for rendering, even if it is a mask that no material reads.
"""

from typing import Any

import numpy as np

from .geometry import read_array
from .node_search import upstream

COLOR_NODES = ("VERTEX_COLOR", "ATTRIBUTE")


def keep_shown_colors(mesh: Any) -> None:
    layers = mesh.color_attributes
    if not layers:
        return
    marked = layers[max(layers.render_color_index, 0)].name
    faces = read_array(mesh.polygons, "material_index", 1, np.int32).clip(0, max(len(mesh.materials) - 1, 0))
    materials = list(mesh.materials) or [None]
    shown = {index: _shown_layers(materials[index], marked, layers.keys()) for index in np.unique(faces)}
    if all(color == marked and alpha in (marked, None) for color, alpha in shown.values()):
        return

    corners = np.repeat(faces, read_array(mesh.polygons, "loop_total", 1, np.int32))
    values = np.ones((len(corners), 4), np.float32)
    for index, (color, alpha) in shown.items():
        for name, channels in ((color, slice(0, 3)), (alpha, slice(3, 4))):
            if name:
                values[corners == index, channels] = _corner_colors(mesh, layers[name])[corners == index, channels]
    # White changes nothing, so the builder leaves it out wherever a material's faces have no other colour.
    merged = layers.new("Shown", "FLOAT_COLOR", "CORNER")
    merged.data.foreach_set("color", values.ravel())
    layers.render_color_index = layers.find(merged.name)


def _shown_layers(material: Any, marked: str, names: list[str]) -> tuple[str | None, str | None]:
    """Returns the layers that give the material its colour and its alpha.

    Faces with no material keep their paint, as they do from Blender 4.1 on.
    """
    if material is None:
        return marked, marked
    output = material.node_tree.get_output_node("ALL") if material.use_nodes and material.node_tree else None
    if output is None:
        return None, None

    def layer_of(node: Any) -> str:
        return (node.layer_name or marked) if node.type == "VERTEX_COLOR" else node.attribute_name

    def is_layer(node: Any) -> bool:
        return node.type in COLOR_NODES and layer_of(node) in names

    surface = output.inputs["Surface"]
    colors = upstream(surface, [], is_layer, _color_inputs)
    alphas = upstream(surface, [], is_layer, _alpha_inputs)
    return (
        next((layer_of(found.node) for found in colors if found.links[-1].from_socket.name != "Alpha"), None),
        next((layer_of(found.node) for found in alphas if found.links[-1].from_socket.name == "Alpha"), None),
    )


def _color_inputs(node: Any) -> list[Any]:
    """Returns the inputs that can tint the surface. The factor of a mix, or the roughness, tints nothing."""
    if node.type == "BSDF_PRINCIPLED":
        return [node.inputs["Base Color"]]
    kinds = ("VECTOR",) if node.type == "VECT_MATH" else ("RGBA", "SHADER")
    return [socket for socket in node.inputs if socket.enabled and socket.type in kinds]


def _alpha_inputs(node: Any) -> list[Any]:
    if node.type == "BSDF_PRINCIPLED":
        return [node.inputs["Alpha"]]
    return list(node.inputs) if node.type in ("MIX_SHADER", "MATH", "REROUTE") else []


def _corner_colors(mesh: Any, layer: Any) -> Any:
    colors = read_array(layer.data, "color", 4).reshape(-1, 4)
    return colors if layer.domain == "CORNER" else colors[read_array(mesh.loops, "vertex_index", 1, np.int32)]
