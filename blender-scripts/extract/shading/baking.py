"""The `bake` job renders those inputs of one material that glTF cannot describe into textures."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from .. import versions
from ..character import REST_FRAME
from ..geometry import face_slots, words
from ..live_values import look_of
from ..model import RestingModel
from ..progress import with_progress
from ..protocol.jobs import BakeJob
from ..protocol.model import BakedTexture, BakeResult
from .atlas import BakedFaces
from .bakery import Bakery
from .expressions import (
    ONE,
    Constant,
    Evaluation,
    Expression,
    ImageRead,
    NodeOutput,
    UvMap,
    Vector,
    formula,
    product,
    vector_of,
)
from .look import BASE_TEXTURE, EMISSIVE_TEXTURE, INPUTS_OF_TEXTURE, METAL_TEXTURE, NORMAL_TEXTURE, Look
from .node_building import NodeBuilder
from .pictures import encoded, filled, to_srgb

# A picture whose pixels are all this near to each other is one colour.
FLAT = 1 / 512
FLAT_NORMAL = (0.5, 0.5, 1, 1)
LARGEST_TILE = 4096
# Where each input is in a baked pixel.
CHANNELS = {"base": slice(3), "alpha": 3, "roughness": 1, "metallic": 2, "emission": slice(3)}


class Canvas(NamedTuple):
    surfaces: list[Any]
    size: tuple[int, int]
    # It is None for the atlas, and empty for the UV map that renders use.
    uv_map: str | None


def bake(model: RestingModel, job: BakeJob) -> tuple[BakeResult, bytes]:
    """The payload has each object's UVs in the atlas, if one was made, and then the image files."""
    material = next(each for each in bpy.data.materials if each.name_full == job["material"])
    look = look_of(model.character, material)
    baker = _Baker(look, model, job["objects"])
    textures: list[BakedTexture] = []
    files: list[bytes] = []
    gains: dict[str, Vector] = {}
    for pointer, texture in with_progress([each for each in look.textures.items() if each[1].is_baked]):
        names = INPUTS_OF_TEXTURE[pointer]
        canvas, pixels = baker.picture_of(pointer)
        # A clip replaces a factor that it animates, so nothing can be folded into that factor.
        is_animated = any(look.terms[name].factor.channels for name in names)
        is_flat = np.ptp(pixels.reshape(-1, 4), axis=0).max() < FLAT
        if pointer == NORMAL_TEXTURE and (job["format"] == "NONE" or np.abs(pixels - FLAT_NORMAL).max() < FLAT):
            continue
        if pointer != NORMAL_TEXTURE and (job["format"] == "NONE" or (is_flat and not is_animated)):
            mean = pixels.mean(axis=(0, 1), dtype=np.float64)
            gains |= {name: vector_of(mean[CHANNELS[name]]) for name in names}
            continue
        if pointer == EMISSIVE_TEXTURE and not is_animated:
            gains["emission"] = vector_of(pixels.max())
            pixels[..., :3] /= pixels.max()
        pixels = (pixels[:1, :1] if is_flat else pixels).clip(0, 1)
        if pointer in (BASE_TEXTURE, EMISSIVE_TEXTURE):
            pixels[..., :3] = to_srgb(pixels[..., :3])
        file_format = "JPEG" if job["format"] == "JPEG" and pixels[..., 3].min() == 1 else "PNG"
        files.append(encoded(pixels, file_format))
        node = texture.placed_as and texture.placed_as.node
        textures.append(
            {
                "pointer": pointer,
                "bytes": len(files[-1]),
                "mimeType": f"image/{file_format.lower()}",
                "uvMap": canvas.uv_map,
                "extension": node.extension if node else "EXTEND",
                "interpolation": node.interpolation if node else "Linear",
            }
        )

    at_rest = Evaluation()
    atlas = baker.atlas if any(texture["uvMap"] is None for texture in textures) else []
    result: BakeResult = {
        "textures": textures,
        "values": {pointer: value.compute(at_rest) for pointer, value in look.values_with(gains).items()},
        "atlasCorners": [len(uvs) for uvs in atlas],
    }
    return result, words(*atlas) + b"".join(files)


