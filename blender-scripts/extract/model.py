"""Evaluates the model's meshes as a game is to get them: with modifiers applied, and with no armature."""

from functools import cache, cached_property
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from . import versions
from .absolute_keys import make_relative
from .character import PreparedCharacter
from .geometry import VertexWeights, corner_vertices, morph_targets, shape_keys_of, vertex_weights
from .hair import stop_dynamics
from .instances import add_pieces, inherited_weights, moved, pieces_of, shows_own_mesh
from .protocol.jobs import ModelOptions
from .skin_facts import is_applied, is_skinning

MATRIX_NOISE = 1e-4


class AppliedMesh:
    """Holds a copy of an object's evaluated mesh, with its instances and its hair."""

    def __init__(self, item: Any) -> None:
        self.item = item
        depsgraph = bpy.context.evaluated_depsgraph_get()
        evaluated = item.evaluated_get(depsgraph)
        pieces = pieces_of(evaluated, depsgraph, with_meshes=True)
        self.has_too_many_pieces = pieces is None
        self._pieces = pieces or []
        # The pieces are skinned as this object's mesh is.
        self._surface = item.data.surface if item.type == "CURVES" else item if item.type == "MESH" else None
        self.mesh = _copy_of(evaluated, depsgraph) if shows_own_mesh(item) else bpy.data.meshes.new(item.name)
        self._own_count = len(self.mesh.vertices)
        self._surface_mesh = self.mesh
        if self._pieces:
            if self._surface:
                self._surface_mesh = _copy_of(self._surface.evaluated_get(depsgraph), depsgraph)
            add_pieces(self.mesh, self._pieces)
        # Only an object can list the vertex groups of a mesh.
        self.groups: list[str] = bpy.data.objects.new(self.mesh.name, self._surface_mesh).vertex_groups.keys()
        self.positions = versions.read_positions(self.mesh)
        self.normals = versions.corner_normals(self.mesh)
        self.corner_vertices = corner_vertices(self.mesh)

    def weights(self) -> VertexWeights:
        if not self._pieces:
            return vertex_weights(self.mesh)
        if not self._surface or not self._surface_mesh.vertices:
            return VertexWeights(np.zeros(len(self.positions), np.int32), np.empty(0, np.int32), np.empty(0))
        own = vertex_weights(self._surface_mesh)
        to_own = self.item.matrix_world.inverted_safe() @ self._surface.matrix_world
        points = moved(versions.read_positions(self._surface_mesh), np.array(to_own))
        added = inherited_weights(self._pieces, points, own)
        return VertexWeights(*map(np.concatenate, zip(own, added, strict=True))) if self._own_count else added

    @property
    def has_instances(self) -> bool:
        return any(piece.matrix is not None for piece in self._pieces)

    def materials_of_moved_instances(self) -> set[Any]:
        """Returns the materials of the instances whose own axes are not the object's."""
        placed = ((each.mesh, each.matrix) for each in self._pieces if each.matrix is not None)
        meshes = {mesh for mesh, matrix in placed if np.abs(matrix - np.eye(4)).max() > MATRIX_NOISE}
        return {material for mesh in meshes for material in mesh.materials if material}

    def in_texture_space(self, location: NDArray[Any], size: NDArray[Any]) -> NDArray[Any]:
        """Returns the positions, with each instance put where it lies in this texture space as it does in its own."""

        @cache
        def fitted(mesh: Any) -> NDArray[Any]:
            return (versions.read_positions(mesh) - mesh.texspace_location) / mesh.texspace_size * size + location

        added = (each.positions if each.matrix is None else fitted(each.mesh) for each in self._pieces)
        return np.concatenate([self.positions[: self._own_count], *added], dtype=np.float32)

    @cached_property
    def _scratch(self) -> Any:
        return self.mesh.copy()

    def normals_at(self, positions: NDArray[Any]) -> NDArray[Any]:
        """Returns the normals that the corners would have if the vertices were at these positions."""
        versions.write_positions(self._scratch, positions)
        return versions.corner_normals(self._scratch)


def _copy_of(evaluated: Any, depsgraph: Any) -> Any:
    mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
    for index, slot in enumerate(evaluated.original.material_slots[: len(mesh.materials)]):
        if slot.link == "OBJECT":
            mesh.materials[index] = slot.material
    return mesh


class RestingModel:
    """Alters a character so that its meshes can be read one by one, in any order."""

    def __init__(self, character: PreparedCharacter, options: ModelOptions) -> None:
        self.character = character
        self.options = options
        self._applied: AppliedMesh | None = None
        versions.make_booleans_repeatable()
        stop_dynamics(character.objects)
        for modifier in (modifier for item in character.objects for modifier in item.modifiers):
            if is_skinning(character, modifier) or not is_applied(modifier, options["modifiers"]):
                modifier.show_viewport = False
        for keys in map(shape_keys_of, character.objects if options["morphs"] else ()):
            if keys:
                character.remove_animation(keys)
            if keys and not keys.use_relative:
                make_relative(keys)
            for block in morph_targets(keys):
                block.slider_min, block.slider_max, block.value = -1, 1, 0

    def applied(self, name: str) -> AppliedMesh:
        """The last mesh is kept, because the jobs for its shape keys come next."""
        item = self.character.objects_by_id[name]
        if self._applied is None or self._applied.item != item:
            self._applied = AppliedMesh(item)
        return self._applied
