"""Makes one mesh of all that an object shows: its own faces, its instances and its hair."""

import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import bmesh
import numpy as np
from mathutils.kdtree import KDTree
from numpy.typing import NDArray

from . import hair, versions
from .geometry import VertexWeights, corner_vertices, face_slots
from .hidden_state import has_hidden_state
from .properties import ALWAYS_SHOWN

# An object that would add more vertices than this is exported without its instances and hair.
MOST_ADDED_VERTICES = 500_000


class Piece(NamedTuple):
    """One instance, or one set of strands, in the space of the object that shows it."""

    positions: NDArray[Any]
    # Its vertices are in runs of these lengths, and each run is skinned as the surface is at one of `anchors`.
    runs: NDArray[Any]
    anchors: NDArray[Any]
    is_mirrored: bool
    # It is None if only the positions were asked for.
    mesh: Any
    # It takes an instance's mesh to `positions`. Strands have none.
    matrix: NDArray[Any] | None = None


def _may_have_pieces(item: Any) -> bool:
    modifiers = (each for each in item.modifiers if each.show_viewport)
    adds = any(hair.is_hair(each) or (each.type == "NODES" and has_hidden_state(each)) for each in modifiers)
    return adds or item.instance_type != "NONE" or item.type == "CURVES"


def shows_own_mesh(item: Any) -> bool:
    """Blender lists a curve's own surface among its instances."""
    if not _may_have_pieces(item):
        return item.type not in ("EMPTY", "CURVES")
    hides_itself = (item.instance_type != "NONE" or item.particle_systems) and not item.show_instancer_for_render
    return item.type == "MESH" and not hides_itself


def pieces_of(evaluated: Any, depsgraph: Any, with_meshes: bool = False) -> list[Piece] | None:
    """Returns None if there are too many."""
    if not _may_have_pieces(evaluated):
        return []
    systems = list(hair.combed_systems(evaluated))
    count = sum(len(particles) * steps * hair.SIDES for particles, steps in map(hair.strand_shape, systems))
    pieces: list[Piece] = []
    for piece in _instances_of(evaluated, depsgraph, with_meshes):
        count += len(piece.positions)
        if count > MOST_ADDED_VERTICES:
            break
        pieces.append(piece)
    if count > MOST_ADDED_VERTICES:
        return None
    return pieces + [_hair_piece(hair.particle_strands(evaluated, each), np.eye(4), with_meshes) for each in systems]


def shape_of(evaluated: Any, depsgraph: Any) -> tuple[NDArray[Any], int]:
    """Returns the object's own vertices and then its pieces', and a checksum of how its own faces join them."""
    mesh = evaluated.to_mesh() if shows_own_mesh(evaluated) else None
    own = versions.read_positions(mesh) if mesh else np.empty((0, 3), np.float32)
    checksum = zlib.crc32(corner_vertices(mesh).data) if mesh else 0
    evaluated.to_mesh_clear()
    pieces = pieces_of(evaluated, depsgraph)
    return np.concatenate([own, *(piece.positions for piece in pieces)], dtype=np.float32) if pieces else own, checksum


def _instances_of(evaluated: Any, depsgraph: Any, with_meshes: bool) -> Iterator[Piece]:
    if evaluated.type == "CURVES" and len(evaluated.data.points):
        yield _hair_piece(hair.curve_strands(evaluated.data), np.eye(4), with_meshes)
    to_own = evaluated.matrix_world.inverted_safe()
    known: dict[tuple[Any, int], tuple[NDArray[Any], Any]] = {}
    # An instance lives only until the next is asked for.
    for instance in depsgraph.object_instances:
        if not instance.is_instance or instance.parent.original != evaluated.original:
            continue
        shown, matrix = instance.object, np.array(to_own @ instance.matrix_world)
        if shown.original.hide_render and shown.original != evaluated.original and ALWAYS_SHOWN not in shown.original:
            continue
        if shown.type == "CURVES" and len(shown.data.points) and shown.original.type != "CURVE":
            yield _hair_piece(hair.curve_strands(shown.data), matrix, with_meshes)
        elif shown.type == "MESH":
            key = (shown.original, shown.data.as_pointer())
            if key not in known:
                known[key] = versions.read_positions(shown.data), _copy_of(shown, evaluated) if with_meshes else None
            points, mesh = known[key]
            is_mirrored = np.linalg.det(matrix) < 0
            yield Piece(moved(points, matrix), np.array([len(points)]), matrix[None, :3, 3], is_mirrored, mesh, matrix)


