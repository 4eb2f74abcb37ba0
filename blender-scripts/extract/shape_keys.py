"""The `shapeKey` job reads what one shape key does to a mesh, after the mesh's modifiers."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .geometry import shape_keys_of, words
from .instances import shape_of
from .model import AppliedMesh, RestingModel
from .protocol.jobs import ShapeKeyJob
from .protocol.model import ShapeKeyResult

# Changes of normals are rounded to this many steps, so that noise does not make corners differ.
NORMAL_STEPS = 1024


def read_shape_key(model: RestingModel, job: ShapeKeyJob) -> tuple[ShapeKeyResult, bytes]:
    """The payload lists only what changes. `src/pipeline/sources/blend/mesh-arrays.ts` names its arrays."""
    applied = model.applied(job["object"])
    positions = _positions_with(applied.item, job["name"])
    if positions.shape != applied.positions.shape:
        return {"isLost": True, "reach": 0, "vertexCount": 0, "cornerCount": 0}, b""

    offsets = np.nan_to_num(positions - applied.positions, copy=False, posinf=0, neginf=0)
    vertex_turns, corners, corner_turns = _normal_changes(applied, positions)
    vertices = np.union1d(_rows_with_any(offsets), _rows_with_any(vertex_turns))
    moves = offsets[vertices]
    reach = float(np.sqrt((moves**2).sum(axis=1)).max(initial=0))
    result: ShapeKeyResult = {
        "isLost": False,
        "reach": reach,
        "vertexCount": len(vertices),
        "cornerCount": len(corners),
    }
    return result, words(vertices, moves, vertex_turns[vertices], corners, corner_turns)


def _positions_with(item: Any, name: str) -> NDArray[Any]:
    block = shape_keys_of(item).key_blocks[name]
    block.value = 1
    depsgraph = bpy.context.evaluated_depsgraph_get()
    positions, _ = shape_of(item.evaluated_get(depsgraph), depsgraph)
    block.value = 0
    return positions


def _normal_changes(applied: AppliedMesh, positions: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Returns a change for each vertex, then the corners that differ from their vertex, and their changes.

    On a smooth surface all the corners of a vertex agree, so this is a quarter of a list of corners.
    """
    changes = applied.normals_at(positions)
    changes -= applied.normals
    changes *= NORMAL_STEPS
    np.rint(changes, out=changes)
    turned = _rows_with_any(changes)
    vertex_changes = np.zeros_like(positions)
    vertex_changes[applied.corner_vertices[turned]] = changes[turned]

    is_turned = np.zeros(len(positions), np.bool_)
    is_turned[applied.corner_vertices[turned]] = True
    nearby = np.flatnonzero(is_turned[applied.corner_vertices])
    corners = nearby[_rows_with_any(changes[nearby] - vertex_changes[applied.corner_vertices[nearby]])]
    return vertex_changes / NORMAL_STEPS, corners, changes[corners] / NORMAL_STEPS


def _rows_with_any(vectors: NDArray[Any]) -> NDArray[Any]:
    """This is several times as fast as numpy's `any` along a short axis."""
    nonzero = vectors != 0
    return np.flatnonzero(nonzero[:, 0] | nonzero[:, 1] | nonzero[:, 2])
