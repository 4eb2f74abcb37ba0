"""Has Cycles render what materials give out into an image, in a scene of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .. import versions
from ..attribute_nodes import is_number
from ..model import AppliedMesh

FLAT_SCALE = 1e-4


class Bakery:
    """With one sample, Cycles reads the centre of each pixel and draws no random number, so a bake can be repeated."""

    def __init__(self, frame: float) -> None:
        self.scene = bpy.data.scenes.new("Clipwright bakery")
        self.scene.render.engine = "CYCLES"
        cycles = self.scene.cycles
        cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = 1, False, False
        self.go_to(frame)
        self._targets: dict[Any, Any] = {}

    def go_to(self, frame: float) -> None:
        self.scene.frame_current, self.scene.frame_subframe = int(frame // 1), frame % 1
        _copy_numbers([bpy.context.scene.world, bpy.context.scene], self.scene)

    def surface_of(self, applied: AppliedMesh) -> Any:
        """Returns an object that a material cannot tell from the mesh's own."""
        item, mesh = applied.item, applied.mesh.copy()
        if item.type == "MESH":
            mesh.use_auto_texspace = False
            mesh.texspace_location, mesh.texspace_size = item.data.texspace_location, item.data.texspace_size
        surface = bpy.data.objects.new(item.name, mesh)
        if applied.has_instances:
            _keep_generated_coordinates(applied, surface)
        surface.color, surface.pass_index = item.color, item.pass_index
        # Cycles renders nothing of a prop that is hidden by a scale of 0.
        if min(map(abs, item.matrix_world.to_scale())) > FLAT_SCALE:
            surface.matrix_world = item.matrix_world
        _copy_numbers([item.data, item], surface)
        return surface

    @contextmanager
    def selecting(self, surfaces: list[Any]) -> Iterator[None]:
        layer = self.scene.view_layers[0]
        for surface in surfaces:
            self.scene.collection.objects.link(surface)
        layer.update()
        for surface in surfaces:
            surface.select_set(True, view_layer=layer)
        layer.objects.active = surfaces[0]
        with self.context_of(surfaces):
            yield
        for surface in surfaces:
            self.scene.collection.objects.unlink(surface)

    def context_of(self, surfaces: list[Any], **more: Any) -> Any:
        selection = {"selected_objects": surfaces, "selected_editable_objects": surfaces}
        active = {"object": surfaces[0], "active_object": surfaces[0]}
        return bpy.context.temp_override(
            scene=self.scene, view_layer=self.scene.view_layers[0], **selection, **active, **more
        )

    def render(
        self, surfaces: list[Any], materials: list[Any], size: tuple[int, int], kind: str = "EMIT"
    ) -> NDArray[Any]:
        """Bakes the materials by each surface's active UV map. A pixel that no face covers has an alpha of 0."""
        image, spare = (
            bpy.data.images.new("Baked", *each, alpha=True, float_buffer=True, is_data=True) for each in (size, (1, 1))
        )
        # Blender's own clearing would make every pixel opaque.
        pixels = np.zeros(size[0] * size[1] * 4, np.float32)
        image.pixels.foreach_set(pixels)
        # Cycles wants an image for every material that the surfaces have.
        for material in dict.fromkeys(each for surface in surfaces for each in surface.data.materials):
            if material not in self._targets:
                self._targets[material] = material.node_tree.nodes.new("ShaderNodeTexImage")
            target = material.node_tree.nodes.active = self._targets[material]
            target.image, target.select = image if material in materials else spare, True
        with self.selecting(surfaces):
            bpy.ops.object.bake(type=kind, margin=0, use_clear=False)
        image.pixels.foreach_get(pixels)
        bpy.data.batch_remove((image, spare))
        return np.nan_to_num(pixels).reshape(size[1], size[0], 4)


def _copy_numbers(sources: list[Any], target: Any) -> None:
    """Copies the custom properties that an Attribute node can read. The last source wins."""
    for source in filter(None, sources):
        for name, value in source.items():
            if is_number(value):
                target[name] = value


def _keep_generated_coordinates(applied: AppliedMesh, surface: Any) -> None:
    """Each instance has a texture space of its own. Blender takes Generated coordinates from a mesh's texture mesh."""
    mesh = surface.data
    location, size = mesh.texspace_location.copy(), mesh.texspace_size.copy()
    mesh.use_auto_texspace = False
    mesh.texspace_location, mesh.texspace_size = location, size
    texture_mesh = mesh.copy()
    versions.write_positions(texture_mesh, applied.in_texture_space(np.array(location), np.array(size)))
    mesh.texco_mesh = texture_mesh
    # It does so only if a modifier has run. This one moves nothing.
    surface.modifiers.new("Idle", "DISPLACE").mid_level = 1