def _copy_of(shown: Any, instancer: Any) -> Any:
    mesh = shown.data.copy()
    if shown.original != instancer.original and shown.original.type == "MESH":
        own = shown.original.data
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = own.texspace_location, own.texspace_size
    slots = shown.original.material_slots if shown.original != instancer.original else []
    for index, material in enumerate(mesh.materials):
        is_own = index < len(slots) and slots[index].link == "OBJECT"
        mesh.materials[index] = slots[index].material if is_own else material and material.original
    return mesh


def _hair_piece(strands: hair.Strands, matrix: NDArray[Any], with_mesh: bool) -> Piece:
    mesh = strands._replace(material=strands.material and strands.material.original).to_mesh() if with_mesh else None
    runs = strands.counts * hair.SIDES
    return Piece(moved(strands.vertices(), matrix), runs, moved(strands.roots(), matrix), False, mesh)


def moved(points: NDArray[Any], matrix: NDArray[Any]) -> NDArray[Any]:
    """Multiplies by hand, because a BLAS product can round differently from one processor to the next."""
    return (points[:, None, :] * matrix[:3, :3]).sum(axis=2) + matrix[:3, 3]


def add_pieces(mesh: Any, pieces: list[Piece]) -> None:
    """Adds the pieces' vertices after the mesh's own."""
    positions = np.concatenate([versions.read_positions(mesh), *(piece.positions for piece in pieces)])
    materials = list(mesh.materials) or [None]
    slots = [face_slots(mesh)]
    slots_of: dict[Any, NDArray[Any]] = {}
    uv_name = next(
        (uv.name for each in (mesh, *(piece.mesh for piece in pieces)) for uv in each.uv_layers if uv.active_render), ""
    )
    merged = bmesh.new()
    merged.from_mesh(mesh)
    for piece in pieces:
        if piece.mesh not in slots_of:
            own = list(piece.mesh.materials) or [None]
            materials += [each for each in dict.fromkeys(own) if each not in materials]
            slots_of[piece.mesh] = np.array([materials.index(each) for each in own])[face_slots(piece.mesh)]
            # A material that names no UV map reads the one that renders use, whatever that is called.
            for uv in [uv for uv in piece.mesh.uv_layers if uv.active_render and uv_name not in piece.mesh.uv_layers]:
                uv.name = uv_name
        slots.append(slots_of[piece.mesh])
        merged.from_mesh(piece.mesh)
    is_flipped = np.repeat([False, *(piece.is_mirrored for piece in pieces)], [len(each) for each in slots])
    bmesh.ops.reverse_faces(merged, faces=[face for face, flips in zip(merged.faces, is_flipped, strict=True) if flips])
    merged.to_mesh(mesh)
    merged.free()

    mesh.materials.clear()
    for material in materials:
        mesh.materials.append(material)
    mesh.polygons.foreach_set("material_index", np.concatenate(slots).astype(np.int32))
    if uv_name:
        mesh.uv_layers[uv_name].active_render = True
    versions.write_positions(mesh, positions.astype(np.float32))


def inherited_weights(pieces: list[Piece], surface: NDArray[Any], weights: VertexWeights) -> VertexWeights:
    """Gives each run of the pieces the weights of the surface's nearest vertex."""
    tree = KDTree(len(surface))
    for index, point in enumerate(surface.tolist()):
        tree.insert(point, index)
    tree.balance()
    nearest = [tree.find(anchor)[1] for piece in pieces for anchor in piece.anchors.tolist()]
    sources = np.repeat(nearest, np.concatenate([piece.runs for piece in pieces]))
    counts = weights.counts[sources]
    starts = (np.cumsum(weights.counts) - weights.counts)[sources]
    entries = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    return VertexWeights(counts, weights.groups[entries], weights.weights[entries])
