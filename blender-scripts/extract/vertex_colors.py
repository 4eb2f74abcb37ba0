"""Leaves each face of a mesh only the vertex colours that its material shows.

A game multiplies the base colour by the vertex colours. Blender's exporter writes one colour attribute for all of a
mesh's materials. Before Blender 4.1, that is the attribute marked for rendering, even if no material reads it.
"""

from typing import Any, NamedTuple

import numpy as np

from . import versions
from .geometry import corner_vertices, face_sizes, face_slots, read_array
from .node_search import upstream

COLOR_NODES = ("VERTEX_COLOR", "ATTRIBUTE")
MERGED_LAYER = "Clipwright colors"


class Shown(NamedTuple):
    """The layers that give a material its colour and its alpha, and the nodes that read them."""

    color: str | None
    alpha: str | None
    nodes: list[Any]


def keep_shown_colors(meshes: list[Any]) -> None:
    painted = {mesh: _shown_by_slot(mesh) for mesh in meshes if mesh.color_attributes}
    if all(_exports_rightly(mesh, shown) for mesh, shown in painted.items()):
        return
    # Meshes share materials, so every painted mesh gets the layer that the materials are then made to read.
    for mesh, shown in painted.items():
        _add_merged_layer(mesh, shown)
    for node in (node for slots in painted.values() for shown in slots.values() for node in shown.nodes):
        setattr(node, "layer_name" if node.type == "VERTEX_COLOR" else "attribute_name", MERGED_LAYER)


def _exports_rightly(mesh: Any, slots: dict[int, Shown]) -> bool:
    if versions.exporter_ignores_materials_for_colors():
        return all(
            shown.color == _marked_layer(mesh) and shown.alpha in (shown.color, None) for shown in slots.values()
        )
    return len({(shown.color, shown.alpha) for shown in slots.values()}) == 1


def _add_merged_layer(mesh: Any, slots: dict[int, Shown]) -> None:
    layers = mesh.color_attributes
    corners = np.repeat(face_slots(mesh), face_sizes(mesh))
    # White changes nothing, so the builder leaves it out wherever a material's faces have no other colour.
    values = np.ones((len(corners), 4), np.float32)
    for slot, shown in slots.items():
        for name, channels in ((shown.color, slice(0, 3)), (shown.alpha, slice(3, 4))):
            if name:
                values[corners == slot, channels] = _corner_colors(mesh, layers[name])[corners == slot, channels]
    layers.new(MERGED_LAYER, "FLOAT_COLOR", "CORNER").data.foreach_set("color", values.ravel())
    layers.render_color_index = layers.find(MERGED_LAYER)


def _marked_layer(mesh: Any) -> str:
    return mesh.color_attributes[max(mesh.color_attributes.render_color_index, 0)].name


def _shown_by_slot(mesh: Any) -> dict[int, Shown]:
    materials = list(mesh.materials) or [None]
    return {slot: _shown_by(materials[slot], mesh) for slot in np.unique(face_slots(mesh))}


def _shown_by(material: Any, mesh: Any) -> Shown:
    """Paint on faces that have no material is kept, as every exporter keeps it."""
    marked = _marked_layer(mesh)
    if material is None:
        return Shown(marked, marked, [])
    output = versions.material_output(material)
    if output is None:
        return Shown(None, None, [])

    def layer_of(node: Any) -> str:
        return (node.layer_name or marked) if node.type == "VERTEX_COLOR" else node.attribute_name

    def is_layer(node: Any) -> bool:
        return node.type in COLOR_NODES and layer_of(node) in mesh.color_attributes

    def first_node(inputs_of: Any, as_alpha: bool) -> Any:
        found = upstream(output.inputs["Surface"], [], is_layer, inputs_of)
        return next((each.node for each in found if (each.links[-1].from_socket.name == "Alpha") == as_alpha), None)

    color, alpha = first_node(_color_inputs, as_alpha=False), first_node(_alpha_inputs, as_alpha=True)
    return Shown(color and layer_of(color), alpha and layer_of(alpha), [node for node in (color, alpha) if node])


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
    return colors if layer.domain == "CORNER" else colors[corner_vertices(mesh)]
