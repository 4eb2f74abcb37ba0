"""Describes a material as glTF's values and textures, and says which of its keyed and driven channels they carry."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .. import versions
from ..animated import AnimatedChannel, AnimatedProperties
from ..uv_warps import UvWarp, warp_since_rest
from .expressions import ONE, ZERO, Evaluation, Expression, ImageRead, NodeOutput, Place, Vector, equals
from .graph import ShaderGraph
from .placements import are_placed_alike, is_sheared, placement_matrix, texture_transform
from .shaders import IOR, SPECULAR, TRANSMISSION, Shader, ShaderReader
from .terms import PlainImage, Term, term_of, without_cutoff

BASE_TEXTURE = "pbrMetallicRoughness/baseColorTexture"
METAL_TEXTURE = "pbrMetallicRoughness/metallicRoughnessTexture"
EMISSIVE_TEXTURE = "emissiveTexture"
NORMAL_TEXTURE = "normalTexture"
BASE_COLOR = "pbrMetallicRoughness/baseColorFactor"
# The inputs that share each of glTF's textures.
INPUTS_OF_TEXTURE = {
    BASE_TEXTURE: ("base", "alpha"),
    METAL_TEXTURE: ("roughness", "metallic"),
    EMISSIVE_TEXTURE: ("emission",),
    NORMAL_TEXTURE: ("normal",),
}
# The Principled BSDF's other inputs that glTF can animate, by their names in every Blender.
ANIMATED_EXTRAS = {
    TRANSMISSION: ("Transmission Weight", "Transmission"),
    IOR: ("IOR",),
    "extensions/KHR_materials_clearcoat/clearcoatFactor": ("Coat Weight", "Clearcoat"),
    "extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor": ("Coat Roughness", "Clearcoat Roughness"),
}
UP_TO_1 = ("alpha", "metallic", "roughness")
# A curve may overshoot its keys a little.
MOST_UNNOTICED = 1.02


class LookValue(NamedTuple):
    """One of a glTF material's values."""

    channels: frozenset[AnimatedChannel]
    compute: Callable[[Evaluation], list[float]]


@dataclass(frozen=True)
class LookTexture:
    is_baked: bool
    # The image whose placement the texture has. Without one, the texture is baked on the mesh.
    placed_as: ImageRead | None


