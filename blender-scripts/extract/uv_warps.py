"""Follows animated UV Warp modifiers. In a game, the textures of the warped faces' material move in their place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from .animated import AnimatedChannel
from .curves import read_parts
from .dependencies import drivers_of
from .geometry import corner_vertices, face_sizes, face_slots, vertex_weights

AXES = {"X": 0, "Y": 1, "Z": 2}
# A weight that is this near to 0 or 1 counts as that.
WEIGHT_NOISE = 1e-3


@dataclass(eq=False)
class UvWarp:
    modifier: Any
    # The model's UVs are already warped as they are at rest.
    from_rest: Matrix = field(default_factory=lambda: Matrix.Identity(3))

    @property
    def item(self) -> Any:
        return self.modifier.id_data

    @property
    def targets(self) -> list[Any]:
        ends = [self.modifier.object_from, self.modifier.object_to]
        return ends if all(ends) else []

    @property
    def channels(self) -> frozenset[AnimatedChannel]:
        return frozenset({AnimatedChannel(self.item, self.modifier.path_from_id())})

    def moves(self, uv_map: str) -> bool:
        return writes_uv_map(self.modifier, uv_map)


def writes_uv_map(modifier: Any, uv_map: str) -> bool:
    """An empty name stands for the UV map that renders use."""
    layers = modifier.id_data.data.uv_layers
    own = layers.get(modifier.uv_layer) or layers.active
    return own is not None and (own.name == uv_map if uv_map else own.active_render)


class UvWarps:
    """Gives the faces of each set of warps a material of their own, unless their material has no other faces."""

    def __init__(self, objects: list[Any]) -> None:
        self.carried: list[UvWarp] = []
        # These move some faces only in part, which no texture can follow.
        self.lost: list[UvWarp] = []
        self.of_material: dict[Any, list[UvWarp]] = {}
        meshes = [item for item in objects if item.type == "MESH"]
        warps = {item: [UvWarp(modifier) for modifier in _animated_warps(item)] for item in meshes}
        if any(warps.values()):
            taken = {slot.material for item in objects if not warps.get(item) for slot in item.material_slots}
            for item in (item for item in meshes if warps[item]):
                self._separate(item, warps[item], taken)

    def note_rest(self) -> None:
        for warp in self.carried:
            warp.from_rest = _matrix_of(warp.modifier).inverted_safe()

    def _separate(self, item: Any, warps: list[UvWarp], taken: set[Any]) -> None:
        moved = {warp: _faces_moved_by(warp) for warp in warps}
        whole = {warp: faces for warp, faces in moved.items() if faces is not None}
        self.carried += whole
        self.lost += [warp for warp in warps if warp not in whole]
        slots = face_slots(item.data)
        kinds, kind_of_face = np.unique(np.column_stack([slots, *whole.values()]), axis=0, return_inverse=True)
        for index, (slot, *flags) in enumerate(kinds.tolist()):
            material = item.material_slots[slot].material if item.material_slots else None
            own = [warp for warp, flag in zip(whole, flags, strict=True) if flag]
            if material and (material in self.of_material or (own and material in taken)):
                material = material.copy()
                if item.data.users > 1:
                    item.data = item.data.copy()
                item.data.materials.append(material)
                slots[kind_of_face.ravel() == index] = len(item.data.materials) - 1
                item.data.polygons.foreach_set("material_index", slots)
            taken.add(material)
            if material and own:
                self.of_material[material] = own


def warp_since_rest(warps: Iterable[UvWarp], read: Any) -> Matrix:
    """`read` gives a struct as it is on the present frame."""
    now, from_rest = Matrix.Identity(3), Matrix.Identity(3)
    for warp in warps:
        now, from_rest = _matrix_of(read(warp.modifier)) @ now, from_rest @ warp.from_rest
    return now @ from_rest


def _animated_warps(item: Any) -> Iterator[Any]:
    for modifier in item.modifiers:
        if modifier.type == "UV_WARP" and modifier.show_viewport and item.data.uv_layers and item.data.polygons:
            follows = modifier.object_from and modifier.object_to
            if follows or (item.animation_data and _is_keyed_or_driven(modifier)):
                yield modifier


def _is_keyed_or_driven(modifier: Any) -> bool:
    keyed = (path for action in bpy.data.actions for part in read_parts(action) for path, _ in part.channels)
    driven = (curve.data_path for curve in drivers_of(modifier.id_data))
    return any(path.startswith(modifier.path_from_id()) for paths in (driven, keyed) for path in paths)


def _faces_moved_by(warp: UvWarp) -> NDArray[Any] | None:
    """Returns None unless each face is either wholly warped or not at all."""
    item, modifier = warp.item, warp.modifier
    mesh, group = item.data, item.vertex_groups.get(modifier.vertex_group)
    if group is None:
        return np.ones(len(mesh.polygons), np.bool_)
    # A Mirror modifier gives the faces that it adds the other side's groups, and they are not in the mesh yet.
    earlier = item.modifiers[: item.modifiers.find(modifier.name)]
    if any(each.type == "MIRROR" and each.use_mirror_vertex_groups for each in earlier) and _has_twin(item, group):
        return None
    counts, groups, weights = vertex_weights(mesh)
    of_vertices = np.zeros(len(counts))
    of_vertices[np.repeat(np.arange(len(counts)), counts)[groups == group.index]] = weights[groups == group.index]
    sizes = face_sizes(mesh)
    of_faces = np.add.reduceat(of_vertices[corner_vertices(mesh)], np.cumsum(sizes) - sizes) / sizes
    is_whole = np.abs(of_faces - of_faces.round()).max() < WEIGHT_NOISE
    return (of_faces > 0.5) != modifier.invert_vertex_group if is_whole else None


def _has_twin(item: Any, group: Any) -> bool:
    twin = bpy.utils.flip_name(group.name)
    return twin != group.name and twin in item.vertex_groups


def _matrix_of(modifier: Any) -> Matrix:
    """Returns what the modifier does to the point (u, v, 1)."""
    about_centre = Matrix.Diagonal((*modifier.scale, 1)) @ Matrix.Rotation(modifier.rotation, 3, "Z")
    about_centre = about_centre @ _moved_by(modifier.offset)
    if modifier.object_from and modifier.object_to:
        ends = (_world_of(modifier.object_to, modifier.bone_to), _world_of(modifier.object_from, modifier.bone_from))
        between = ends[0].inverted_safe() @ ends[1]
        axes = (AXES[modifier.axis_u], AXES[modifier.axis_v], 3)
        about_centre = Matrix([[between[row][column] for column in axes] for row in axes]) @ about_centre
    return _moved_by(modifier.center) @ about_centre @ _moved_by([-part for part in modifier.center])


def _moved_by(offset: Any) -> Matrix:
    return Matrix(((1, 0, offset[0]), (0, 1, offset[1]), (0, 0, 1)))


def _world_of(item: Any, bone_name: str) -> Matrix:
    bone = item.pose.bones.get(bone_name) if item.pose else None
    return item.matrix_world @ bone.matrix if bone else item.matrix_world
