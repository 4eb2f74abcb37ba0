"""Learns from Blender's exporter which layers a mesh's materials need, without showing it the mesh.

A swatch has a mesh's materials and layers, but only one triangle for each material. Every value of a layer is a mark
that stands for that layer. So each value that the exporter writes says which layer it was taken from.
"""

import json
import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from .drawn import shading_nodes
from .layers import UV, add_layer
from .protocol.model import AttributeSource, MeshLayout, MeshPlan, PrimitivePlan, Tile

# A mark is a number of these steps. It is less than 1, and it survives being stored as a 16-bit colour.
MARK_STEPS = 4096
FIRST_TILE = 1001
TILES_PER_ROW = 10
TRIANGLES = 4
COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


class ExportedFile:
    """Reads the .glb that the exporter wrote for the swatches."""

    def __init__(self, glb: bytes) -> None:
        (json_bytes,) = struct.unpack_from("<I", glb, 12)
        self.json: Any = json.loads(glb[20 : 20 + json_bytes])
        self._binary = memoryview(glb)[28 + json_bytes :]

    def view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        return self._binary[view.get("byteOffset", 0) :][: view["byteLength"]]

    def rows(self, index: int) -> NDArray[Any]:
        accessor = self.json["accessors"][index]
        kind = np.dtype(COMPONENT_TYPES[accessor["componentType"]])
        values = np.frombuffer(self.view(accessor["bufferView"]), kind, accessor["count"] * WIDTHS[accessor["type"]])
        return values.reshape(accessor["count"], -1) / (np.iinfo(kind).max if accessor.get("normalized") else 1)


class Patch(NamedTuple):
    """Describes one triangle of a swatch. A material with UDIM images gets one in each tile."""

    slot: int
    u: int
    v: int


