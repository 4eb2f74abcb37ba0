"""Reads meshes in bulk."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import versions

# For each vertex, its groups and their weights. They can only be read one by one, so readers share the result.
VertexWeights = list[list[tuple[int, float]]]
WeightReader = Callable[[Any], VertexWeights]

# Attribute type -> (field, width, array type).
ATTRIBUTE_FIELDS: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def read_array(collection: Any, name: str, width: int = 1, kind: Any = np.float32) -> NDArray[Any]:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values


def vertex_weights(mesh: Any) -> VertexWeights:
    return [[(item.group, item.weight) for item in vertex.groups] for vertex in mesh.vertices]


def mesh_arrays(mesh: Any) -> list[Any]:
    """All of a mesh that can reach a model. Selection and hiding live in attributes that start with a dot."""
    attributes = [item for item in mesh.attributes if item.name[0] != "." and item.data_type in ATTRIBUTE_FIELDS]
    attributes.sort(key=lambda item: item.name)
    fields = [
        (mesh.vertices, "co", 3, np.float32),
        (mesh.edges, "vertices", 2, np.int32),
        (mesh.loops, "vertex_index", 1, np.int32),
        (mesh.polygons, "loop_total", 1, np.int32),
        *((item.data, *ATTRIBUTE_FIELDS[item.data_type]) for item in attributes),
        *versions.mesh_fields_outside_attributes(mesh),
    ]
    colors = mesh.color_attributes
    return [
        [read_array(*field).tobytes() for field in fields],
        [(item.name, item.domain, item.data_type) for item in attributes],
        [(layer.name, layer.active, layer.active_render) for layer in mesh.uv_layers],
        (colors.keys(), colors.render_color_index, colors.active_color_index),
        versions.custom_normals(mesh) if mesh.has_custom_normals else None,
    ]


def shape_key_arrays(keys: Any) -> list[bytes]:
    return [read_array(block.data, "co", 3).tobytes() for block in keys.key_blocks]


def flat_matrix(matrix: Any) -> list[float]:
    """The top three rows, column by column: three axes, then the position."""
    return [matrix[row][column] for column in range(4) for row in range(3)]
