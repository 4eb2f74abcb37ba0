"""Rebuilds a material as the plainest nodes that hold its images and colour attributes, for Blender's exporter to read.

The exporter takes the first image that it finds behind an input, and passes over the nodes between. So it is shown
only what it reads rightly. The builder then adds the factors, the placements and the baked textures.
"""

from collections.abc import Iterator
from typing import Any

from .. import versions
from ..protocol.model import Approximation, LookFacts
from .expressions import ColorLayer, Evaluation, Expression, ImageRead, MeshValue, Place
from .look import INPUTS_OF_TEXTURE, Look
from .node_building import NodeBuilder, first_enabled
from .terms import PlainImage, term_of

# The Principled BSDF's input for each of a look's, by its names in every Blender.
SOCKETS = {
    "base": ("Base Color",),
    "alpha": ("Alpha",),
    "metallic": ("Metallic",),
    "roughness": ("Roughness",),
    "emission": ("Emission Color", "Emission"),
    "normal": ("Normal",),
}
OWN_SOCKETS = {"Emission Strength", *(name for names in SOCKETS.values() for name in names)}
# Each of these turns on an effect. The exporter has carried the effect if it has written this extension.
EFFECTS = {
    **dict.fromkeys(("Transmission Weight", "Transmission"), "KHR_materials_transmission"),
    **dict.fromkeys(("Coat Weight", "Clearcoat"), "KHR_materials_clearcoat"),
    **dict.fromkeys(("Sheen Weight", "Sheen"), "KHR_materials_sheen"),
    "Anisotropic": "KHR_materials_anisotropy",
    "Thin Film Thickness": "KHR_materials_iridescence",
    **dict.fromkeys(("Subsurface Weight", "Subsurface", "Diffuse Roughness", "Transmission Roughness")),
}
PER_INSTANCE = {("TEX_COORD", "Object"), ("OBJECT_INFO", "Location"), ("OBJECT_INFO", "Random")}
OUTPUTS = {"Volume": "KHR_materials_volume"}


def describe(look: Look, is_on_instances: bool) -> LookFacts:
    at_rest = Evaluation()
    return {
        "material": look.material.name_full,
        "name": look.material.name,
        "values": {pointer: value.compute(at_rest) for pointer, value in look.values.items()},
        "alphaMode": _alpha_mode(look),
        "isUnlit": look.shader.is_unlit,
        "approximations": [*_approximations(look), *(_read_per_instance(look) if is_on_instances else ())],
        "bake": None,
    }


def simplify(look: Look) -> None:
    if look.output:
        builder = NodeBuilder(look.material.node_tree)
        principled = _principled_for(look, builder)
        builder.link(principled.outputs[0], look.output.inputs["Surface"])
        _link_inputs(look, builder, principled)


def _alpha_mode(look: Look) -> str | None:
    """Returns None where the material has a blend mode of its own, which the exporter reads."""
    alpha = look.terms["alpha"]
    if look.cutoff:
        return "MASK"
    if versions.HAS_BLEND_MODES and look.material.blend_method != "OPAQUE":
        return None
    return "BLEND" if alpha.pattern or alpha.layer or Evaluation()(alpha.factor)[0] < 1 else "OPAQUE"


def other_inputs(look: Look) -> Iterator[tuple[Any, Expression]]:
    if place := look.shader.principled:
        for socket in place.socket.node.inputs:
            if socket.enabled and socket.name not in OWN_SOCKETS:
                yield socket, look.graph.input(Place(socket, place.groups))