class Swatch:
    def __init__(self, layout: MeshLayout, name: str, materials: dict[str, Any]) -> None:
        self._layers = layout["layers"]
        slots = [materials[each] if each else None for each in layout["materials"]]
        self._patches = [
            Patch(slot, u, v) for slot in layout["usedSlots"] for u, v in _tiles_of(slots[slot] if slots else None)
        ]
        self.mesh = bpy.data.meshes.new(name)
        self.item = bpy.data.objects.new(name, self.mesh)
        self._add_geometry(layout)
        for material in slots:
            self.mesh.materials.append(material)
        self.mesh.polygons.foreach_set("material_index", [patch.slot for patch in self._patches])
        self._add_layers(layout)

    def plan(self, exported: ExportedFile) -> MeshPlan:
        mesh = next(node["mesh"] for node in exported.json["nodes"] if node["name"] == self.item.name)
        primitives = exported.json["meshes"][mesh]["primitives"]
        found = [
            (index, *row) for index, primitive in enumerate(primitives) for row in self._patches_in(exported, primitive)
        ]
        # The exporter makes a primitive of each tile, and moves the UV map that the tiles use back to the first tile.
        tiled = {
            patch.slot: layer for _, patch, values in found if (layer := self._moved_layer(patch, values)) is not None
        }
        plans: dict[str, PrimitivePlan] = {}
        for index, patch, values in found:
            layer = tiled.get(patch.slot)
            tile: Tile | None = None if layer is None else {"layer": layer, "u": patch.u, "v": patch.v}
            attributes = [source for name, value in values.items() if (source := self._source_of(name, value))]
            empty: PrimitivePlan = {"primitive": index, "slots": [], "tile": tile, "attributes": attributes}
            plan = plans.setdefault(repr(empty), empty)
            plan["slots"] = sorted({*plan["slots"], patch.slot})
        return {"mesh": mesh, "primitives": list(plans.values())}

    def _add_geometry(self, layout: MeshLayout) -> None:
        """Each corner has a vertex of its own, with the same index. Any loose vertices come after those."""
        corners = 3 * len(self._patches)
        edges = [(corners, corners + 1)] if layout["hasLooseEdges"] else []
        count = corners + 2 * len(edges) + layout["hasLooseVertices"]
        self.mesh.from_pydata([(0, 0, 0)] * count, edges, np.arange(corners).reshape(-1, 3).tolist())

    def _add_layers(self, layout: MeshLayout) -> None:
        mesh = self.mesh
        patch_of = np.minimum(np.arange(len(mesh.vertices)) // 3, len(self._patches) - 1)
        tiles = np.array([(patch.u, patch.v) for patch in self._patches])[patch_of]
        for index, layer in enumerate(self._layers):
            marks = np.full((len(patch_of), layer["width"]), (index + 1) / MARK_STEPS)
            add_layer(mesh, layer, marks + tiles if layer["type"] == UV else marks)
        # A material may use positions as a layer too, so only their height is changed, to number the patches.
        for vertex, patch in zip(mesh.vertices, patch_of.tolist(), strict=True):
            vertex.co.z = patch
        if layout["activeUv"]:
            mesh.uv_layers[layout["activeUv"]].active = True
        if layout["renderedUv"]:
            mesh.uv_layers[layout["renderedUv"]].active_render = True
        colors = mesh.color_attributes
        if layout["activeColor"]:
            colors.active_color_index = colors.find(layout["activeColor"])
        if layout["renderedColor"]:
            colors.render_color_index = colors.find(layout["renderedColor"])

    def _patches_in(self, exported: ExportedFile, primitive: Any) -> Iterator[tuple[Patch, dict[str, list[float]]]]:
        """Yields each patch that the primitive draws, with the value of each attribute there."""
        attributes = {name: exported.rows(accessor) for name, accessor in primitive["attributes"].items()}
        heights = attributes.pop("POSITION")[:, 1]
        rows = exported.rows(primitive["indices"])[:, 0].astype(int).tolist() if "indices" in primitive else [0]
        for row in rows[::3]:
            is_face = primitive.get("mode", TRIANGLES) == TRIANGLES
            patch = self._patches[round(heights[row])] if is_face else Patch(-1, 0, 0)
            yield patch, {name: values[row].tolist() for name, values in attributes.items()}

    def _moved_layer(self, patch: Patch, values: dict[str, list[float]]) -> int | None:
        for name, value in values.items():
            layer = self._marked_layer(value[0])
            is_uv = name.startswith("TEXCOORD_") and layer is not None and self._layers[layer]["type"] == UV
            if is_uv and (value[0] // 1, (1 - value[1]) // 1) != (patch.u, patch.v):
                return layer
        return None

    def _source_of(self, name: str, value: list[float]) -> AttributeSource | None:
        if name in ("NORMAL", "TANGENT"):
            return {"name": name, "layers": []}
        if name.startswith("TEXCOORD_"):
            return {"name": name, "layers": [self._marked_layer(value[0])] * 2}
        if name.startswith("COLOR_"):
            return {"name": name, "layers": [self._marked_layer(part) for part in value]}
        # Any other attribute is known by its name, since a whole number can hold no mark. Blender 3.4 adds a "_".
        for index, layer in enumerate(self._layers):
            if layer["name"].upper() in (name.upper(), name.upper().removeprefix("_")):
                return {"name": name, "layers": [index] * layer["width"]}
        return None

    def _marked_layer(self, value: float) -> int | None:
        """Returns None for a value that the exporter made up, such as white for a material with no colours."""
        index = round(value % 1 * MARK_STEPS) - 1
        return index if 0 <= index < len(self._layers) else None


def _tiles_of(material: Any) -> list[tuple[int, int]]:
    images = [node.image for node in shading_nodes(material) if node.type == "TEX_IMAGE"] if material else []
    numbers = {tile.number for image in images if image and image.source == "TILED" for tile in image.tiles}
    places = (divmod(number - FIRST_TILE, TILES_PER_ROW) for number in sorted(numbers | {FIRST_TILE}))
    return [(u, v) for v, u in places]
