"""Chooses the UV map that a material is baked by. That is the artist's own, unless it gives two faces one place."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from numpy.typing import NDArray

from ..geometry import face_sizes, face_slots, read_array
from .bakery import Bakery

ATLAS = "Clipwright atlas"
PIXELS_PER_UNIT = 512
LEAST_SIZE, MOST_SIZE = 64, 2048
# The space between islands, as a share of the atlas's width.
ISLAND_MARGIN = 0.01
# So many triangles are tried for lying under another, which is enough to find any overlap that shows.
TRIED_TRIANGLES = 4000
UV_NOISE = 1e-4
# A face with less than this share of its due in the UV map would be a smear.
LEAST_DENSITY = 1e-3


class BakedFaces:
    """The faces that have one material, over all the surfaces."""

    def __init__(self, surfaces: list[Any], material: Any) -> None:
        self.surfaces = surfaces
        self._material = material
        self._corners: list[NDArray[Any]] = []
        areas = []
        for surface in surfaces:
            mesh = surface.data
            mesh.calc_loop_triangles()
            is_own = np.array([each == material for each in mesh.materials])[face_slots(mesh)]
            kept = np.repeat(is_own, face_sizes(mesh) - 2)
            self._corners.append(read_array(mesh.loop_triangles, "loops", 3, np.int32).reshape(-1, 3)[kept])
            areas.append(
                read_array(mesh.loop_triangles, "area")[kept] * abs(surface.matrix_world.determinant()) ** (2 / 3)
            )
        self._areas = np.concatenate(areas)

    def use_own_map(self, name: str, may_overlap: bool) -> bool:
        """Makes the UV map active if it can hold a bake. An empty name stands for the one that renders use."""
        layers = [
            next((uv for uv in surface.data.uv_layers if (uv.name == name if name else uv.active_render)), None)
            for surface in self.surfaces
        ]
        if not all(layers):
            return False
        for layer in filter(None, layers):
            layer.active = True
        triangles = self._triangles()
        if triangles.min() < -UV_NOISE or triangles.max() > 1 + UV_NOISE:
            return False
        shares = _areas_of(triangles)
        is_spread = (
            shares.sum() > 0 and (shares * self._areas.sum() >= self._areas * shares.sum() * LEAST_DENSITY).all()
        )
        return may_overlap or bool(is_spread and not _overlap(triangles))

    def unwrap(self, bakery: Bakery) -> None:
        for surface in self.surfaces:
            layers = surface.data.uv_layers
            rendered = next((uv.name for uv in layers if uv.active_render), ATLAS)
            layers.new(name=ATLAS, do_init=False).active = True
            layers[rendered].active_render = True
            surface.active_material_index = surface.data.materials.values().index(self._material)
        with bakery.selecting(self.surfaces):
            bpy.ops.object.mode_set(mode="EDIT")
            with bakery.context_of(self.surfaces, edit_object=self.surfaces[0]):
                bpy.ops.mesh.select_mode(type="FACE")
                bpy.ops.mesh.reveal()
                bpy.ops.mesh.select_all(action="DESELECT")
                bpy.ops.object.material_slot_select()
                bpy.ops.uv.smart_project(island_margin=ISLAND_MARGIN, correct_aspect=False, scale_to_bounds=True)
            bpy.ops.object.mode_set(mode="OBJECT")

    def active_uvs(self) -> list[NDArray[Any]]:
        return [read_array(surface.data.uv_layers.active.data, "uv", 2).reshape(-1, 2) for surface in self.surfaces]

    def size(self, least: int) -> int:
        """Returns the width of a texture that gives the faces enough pixels in the active UV map."""
        covered = max(float(_areas_of(self._triangles()).sum()), UV_NOISE)
        wanted = math.sqrt(self._areas.sum() / covered) * PIXELS_PER_UNIT
        return max(least, min(2 ** round(math.log2(max(wanted, LEAST_SIZE))), MOST_SIZE))

    def _triangles(self) -> NDArray[Any]:
        return np.concatenate([uvs[corners] for uvs, corners in zip(self.active_uvs(), self._corners, strict=True)])


def _areas_of(triangles: NDArray[Any]) -> NDArray[Any]:
    first, second = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2


def _overlap(triangles: NDArray[Any]) -> bool:
    points = np.pad(triangles[_areas_of(triangles) > 1e-9], ((0, 0), (0, 0), (0, 1)))
    tree = BVHTree.FromPolygons(points.reshape(-1, 3).tolist(), np.arange(points.size // 3).reshape(-1, 3).tolist())
    centres = points.mean(axis=1)[:: len(points) // TRIED_TRIANGLES + 1]
    return any(len(tree.find_nearest_range(centre, 1e-6)) > 1 for centre in centres.tolist())