def _approximations(look: Look) -> Iterator[Approximation]:
    for output, stand_in in look.graph.stand_ins.items():
        if not stand_in.is_exact:
            yield {"kind": "view", "name": output.node.name, "unlessExtension": None}
    for node in look.approximated:
        yield {"kind": "shader", "name": node.name, "unlessExtension": None}
    is_grouped = bool(look.shader.principled and look.shader.principled.groups)
    for socket, value in other_inputs(look):
        is_texture = term_of(value, is_color=socket.type == "RGBA").image or socket.type == "VECTOR"
        if not value.is_uniform and (is_grouped or not is_texture):
            yield {"kind": "pattern", "name": socket.name, "unlessExtension": None}
        elif socket.name in EFFECTS and (not value.is_uniform or Evaluation()(value).any()):
            yield {"kind": "input", "name": socket.name, "unlessExtension": EFFECTS[socket.name]}
    for socket in look.output.inputs[1:] if look.output else ():
        if look.graph.linked_to(Place(socket)):
            yield {"kind": "input", "name": socket.name, "unlessExtension": OUTPUTS.get(socket.name)}
    for term in look.terms.values():
        for source in term.pattern.sources if term.pattern else ():
            if isinstance(source, ImageRead) and source.node.image.source in ("SEQUENCE", "MOVIE"):
                yield {"kind": "sequence", "name": source.node.image.name, "unlessExtension": None}


def _read_per_instance(look: Look) -> Iterator[Approximation]:
    """The instances are baked as one mesh, which has one origin."""
    outputs = (source.place.socket for source in look.sources if isinstance(source, MeshValue))
    own = (each for each in outputs if (each.node.type, each.name) in PER_INSTANCE)
    for name in sorted({each.node.name for each in own if not getattr(each.node, "object", None)}):
        yield {"kind": "instance", "name": name, "unlessExtension": None}


def _principled_for(look: Look, builder: NodeBuilder) -> Any:
    """Returns the material's own Principled BSDF, unless it has none outside its groups."""
    place = look.shader.principled
    node = place.socket.node if place and not place.groups else builder.node("BsdfPrincipled")
    for socket, value in other_inputs(look):
        if value.is_uniform and socket.type in ("VALUE", "RGBA") and (socket.is_linked or socket.node != node):
            _set(builder, node.inputs[socket.name], Evaluation()(value))
    return node


def _link_inputs(look: Look, builder: NodeBuilder, principled: Any) -> None:
    baked = {name for pointer, each in look.textures.items() if each.is_baked for name in INPUTS_OF_TEXTURE[pointer]}
    images: dict[Any, Any] = {}
    principled.inputs["Emission Strength"].default_value = 1
    builder.link(None, principled.inputs["Emission Strength"])
    for name, term in look.terms.items():
        socket = next(principled.inputs[each] for each in SOCKETS[name] if each in principled.inputs)
        image = _image_output(builder, term.image, images) if term.image and name not in baked else None
        layer = term.layer and _layer_output(builder, term.layer)
        if name == "normal":
            builder.link(image and builder.node("NormalMap", None, image).outputs[0], socket)
        elif image and layer:
            builder.link(_multiplied(builder, image, layer), socket)
        elif image or layer:
            builder.link(image or layer, socket)
        else:
            _set(builder, socket, Evaluation()(term.factor).clip(0, 1))


def _set(builder: NodeBuilder, socket: Any, value: Any) -> None:
    builder.link(None, socket)
    socket.default_value = (*value, 1) if socket.type == "RGBA" else value[0]


def _image_output(builder: NodeBuilder, image: PlainImage, made: dict[Any, Any]) -> Any:
    read, channel = image
    if read.node not in made:
        uv_map = builder.node("UVMap", uv_map=read.uv_map).outputs[0] if read.uv_map else None
        settings = {name: getattr(read.node, name) for name in ("image", "interpolation", "extension")}
        made[read.node] = builder.node("TexImage", uv_map, **settings)
    output = made[read.node].outputs[read.place.socket.name]
    return output if channel is None else builder.node("SeparateColor", output).outputs[channel]


def _layer_output(builder: NodeBuilder, layer: ColorLayer) -> Any:
    name = layer.node.layer_name if layer.node.type == "VERTEX_COLOR" else layer.node.attribute_name
    return builder.node("VertexColor", layer_name=name).outputs[layer.place.socket.name]


def _multiplied(builder: NodeBuilder, image: Any, layer: Any) -> Any:
    if layer.type == "VALUE":
        return builder.node("Math", image, layer, operation="MULTIPLY").outputs[0]
    mix = builder.node("Mix", None, image, layer, data_type="RGBA", blend_type="MULTIPLY")
    first_enabled(mix.inputs).default_value = 1
    return first_enabled(mix.outputs)
