"""Evaluates the model's meshes as a game is to get them: with modifiers applied, and with no armature."""

from functools import cached_property
from typing import Any

import bpy
from numpy.typing import NDArray

from . import versions
from .character import PreparedCharacter
from .geometry import corner_vertices, morph_targets, shape_keys_of
from .protocol.jobs import ModelOptions
from .skin_facts import is_applied, is_skinning


class AppliedMesh:
    """Holds a copy of an object's evaluated mesh."""

    def __init__(self, item: Any) -> None:
        self.item = item
        depsgraph = bpy.context.evaluated_depsgraph_get()
        evaluated = item.evaluated_get(depsgraph)
        self.mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=depsgraph)
        # Only an object can list the vertex groups of a mesh.
        self.groups: list[str] = bpy.data.objects.new(self.mesh.name, self.mesh).vertex_groups.keys()
        self.positions = versions.read_positions(self.mesh)
        self.normals = versions.corner_normals(self.mesh)
        self.corner_vertices = corner_vertices(self.mesh)

    @cached_property
    def _scratch(self) -> Any:
        return self.mesh.copy()

    def normals_at(self, positions: NDArray[Any]) -> NDArray[Any]:
        """Returns the normals that the corners would have if the vertices were at these positions."""
        versions.write_positions(self._scratch, positions)
        return versions.corner_normals(self._scratch)


class RestingModel:
    """Alters a character so that its meshes can be read one by one, in any order."""

    def __init__(self, character: PreparedCharacter, options: ModelOptions) -> None:
        self.options = options
        self.objects = {item.name_full: item for item in character.objects}
        self._applied: AppliedMesh | None = None
        versions.make_booleans_repeatable()
        for modifier in (modifier for item in character.objects for modifier in item.modifiers):
            if is_skinning(character, modifier) or not is_applied(modifier, options["modifiers"]):
                modifier.show_viewport = False
        for keys in map(shape_keys_of, character.objects if options["morphs"] else ()):
            if keys and keys.use_relative:
                keys.animation_data_clear()
            for block in morph_targets(keys):
                block.slider_min, block.slider_max, block.value = -1, 1, 0

    def applied(self, name: str) -> AppliedMesh:
        """The last mesh is kept, because the jobs for its shape keys come next."""
        item = self.objects[name]
        if self._applied is None or self._applied.item != item:
            self._applied = AppliedMesh(item)
        return self._applied
