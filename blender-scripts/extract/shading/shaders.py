"""Works out the one glTF surface that comes nearest to a material's shader nodes, however they are mixed."""

from dataclasses import dataclass, field, replace
from typing import Any

from .expressions import ONE, ZERO, Constant, Expression, Place, clamped, equals, formula, mixed, product
from .graph import ShaderGraph

SPECULAR = "extensions/KHR_materials_specular/specularFactor"
TRANSMISSION = "extensions/KHR_materials_transmission/transmissionFactor"
IOR = "extensions/KHR_materials_ior/ior"
METALS = ("BSDF_GLOSSY", "BSDF_ANISOTROPIC", "BSDF_METALLIC")
GLASSES = ("BSDF_GLASS", "BSDF_REFRACTION")
# The colour of a shader that is given none, such as hair whose colour comes from its melanin.
PLAIN_COLOR = Constant((0.2, 0.1, 0.05))


@dataclass(frozen=True)
class Shader:
    base: Expression = ZERO
    metallic: Expression = ZERO
    roughness: Expression = ONE
    emission: Expression = ZERO
    alpha: Expression = ONE
    normal: Expression | None = None
    # It is more than an emission or a hole.
    reflects: bool = False
    is_unlit: bool = False
    # The output of the Principled BSDF that its other inputs are taken from.
    principled: Place | None = None
    # More of glTF's values, by their pointers.
    extras: dict[str, Expression] = field(default_factory=dict)


class ShaderReader:
    def __init__(self, graph: ShaderGraph) -> None:
        self._graph = graph
        self._known: dict[Place, Shader] = {}
        # The nodes that glTF can only come near to.
        self.approximated: list[Any] = []
        # Every input of every shader that shows.
        self.inputs: list[Expression] = []

    def read(self, place: Place) -> Shader:
        source = self._graph.linked_to(place)
        if source is None:
            return Shader()
        if source not in self._known:
            inner = self._graph.passed_through(source)
            if source.socket.type != "SHADER":
                color = self._graph.input(place)
                self.inputs.append(color)
                self._known[source] = Shader(emission=color, is_unlit=True)
            else:
                self._known[source] = self.read(inner) if inner else self._shader_of(source)
        return self._known[source]

    def _shader_of(self, place: Place) -> Shader:
        node = place.socket.node
        sockets = [Place(socket, place.groups) for socket in node.inputs if socket.enabled]
        if node.type == "ADD_SHADER":
            return self._sum(node, *map(self.read, sockets))
        if node.type == "MIX_SHADER":
            factor = self._graph.input(sockets[0])
            # A texture is within 0 and 1 as it is, and would have to be baked if it were clamped.
            share = clamped(factor) if factor.is_uniform else factor
            if equals(share, 0) or equals(share, 1):
                return self.read(sockets[1 + equals(share, 1)])
            self.inputs.append(share)
            return _mix(self.read(sockets[1]), self.read(sockets[2]), share)

        values = {each.socket.name: self._graph.input(each) for each in sockets}
        self.inputs += values.values()
        is_bent = any(each.socket.name == "Normal" and self._graph.linked_to(each) for each in sockets)
        return self._single(place, values, values["Normal"] if is_bent else None)

    def _single(self, place: Place, values: dict[str, Expression], normal: Expression | None) -> Shader:
        node = place.socket.node
        color = values.get("Base Color") or values.get("Color") or PLAIN_COLOR
        if node.type == "BSDF_PRINCIPLED":
            emission = product(values.get("Emission Color") or values["Emission"], values["Emission Strength"])
            metallic, roughness, alpha = values["Metallic"], values["Roughness"], values["Alpha"]
            return Shader(color, metallic, roughness, emission, alpha, normal, reflects=True, principled=place)
        if node.type in ("EMISSION", "BACKGROUND"):
            return Shader(emission=product(color, values["Strength"]), is_unlit=node.type == "BACKGROUND")
        if node.type in ("BSDF_TRANSPARENT", "HOLDOUT"):
            if not equals(color, 1):
                self.approximated.append(node)
            return Shader(alpha=ZERO)
        surface = Shader(color, normal=normal, reflects=True)
        if node.type in METALS:
            return replace(surface, metallic=ONE, roughness=values["Roughness"])
        if node.type in GLASSES:
            return replace(surface, roughness=values["Roughness"], extras={TRANSMISSION: ONE, IOR: values["IOR"]})
        if node.type != "BSDF_DIFFUSE":
            self.approximated.append(node)
        return replace(surface, extras={SPECULAR: ZERO})

    def _sum(self, node: Any, a: Shader, b: Shader) -> Shader:
        if (a.reflects and b.reflects) or equals(a.alpha, 0) or equals(b.alpha, 0):
            self.approximated.append(node)
        main = a if a.reflects or not b.reflects else b
        alpha = main.alpha if a.reflects != b.reflects else mixed(a.alpha, b.alpha, Constant(0.5))
        base, emission = formula("ADD", a.base, b.base), formula("ADD", a.emission, b.emission)
        return replace(main, base=base, emission=emission, alpha=alpha)


def _mix(a: Shader, b: Shader, share: Expression) -> Shader:
    alpha = mixed(a.alpha, b.alpha, share)
    if equals(a.alpha, 0) or equals(b.alpha, 0):
        return replace(b if equals(a.alpha, 0) else a, alpha=alpha)
    first, second = (a if a.reflects else b), (b if b.reflects else a)
    extras = {pointer: value for pointer, value in (first.extras | second.extras).items() if pointer != SPECULAR}
    if TRANSMISSION in extras:
        extras[TRANSMISSION] = mixed(first.extras.get(TRANSMISSION, ZERO), second.extras.get(TRANSMISSION, ZERO), share)
    return Shader(
        base=mixed(a.base, b.base, share),
        metallic=mixed(first.metallic, second.metallic, share),
        roughness=mixed(first.roughness, second.roughness, share),
        emission=mixed(a.emission, b.emission, share),
        alpha=alpha,
        normal=a.normal or b.normal,
        reflects=a.reflects or b.reflects,
        is_unlit=a.is_unlit and b.is_unlit,
        principled=a.principled or b.principled,
        extras=first.extras if first is second else extras,
    )
