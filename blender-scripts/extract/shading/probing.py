"""The `colors` job has Cycles give the colour of some points of the model, for `verify` to compare with the bundle's.

It shares none of the reading of nodes with the export: Cycles itself evaluates and mixes them.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .. import versions
from ..drawn import shading_blocks
from ..geometry import face_sizes, words
from ..model import AppliedMesh, RestingModel
from ..progress import with_progress
from ..protocol.jobs import ColorsJob
from ..protocol.sampling import ColorsResult
from .bakery import Bakery
from .node_building import NodeBuilder

ROW_PIXELS = 64
# The corners of a triangle whose centre is that of one pixel.
AROUND_PIXEL = np.array(((0.1, 0.2), (0.9, 0.4), (0.5, 0.9)))


def probe_colors(model: RestingModel, job: ColorsJob) -> tuple[ColorsResult, bytes]:
    """For each frame and each triangle's centre, the payload has the colour plus the emission, times the alpha.

    The numbers are negative where nothing could be read.
    """
    character = model.character
    character.play(job["take"])
    bakery, glowing = Bakery(0), _Glowing()
    triangles = [np.array(each["corners"]).reshape(-1, 3) for each in job["probes"]]
    ends = np.cumsum([len(each) for each in triangles])
    count = int(ends[-1])
    size = (ROW_PIXELS, count // ROW_PIXELS + 1)
    colors = []
    for frame in with_progress(job["frames"]):
        character.scene.frame_set(int(frame // 1), subframe=frame % 1)
        bakery.go_to(frame)
        surfaces = [bakery.surface_of(AppliedMesh(character.objects_by_id[each["object"]])) for each in job["probes"]]
        for surface, own, end in zip(surfaces, triangles, ends, strict=True):
            _lay_out(surface.data, own, np.arange(end - len(own), end), size)
        pixels = bakery.render(surfaces, glowing.materials_of(surfaces), size).reshape(-1, 4)[:count]
        colors.append(np.where(pixels[:, 3:] > 0, pixels[:, :3], -1))
        bpy.data.batch_remove([*surfaces, *(surface.data for surface in surfaces)])
    return {"probeCount": count}, words(*colors)


def _lay_out(mesh: Any, triangles: NDArray[Any], pixels: NDArray[Any], size: tuple[int, int]) -> None:
    """Gives each triangle one pixel. The other corners of its face are put on its first, so they cover nothing."""
    sizes = face_sizes(mesh)
    uvs = np.full((len(mesh.loops), 2), -1.0)
    if triangles.max() < len(uvs):
        face_of = np.repeat(np.arange(len(sizes)), sizes)
        places = (np.column_stack((pixels % ROW_PIXELS, pixels // ROW_PIXELS))[:, None] + AROUND_PIXEL) / size
        for corners, place in zip(triangles, places, strict=True):
            uvs[face_of == face_of[corners[0]]] = place[0]
            uvs[corners] = place
    rendered = (
        next((uv.name for uv in mesh.uv_layers if uv.active_render), None) or mesh.uv_layers.new(do_init=False).name
    )
    layer = mesh.uv_layers.new(name="Clipwright probes", do_init=False)
    layer.data.foreach_set("uv", uvs.astype(np.float32).ravel())
    layer.active = True
    mesh.uv_layers[rendered].active_render = True


class _Glowing:
    """Puts an Emission node in the place of each shader, which gives out that shader's colour."""

    def __init__(self) -> None:
        self._trees: set[Any] = set()
        self._blank = versions.new_node_material("Blank")
        # An unlinked input may be animated, so its value is copied for each frame.
        self._copies: list[tuple[Any, Any]] = []

    def materials_of(self, surfaces: list[Any]) -> list[Any]:
        for slots in (surface.data.materials for surface in surfaces):
            if not slots:
                slots.append(self._blank)
            for index in [index for index, each in enumerate(slots) if not (each and versions.material_output(each))]:
                slots[index] = self._blank
        materials = [each for surface in surfaces for each in surface.data.materials if each != self._blank]
        for material in materials:
            for tree in set(shading_blocks(material)[1:]) - self._trees:
                self._trees.add(tree)
                for node in [node for node in tree.nodes if _is_single_shader(node)]:
                    self._replace(NodeBuilder(tree), node, versions.shows_alpha(material))
        for source, copy in self._copies:
            copy.default_value = source.default_value
        return materials

    def _replace(self, builder: NodeBuilder, node: Any, shows_alpha: bool) -> None:
        def glow(color: tuple[str, ...], strength: str) -> Any:
            emission = builder.node("Emission")
            self._feed(builder, next(filter(None, map(node.inputs.get, color)), None), emission.inputs[0])
            self._feed(builder, node.inputs.get(strength), emission.inputs[1])
            return emission.outputs[0]

        output = None if node.type in ("BSDF_TRANSPARENT", "HOLDOUT") else glow(("Base Color", "Color"), "Strength")
        if node.type == "BSDF_PRINCIPLED":
            output = builder.node(
                "AddShader", output, glow(("Emission Color", "Emission"), "Emission Strength")
            ).outputs[0]
            if shows_alpha:
                fading = builder.node("MixShader", None, None, output)
                self._feed(builder, node.inputs["Alpha"], fading.inputs[0])
                output = fading.outputs[0]
        for link in node.outputs[0].links:
            builder.link(output, link.to_socket)

    def _feed(self, builder: NodeBuilder, source: Any, socket: Any) -> None:
        if source and source.is_linked and not source.links[0].is_muted:
            builder.link(source.links[0].from_socket, socket)
        elif source:
            self._copies.append((source, socket))


def _is_single_shader(node: Any) -> bool:
    gives_shader = bool(node.outputs) and node.outputs[0].type == "SHADER"
    return (
        gives_shader
        and not node.mute
        and node.type not in ("MIX_SHADER", "ADD_SHADER", "GROUP", "GROUP_INPUT", "REROUTE")
    )