class _Baker:
    def __init__(self, look: Look, model: RestingModel, objects: list[str]) -> None:
        self._look = look
        self._builder = NodeBuilder(look.material.node_tree)
        self._bakery = Bakery(REST_FRAME)
        self.atlas: list[NDArray[Any]] = []
        self._put_stand_ins()
        for socket in look.output.inputs:
            self._builder.link(None, socket)
        on_mesh = [pointer for pointer, texture in look.textures.items() if texture.is_baked and not texture.placed_as]
        self._mesh_canvas = self._on_meshes(model, objects, on_mesh) if on_mesh else None

    def picture_of(self, pointer: str) -> tuple[Canvas, NDArray[Any]]:
        """Returns linear values, in the channels in which glTF wants them."""
        patterns = [self._look.terms[name].pattern or ONE for name in INPUTS_OF_TEXTURE[pointer]]
        image = self._look.textures[pointer].placed_as
        images = _images_in(patterns)
        canvas = self._mesh_canvas if self._mesh_canvas and not image else self._tile_for(images)
        if pointer == METAL_TEXTURE:
            roughness, metallic = (
                product(each, Constant(axis)) for each, axis in zip(patterns, np.eye(3)[1:], strict=True)
            )
            patterns = [formula("ADD", formula("ADD", roughness, metallic), Constant((1, 0, 0)))]
        with _unplaced(images if image else []):
            pixels = self._render(canvas, patterns[0], is_normal=pointer == NORMAL_TEXTURE)
            covered = pixels[..., 3] > 0
            has_alpha = len(patterns) > 1 and patterns[1] is not ONE
            pixels[..., 3] = self._render(canvas, patterns[1], is_normal=False)[..., 0] if has_alpha else 1
        return canvas, filled(pixels, covered) if covered.any() else np.ones_like(pixels)

    def _render(self, canvas: Canvas, value: Expression, is_normal: bool) -> NDArray[Any]:
        builder = self._builder
        shader = builder.node("BsdfDiffuse" if is_normal else "Emission")
        builder.link(builder.output_for(value), shader.inputs["Normal" if is_normal else "Color"])
        builder.link(shader.outputs[0], self._look.output.inputs["Surface"])
        return self._bakery.render(
            canvas.surfaces, [self._look.material], canvas.size, "NORMAL" if is_normal else "EMIT"
        )

    def _put_stand_ins(self) -> None:
        """An image that cannot be read counts as white, as it does in a material that is not baked."""
        replaced = {output: (each.socket, each.value) for output, each in self._look.graph.stand_ins.items()}
        patterns = [term.pattern for term in self._look.terms.values() if term.pattern]
        unreadable = (node for node in _image_nodes_in(patterns) if 0 in node.image.size[:])
        replaced |= {output: (None, 1) for node in unreadable for output in node.outputs}
        for output, (socket, value) in replaced.items():
            builder = NodeBuilder(output.id_data)
            if socket and socket.is_linked:
                source = socket.links[0].from_socket
            else:
                source = builder.constant(vector_of(socket.default_value if socket else value))
            self._builder.replaced[output] = source
            for link in output.links:
                builder.link(source, link.to_socket)

    def _tile_for(self, images: list[ImageRead]) -> Canvas:
        mesh = bpy.data.meshes.new("Tile")
        corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
        mesh.from_pydata([(*corner, 0) for corner in corners], [], [range(4)])
        mesh.uv_layers.new().data.foreach_set("uv", np.array(corners, np.float32).ravel())
        mesh.materials.append(self._look.material)
        width, height = np.max([each.node.image.size[:] for each in images], axis=0).clip(1, LARGEST_TILE).tolist()
        return Canvas([bpy.data.objects.new("Tile", mesh)], (width, height), images[0].uv_map)

    def _on_meshes(self, model: RestingModel, objects: list[str], pointers: list[str]) -> Canvas:
        material, blank = self._look.material, versions.new_node_material("Blank")
        surfaces = [self._bakery.surface_of(model.applied(name)) for name in objects]
        # A material that a palette swaps in is baked on the faces of those that it stands in for, too.
        replaced = [old for old, new in model.character.swaps if new == material]
        for surface in surfaces if replaced else ():
            _put_in_one_slot(surface.data, material, replaced)
        for slots in (surface.data.materials for surface in surfaces):
            for index in [index for index, each in enumerate(slots) if each != material]:
                slots[index] = blank
        terms = (self._look.terms[name] for pointer in pointers for name in INPUTS_OF_TEXTURE[pointer])
        patterns = [term.pattern for term in terms if term.pattern]
        sources = {source for pattern in patterns for source in pattern.sources}
        names = {_uv_map_behind(source) for source in sources}
        # Faces that share a place in a UV map look the same, if the pattern reads nothing but that map.
        only_map = next(iter(names)) if len(names) == 1 else None

        faces = BakedFaces(surfaces, material)
        uv_map = (only_map or "") if faces.use_own_map(only_map or "", may_overlap=only_map is not None) else None
        if uv_map is None:
            faces.unwrap(self._bakery)
            self.atlas = faces.active_uvs()
        largest = max((max(node.image.size) for node in _image_nodes_in(patterns)), default=1)
        size = faces.size(min(largest, LARGEST_TILE))
        return Canvas(surfaces, (size, size), uv_map)


def _put_in_one_slot(mesh: Any, material: Any, replaced: list[Any]) -> None:
    """Gives the material to the faces of the replaced ones. Unwrapping selects the faces of only one slot."""
    is_own = np.array([each == material or each in replaced for each in mesh.materials])
    first, slots = int(is_own.argmax()), face_slots(mesh)
    mesh.materials[first] = material
    mesh.polygons.foreach_set("material_index", np.where(is_own[slots], first, slots).astype(np.int32))


def _uv_map_behind(source: Expression) -> str | None:
    if isinstance(source, ImageRead):
        return source.uv_map
    if isinstance(source, NodeOutput) and source.node.type in ("BUMP", "NORMAL_MAP"):
        return ""
    return source.name if isinstance(source, UvMap) else None


def _images_in(patterns: list[Expression]) -> list[ImageRead]:
    return [source for pattern in patterns for source in pattern.sources if isinstance(source, ImageRead)]


def _image_nodes_in(patterns: list[Expression]) -> set[Any]:
    seen: set[Expression] = set()
    pending = list(patterns)
    while pending:
        if (each := pending.pop()) not in seen:
            seen.add(each)
            pending += each.inputs
    return {each.node for each in seen if isinstance(each, NodeOutput) and each.node.type == "TEX_IMAGE"}


@contextmanager
def _unplaced(images: list[ImageRead]) -> Iterator[None]:
    """Lays the images straight on a tile. The game places the baked texture as they were placed."""
    links = {link for image in images for link in image.node.inputs["Vector"].links}
    ends = [(link.id_data, link.from_socket, link.to_socket) for link in links]
    for link in links:
        link.id_data.links.remove(link)
    yield
    for tree, output, socket in ends:
        tree.links.new(output, socket)
