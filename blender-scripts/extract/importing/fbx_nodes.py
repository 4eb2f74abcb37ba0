"""Mends how Blender's FBX importer turns nodes into objects and bones."""

from typing import Any
from zlib import crc32

from io_scene_fbx import import_fbx
from mathutils import Matrix

# A scale this near to 1 is only rounding.
SAME_SCALE = 1e-5


class MendedNode(import_fbx.FbxImportHelperNode):
    def __hash__(self) -> int:
        """The importer goes through sets of nodes, whose order would otherwise follow their addresses."""
        return crc32(self.fbx_name.encode())

    def find_correction_matrix(self, *arguments: Any) -> None:
        super().find_correction_matrix(*arguments)
        if self.is_root:
            self._hand_scale_down()

    def _hand_scale_down(self) -> None:
        """A bone has no scale at rest. The importer would drop it, and so misplace all that is below the bone."""
        scale = self.get_bind_matrix().to_scale() if self.is_bone else (1, 1, 1)
        if all(scale) and any(abs(axis - 1) > SAME_SCALE for axis in scale):
            scaling = Matrix.Diagonal((*scale, 1))
            self.post_matrix = (self.post_matrix or Matrix()) @ scaling.inverted()
            for child in self.children:
                child.pre_matrix = scaling @ (child.pre_matrix or Matrix())
        for child in self.children:
            child._hand_scale_down()

    def build_skeleton(self, *arguments: Any, **options: Any) -> Any:
        """A bone that is connected to its parent would ignore the keys of its location."""
        bone = super().build_skeleton(*arguments, **options)
        for child in bone.children:
            child.use_connect = False
        return bone

    def link_hierarchy(self, *arguments: Any) -> Any:
        """The importer places a skin as if the armature had no parent, or by a matrix that may be another node's."""
        for mesh in self.meshes or ():
            mesh.armature_setup[self] = (mesh.armature_setup[self][0], self._world_bind_matrix())
        return super().link_hierarchy(*arguments)

    def _world_bind_matrix(self) -> Any:
        return (self.parent._world_bind_matrix() if self.parent else Matrix()) @ (self.bind_matrix or Matrix())
