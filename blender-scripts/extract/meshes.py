"""The `mesh` job reads one object's evaluated mesh. Nothing in its result depends on what the materials hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import versions
from .geometry import face_sizes, face_slots, read_array, words
from .layers import layers_of, read_layer
from .model import AppliedMesh, RestingModel
from .protocol.jobs import MeshJob
from .protocol.model import MeshLayout, MeshResult, UnrepeatableModifier

NO_VERTICES = np.empty(0, np.int32)


def read_mesh(model: RestingModel, job: MeshJob) -> tuple[MeshResult, bytes]:
    """`src/pipeline/sources/blend/mesh-arrays.ts` names the arrays of the payload."""
    applied = model.applied(job["object"])
    item, mesh = applied.item, applied.mesh
    weights = applied.weights()
    mesh.calc_loop_triangles()
    triangles = read_array(mesh.loop_triangles, "loops", 3, np.int32)
    # Triangles come in the order of their faces.
    slots = np.repeat(face_slots(mesh), face_sizes(mesh) - 2)
    loose_edges, loose_vertices = _loose_parts(mesh) if job["withLooseParts"] else (NO_VERTICES, NO_VERTICES)
    layout = _layout_of(applied, slots, len(loose_edges) > 0, len(loose_vertices) > 0)
    layers = [read_layer(mesh, layer) for layer in layout["layers"]]
    tangents = _tangents(mesh) if job["withTangents"] else []

    result: MeshResult = {
        "counts": {
            "vertices": len(mesh.vertices),
            "weights": len(weights.weights),
            "corners": len(mesh.loops),
            "triangles": len(slots),
            "looseEdges": len(loose_edges) // 2,
            "looseVertices": len(loose_vertices),
        },
        "layout": layout,
        "hasTangents": bool(tangents),
        "groups": model.character.armatures.bones_of_groups(item, applied.groups),
        "hasTooManyPieces": applied.has_too_many_pieces,
        "unrepeatable": _unrepeatable_modifiers(item),
    }
    topology = (applied.corner_vertices, triangles, slots, loose_edges, loose_vertices)
    return result, words(applied.positions, *weights, *topology, applied.normals, *tangents, *layers)


def _layout_of(applied: AppliedMesh, slots: NDArray[Any], has_edges: bool, has_vertices: bool) -> MeshLayout:
    item, mesh = applied.item, applied.mesh
    colors = mesh.color_attributes

    def color_at(index: int) -> str | None:
        return colors[index].name if 0 <= index < len(colors) else None

    return {
        "object": item.name_full,
        "materials": [material and material.name_full for material in mesh.materials],
        "usedSlots": np.flatnonzero(np.bincount(slots)).tolist(),
        "onMovedInstances": sorted(material.name_full for material in applied.materials_of_moved_instances()),
        "layers": layers_of(mesh),
        "activeUv": next((uv.name for uv in mesh.uv_layers if uv.active), None),
        "renderedUv": next((uv.name for uv in mesh.uv_layers if uv.active_render), None),
        "activeColor": color_at(colors.active_color_index),
        "renderedColor": color_at(colors.render_color_index),
        "hasLooseEdges": has_edges,
        "hasLooseVertices": has_vertices,
    }


def _loose_parts(mesh: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Returns the two ends of each edge that is in no face, and the vertices that are in no edge."""
    ends = read_array(mesh.edges, "vertices", 2, np.int32)
    loose = np.delete(ends.reshape(-1, 2), read_array(mesh.loops, "edge_index", 1, np.int32), axis=0)
    return loose.ravel(), np.delete(np.arange(len(mesh.vertices)), ends)


def _tangents(mesh: Any) -> list[NDArray[Any]]:
    """Blender finds tangents only for a mesh that has a UV map, and no face with more than four corners."""
    if not mesh.uv_layers or face_sizes(mesh).max(initial=0) > 4:
        return []
    mesh.calc_tangents()
    directions = read_array(mesh.loops, "tangent", 3).reshape(-1, 3)
    return [np.column_stack((directions, read_array(mesh.loops, "bitangent_sign")))]


def _unrepeatable_modifiers(item: Any) -> list[UnrepeatableModifier]:
    """Returns the modifiers whose result differs from run to run."""
    found: list[UnrepeatableModifier] = []
    for modifier in (modifier for modifier in item.modifiers if modifier.show_viewport):
        texture = getattr(modifier, "texture", None) or getattr(modifier, "mask_texture", None)
        if texture and texture.type == "NOISE":
            found.append({"modifier": modifier.name, "cause": "noise"})
        elif modifier.type == "BEVEL" and getattr(item.data, "uv_layers", None) and not versions.BEVEL_REPEATS_UVS:
            found.append({"modifier": modifier.name, "cause": "bevel"})
    return found