class Look:
    def __init__(self, material: Any, animated: AnimatedProperties, users: list[Any], warps: list[UvWarp]) -> None:
        self.material = material
        self.graph = ShaderGraph(animated, users)
        self.output = versions.material_output(material)
        reader = ShaderReader(self.graph)
        self.shader = self._as_lit(reader.read(Place(self.output.inputs["Surface"]))) if self.output else self._flat()
        self.approximated = reader.approximated

        shader = self.shader
        alpha, self.cutoff = without_cutoff(shader.alpha if versions.shows_alpha(material) else ONE)
        self.terms = {
            "base": term_of(shader.base, is_color=True, takes_layer=True),
            "alpha": term_of(alpha, is_color=False, takes_layer=True),
            "metallic": term_of(shader.metallic, is_color=False),
            "roughness": term_of(shader.roughness, is_color=False),
            "emission": term_of(shader.emission, is_color=True, may_exceed_1=True),
            "normal": _normal_term(shader.normal),
        }
        self.textures = {
            pointer: _texture_of([self.terms[name] for name in names], is_normal=pointer == NORMAL_TEXTURE)
            for pointer, names in INPUTS_OF_TEXTURE.items()
            if any(self.terms[name].pattern for name in names)
        }
        # What makes the textures differ across the surface.
        self.sources = frozenset().union(*(term.pattern.sources for term in self.terms.values() if term.pattern))
        self._warps = warps
        self.values = self.values_with({})

        others = [self.graph.input(Place(socket)) for socket in self.output.inputs[1:]] if self.output else []
        shown = frozenset().union(*(each.channels for each in (*reader.inputs, *others)))
        self.carried = frozenset().union(*(value.channels for value in self.values.values()))
        self.lost = (shown - self.carried) | self._channels_in_textures()

    def values_with(self, gains: dict[str, Vector]) -> dict[str, LookValue]:
        """By their pointers within a glTF material. `gains` multiplies the factors of some inputs."""

        def of(names: tuple[str, ...], compute: Callable[..., Any]) -> LookValue:
            factors = {name: self.terms[name].factor for name in names}
            channels = frozenset().union(*(factor.channels for factor in factors.values()))
            return LookValue(
                channels,
                lambda at: np.ravel(compute(*(at(factors[name]) * gains.get(name, 1) for name in names))).tolist(),
            )

        values = {
            BASE_COLOR: of(("base", "alpha"), lambda base, alpha: np.append(base, alpha[0]).clip(0, 1)),
            "pbrMetallicRoughness/metallicFactor": of(("metallic",), lambda value: value[0].clip(0, 1)),
            "pbrMetallicRoughness/roughnessFactor": of(("roughness",), lambda value: value[0].clip(0, 1)),
            # A loader that knows no strength still shows the right colour, and no glow where there is none.
            "emissiveFactor": of(("emission",), lambda glow: glow.clip(0) / glow.max(initial=1)),
            "extensions/KHR_materials_emissive_strength/emissiveStrength": of(
                ("emission",), lambda glow: glow.max(initial=1)
            ),
        }
        if NORMAL_TEXTURE in self.textures:
            values[f"{NORMAL_TEXTURE}/scale"] = of(("normal",), lambda strength: strength[0])
        singles = self._extras() | ({"alphaCutoff": self.cutoff} if self.cutoff else {})
        for pointer, single in singles.items():
            values[pointer] = LookValue(single.channels, lambda at, single=single: [float(at(single)[0])])
        for pointer, texture in self.textures.items():
            if image := texture.placed_as:
                channels = image.placement.channels.union(*(warp.channels for warp in self._warps_of(image)))
                for part in ("offset", "rotation", "scale"):
                    compute = partial(self._transform_of, image, part)
                    values[f"{pointer}/extensions/KHR_texture_transform/{part}"] = LookValue(channels, compute)
        return values

    def is_clipped(self, at: Evaluation) -> bool:
        """Tells whether an animated factor is above glTF's limit of 1. Blender clamps a plain alpha too."""
        terms = (term for name, term in self.terms.items() if name == "base" or (name in UP_TO_1 and term.pattern))
        return any(term.factor.channels and at(term.factor).max() > MOST_UNNOTICED for term in terms)

    def _transform_of(self, image: ImageRead, part: str, at: Evaluation) -> list[float]:
        matrix = placement_matrix(image.placement, at.read) @ warp_since_rest(self._warps_of(image), at.read)
        return texture_transform(matrix)[part]

    def _warps_of(self, image: ImageRead | None) -> list[UvWarp]:
        return [warp for warp in self._warps if image and warp.moves(image.uv_map)]

    def _extras(self) -> dict[str, Expression]:
        """The exporter reads the Principled BSDF's other inputs by itself, so only those that change are here."""
        extras = {}
        if principled := self.shader.principled:
            inputs = principled.socket.node.inputs
            for pointer, names in ANIMATED_EXTRAS.items():
                value = self.graph.input(
                    Place(next(inputs[name] for name in names if name in inputs), principled.groups)
                )
                if value.channels:
                    extras[pointer] = value
        return {pointer: value for pointer, value in (extras | self.shader.extras).items() if value.is_uniform}

    def _channels_in_textures(self) -> frozenset[AnimatedChannel]:
        """A texture holds one moment. Only its placement can change."""
        lost: set[AnimatedChannel] = set()
        for pointer, texture in self.textures.items():
            moving = texture.placed_as.placement.channels if texture.placed_as else frozenset()
            for name in INPUTS_OF_TEXTURE[pointer]:
                if pattern := self.terms[name].pattern:
                    lost |= pattern.channels - moving
        return frozenset(lost)

    def _as_lit(self, shader: Shader) -> Shader:
        """Decides how a surface that only gives out a colour is to be drawn."""
        if shader.reflects:
            return shader
        read = {output.node.type for output in self.graph.stand_ins}
        colored = replace(shader, base=shader.emission, emission=ZERO)
        if "SHADERTORGB" in read:
            # A toon shader works out the light by itself, so the game's light is the nearest to it.
            return replace(colored, is_unlit=False, extras={SPECULAR: ZERO})
        # Blender's glTF importer marks an unlit material by showing an emission to the camera alone.
        if shader.is_unlit or "LIGHT_PATH" in read:
            return replace(colored, is_unlit=True)
        return replace(shader, extras={} if equals(shader.alpha, 0) else {SPECULAR: ZERO})

    def _flat(self) -> Shader:
        setting = partial(self.graph.setting, self.material)
        alpha = setting("diffuse_color", lambda material: material.diffuse_color[3])
        return Shader(setting("diffuse_color"), setting("metallic"), setting("roughness"), alpha=alpha, reflects=True)


def _normal_term(normal: Expression | None) -> Term:
    if not isinstance(normal, NodeOutput):
        return Term(ONE, pattern=normal if normal and normal.sources else None)
    if normal.node.type == "NEW_GEOMETRY":
        return Term(ONE)
    if normal.node.type == "NORMAL_MAP" and normal.node.space == "TANGENT":
        strength, color = normal.inputs[:2]
        if color.is_uniform:
            return Term(ONE)
        if strength.is_uniform and isinstance(color, ImageRead) and not is_sheared(color.placement):
            return Term(strength, pattern=color, image=PlainImage(color, None))
    return Term(ONE, pattern=normal)


def _texture_of(terms: list[Term], is_normal: bool) -> LookTexture:
    patterned = [term for term in terms if term.pattern]
    sources = {source for term in patterned if term.pattern for source in term.pattern.sources}
    images = sorted((each for each in sources if isinstance(each, ImageRead)), key=lambda each: each.node.name)
    are_alike = len(images) == len(sources) > 0 and all(are_placed_alike(images[0], other) for other in images)
    if are_alike and all(term.image for term in patterned):
        return LookTexture(False, images[0])
    fits_a_tile = are_alike and not is_normal and not is_sheared(images[0].placement)
    is_one_picture = all(image.node.image.source != "TILED" for image in images)
    return LookTexture(True, images[0] if fits_a_tile and is_one_picture else None)
