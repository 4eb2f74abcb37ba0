"""Reads meshes in bulk."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# This lists each vertex's groups and weights. Blender gives them only one by one, so readers share the result.
VertexWeights = list[list[tuple[int, float]]]
WeightReader = Callable[[Any], VertexWeights]


def read_array(collection: Any, name: str, width: int = 1, kind: Any = np.float32) -> NDArray[Any]:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values


def vertex_weights(mesh: Any) -> VertexWeights:
    return [[(item.group, item.weight) for item in vertex.groups] for vertex in mesh.vertices]


def flat_matrix(matrix: Any) -> list[float]:
    """Returns the top three rows, column by column: the three axes, then the position."""
    return [matrix[row][column] for column in range(4) for row in range(3)]


def morph_targets(keys: Any) -> list[Any]:
    """Returns the shape keys that can become morph targets, which leaves out the basis and muted keys."""
    return [block for block in keys.key_blocks[1:] if not block.mute] if keys and keys.use_relative else []
