"""Reads meshes in bulk."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class VertexWeights(NamedTuple):
    """`counts` says how many entries of the other two arrays belong to each vertex."""

    counts: NDArray[Any]
    groups: NDArray[Any]
    weights: NDArray[Any]


# Blender gives weights only one by one, so those who need a mesh's weights share one reader.
WeightReader = Callable[[Any], VertexWeights]


def read_array(collection: Any, name: str, width: int = 1, kind: Any = np.float32) -> NDArray[Any]:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values


def vertex_weights(mesh: Any) -> VertexWeights:
    ends: list[int] = []
    groups: list[int] = []
    weights: list[float] = []
    for vertex in mesh.vertices:
        # Walking a slice is faster than walking Blender's own list, which raises an exception at its end.
        for item in vertex.groups[:]:
            groups.append(item.group)
            weights.append(item.weight)
        ends.append(len(groups))
    counts = np.diff(np.array(ends, np.int32), prepend=np.int32(0))
    return VertexWeights(counts, np.array(groups, np.int32), np.array(weights, np.float32))


def corner_vertices(mesh: Any) -> NDArray[Any]:
    return read_array(mesh.loops, "vertex_index", 1, np.int32)


def face_sizes(mesh: Any) -> NDArray[Any]:
    return read_array(mesh.polygons, "loop_total", 1, np.int32)


def face_slots(mesh: Any) -> NDArray[Any]:
    """A face whose material slot no longer exists shows the last material."""
    return read_array(mesh.polygons, "material_index", 1, np.int32).clip(0, max(len(mesh.materials) - 1, 0))


def flat_matrix(matrix: Any) -> list[float]:
    """Returns the top three rows, column by column: the three axes, then the position."""
    return [matrix[row][column] for column in range(4) for row in range(3)]


def shape_keys_of(item: Any) -> Any:
    return getattr(item.data, "shape_keys", None)


def morph_targets(keys: Any) -> list[Any]:
    """Returns the shape keys that can become morph targets, which leaves out the basis and muted relative keys."""
    return [block for block in keys.key_blocks[1:] if not (block.mute and keys.use_relative)] if keys else []


def words(*arrays: NDArray[Any]) -> bytes:
    """Joins arrays into a payload, as 32-bit floats or integers. glTF allows no value that is not a number."""
    return b"".join(
        (
            np.nan_to_num(array, posinf=0, neginf=0).astype("<f4") if array.dtype.kind == "f" else array.astype("<u4")
        ).data
        for array in (each.ravel() for each in arrays)
    )
