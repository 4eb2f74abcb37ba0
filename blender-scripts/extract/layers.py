"""Reads a mesh's layers, which are its UV maps, its colours and its other attributes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .geometry import face_sizes, read_array
from .protocol.model import Layer

UV = "UV"
# For each type of attribute: the property that holds its value, and how many numbers that has.
FLOAT_TYPES = {
    "FLOAT": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}
# No material reads these types, so they are read only for an attribute that a game may ask for by its name.
CUSTOM_TYPES = {"INT": ("value", 1), "INT8": ("value", 1), "BOOLEAN": ("value", 1), "QUATERNION": ("value", 4)}
VALUES = FLOAT_TYPES | CUSTOM_TYPES


def layers_of(mesh: Any) -> list[Layer]:
    uv_maps: list[Layer] = [{"name": uv.name, "type": UV, "perVertex": False, "width": 2} for uv in mesh.uv_layers]
    return uv_maps + [
        {
            "name": item.name,
            "type": item.data_type,
            "perVertex": item.domain == "POINT",
            "width": VALUES[item.data_type][1],
        }
        for item in mesh.attributes
        if item.data_type in (VALUES if item.name.startswith("_") else FLOAT_TYPES)
        and item.domain != "EDGE"
        and not item.name.startswith(".")
        and item.name not in mesh.uv_layers
    ]


def read_layer(mesh: Any, layer: Layer) -> NDArray[Any]:
    """Returns a row for each vertex or for each corner. A face's value is repeated for its corners."""
    items, name = _storage_of(mesh, layer)
    values = read_array(items, name, layer["width"]).reshape(-1, layer["width"])
    is_per_face = layer["type"] != UV and mesh.attributes[layer["name"]].domain == "FACE"
    return np.repeat(values, face_sizes(mesh), axis=0) if is_per_face else values


def add_layer(mesh: Any, layer: Layer, values: NDArray[Any]) -> None:
    """Colours are made as floats, so that they keep these very values."""
    if layer["type"] == UV:
        mesh.uv_layers.new(name=layer["name"], do_init=False)
    elif layer["name"] not in mesh.attributes:
        kind = "FLOAT_COLOR" if layer["type"] == "BYTE_COLOR" else layer["type"]
        mesh.attributes.new(layer["name"], kind, "POINT" if layer["perVertex"] else "CORNER")
    if layer["type"] not in CUSTOM_TYPES:
        items, name = _storage_of(mesh, layer)
        items.foreach_set(name, values[: len(items)].astype(np.float32).ravel())


def _storage_of(mesh: Any, layer: Layer) -> tuple[Any, str]:
    if layer["type"] == UV:
        return mesh.uv_layers[layer["name"]].data, "uv"
    return mesh.attributes[layer["name"]].data, VALUES[layer["type"]][0]
