"""Turns the sockets of a material's nodes into expressions, through groups, reroutes and muted nodes."""

from collections.abc import Callable
from operator import attrgetter, itemgetter
from typing import Any

from ..animated import AnimatedChannel, AnimatedProperties
from ..attribute_nodes import holder_read_by, property_name
from .expressions import (
    ONE,
    ZERO,
    ColorLayer,
    Constant,
    Expression,
    Formula,
    ImageRead,
    MeshValue,
    NodeOutput,
    Place,
    Setting,
    UvMap,
    folded,
    formula,
)
from .node_functions import COMBINING, LUMINANCE, SEPARATING, as_formula, function_of
from .stand_ins import StandIn, stand_in_for

# These nodes read nothing but their inputs. So does a procedural texture whose Vector is linked.
SELF_CONTAINED = (
    *(*SEPARATING, *COMBINING, "SEPHSV", "COMBHSV", "MATH", "VECT_MATH", "MIX", "MIX_RGB", "VALTORGB", "MAP_RANGE"),
    *("CLAMP", "GAMMA", "HUE_SAT", "BRIGHTCONTRAST", "CURVE_RGB", "CURVE_VEC", "CURVE_FLOAT", "RGBTOBW", "MAPPING"),
    *("VECTOR_ROTATE", "BLACKBODY", "WAVELENGTH"),
)
# The property behind each output of an Object Info node.
OBJECT_INFO = {"Color": "color", "Alpha": "color", "Location": "location", "Object Index": "pass_index"}
TO_ONE_NUMBER = {"RGBA": Constant(LUMINANCE), "VECTOR": Constant(1 / 3)}


class ShaderGraph:
    def __init__(self, animated: AnimatedProperties, users: list[Any]) -> None:
        """`users` are the objects that show the material."""
        self._animated = animated
        self._users = users
        # The outputs that read the light or the view.
        self.stand_ins: dict[Any, StandIn] = {}
        self._links: dict[Any, dict[Any, Any]] = {}
        self._outputs: dict[Place, Expression] = {}
        self._uv_maps: dict[str, UvMap] = {}
        self._affine: dict[Expression, bool] = {}

    def input(self, place: Place) -> Expression:
        source = self.linked_to(place)
        if source is None:
            return self.setting(place.socket, "default_value") if hasattr(place.socket, "default_value") else ZERO
        if source not in self._outputs:
            inner = self.passed_through(source)
            own = _converted(self.input(inner), inner.socket, source.socket) if inner else self._output(source)
            self._outputs[source] = own
        return _converted(self._outputs[source], source.socket, place.socket)

    def setting(self, struct: Any, name: str, value_in: Callable[[Any], Any] | None = None) -> Expression:
        value_in = value_in or attrgetter(name)
        channel = self._animated.channel_of(struct, name)
        return Setting(struct, value_in, channel) if channel else Constant(value_in(struct))

    def linked_to(self, place: Place) -> Place | None:
        """Returns the output that feeds an input."""
        tree = place.socket.id_data
        if tree not in self._links:
            live = (link for link in tree.links if link.is_valid and not link.is_muted and link.from_socket.enabled)
            self._links[tree] = {link.to_socket: link.from_socket for link in live}
        output = self._links[tree].get(place.socket)
        if output is None:
            return None
        source = Place(output, place.groups)
        # A muted node that passes nothing on, or a group that a missing library has emptied, is as good as no link.
        is_dead_end = (output.node.mute or output.node.type == "GROUP") and not self.passed_through(source)
        return None if is_dead_end else source

    def passed_through(self, source: Place) -> Place | None:
        """Returns the input whose value an output only hands on."""
        output, groups = source
        node = output.node
        if node.mute:
            return next(
                (Place(link.from_socket, groups) for link in node.internal_links if link.to_socket == output), None
            )
        if node.type == "REROUTE":
            return Place(node.inputs[0], groups)
        if node.type == "GROUP_INPUT" and groups:
            return _same_socket(output, groups[-1].inputs, groups[:-1])
        if node.type == "GROUP" and (end := group_output(node.node_tree)):
            return _same_socket(output, end.inputs, (*groups, node))
        return None

    def _output(self, place: Place) -> Expression:
        output, groups = place
        node = output.node
        if stand_in := stand_in_for(output):
            self.stand_ins[output] = stand_in
            return self.input(Place(stand_in.socket, groups)) if stand_in.socket else Constant(stand_in.value)
        if node.type in ("VALUE", "RGB"):
            return self.setting(output, "default_value")
        if node.type == "UVMAP" or (node.type, output.name) == ("TEX_COORD", "UV"):
            return self._uv_map(getattr(node, "uv_map", ""))
        if node.type in ("ATTRIBUTE", "VERTEX_COLOR", "OBJECT_INFO"):
            return self._attribute(place)

        inputs = [self.input(Place(socket, groups)) for socket in node.inputs if socket.enabled]
        channels = self._animated.channels_within(node)
        if not channels and (spelled_out := as_formula(node, inputs)):
            return spelled_out
        vector = node.inputs.get("Vector")
        is_placed = vector is not None and self.linked_to(Place(vector, groups)) is not None
        if node.type == "TEX_IMAGE":
            placement = inputs[0] if is_placed else self._uv_map("")
            if node.image is None:
                return ONE
            if node.projection == "FLAT" and len(placement.sources) == 1 and self._is_affine(placement):
                (uv_map,) = placement.sources
                return ImageRead(place, placement, getattr(uv_map, "name", ""), channels)
            inputs = [placement]
        if node.type in SELF_CONTAINED or (node.type.startswith("TEX_") and is_placed):
            return folded(NodeOutput(place, inputs, channels, function_of(output)))
        return MeshValue(place, inputs, channels)

    def _uv_map(self, name: str) -> UvMap:
        return self._uv_maps.setdefault(name, UvMap(name))

    def _attribute(self, place: Place) -> Expression:
        node, name = place.socket.node, place.socket.name
        if node.type == "VERTEX_COLOR":
            return ColorLayer(place)
        meshes = [item.data for item in self._users if item.type == "MESH"]
        if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY":
            if name == "Vector" and any(node.attribute_name in mesh.uv_layers for mesh in meshes):
                return self._uv_map(node.attribute_name)
            is_color = name in ("Color", "Alpha") and any(
                node.attribute_name in each.color_attributes for each in meshes
            )
            return ColorLayer(place) if is_color else MeshValue(place)
        is_one_value = len(self._users) == 1 or getattr(node, "attribute_type", "") == "VIEW_LAYER"
        value = self._of_object(self._users[0], node, name) if self._users and is_one_value else None
        return value or MeshValue(place, channels=filter(None, (self._channel_of(each, place) for each in self._users)))

    def _channel_of(self, item: Any, place: Place) -> AnimatedChannel | None:
        node = place.socket.node
        if node.type == "OBJECT_INFO":
            return self._animated.channel_of(item, OBJECT_INFO.get(place.socket.name, ""))
        return self._animated.channel_of(holder_read_by(node, item) or item, property_name(node))

    def _of_object(self, item: Any, node: Any, output: str) -> Expression | None:
        if node.type == "OBJECT_INFO":
            alpha = self.setting(item, "color", lambda own: own.color[3])
            return {"Color": self.setting(item, "color"), "Alpha": alpha}.get(output)
        name, holder = property_name(node), holder_read_by(node, item)
        if holder is None or output == "Alpha":
            return None
        value = self.setting(holder, name, itemgetter(name))
        return value if output in ("Color", "Vector") else formula("DOT_PRODUCT", value, TO_ONE_NUMBER["VECTOR"])

    def _is_affine(self, expression: Expression) -> bool:
        """Tells whether the expression only moves, turns and scales a UV map."""
        if expression not in self._affine:
            varying = [each for each in expression.inputs if not each.is_uniform]
            if isinstance(expression, Formula):
                is_scaling = expression.operation in ("MULTIPLY", "DOT_PRODUCT") and len(varying) == 1
                keeps_lines = is_scaling or expression.operation in ("ADD", "SUBTRACT")
            elif isinstance(expression, NodeOutput):
                node = expression.node
                is_mapping = (
                    node.type == "MAPPING" and node.vector_type != "NORMAL" and varying == [expression.inputs[0]]
                )
                keeps_lines = expression.is_computable and (is_mapping or node.type in (*SEPARATING, *COMBINING))
            else:
                keeps_lines = isinstance(expression, UvMap)
            self._affine[expression] = keeps_lines and all(map(self._is_affine, varying))
        return self._affine[expression]


def group_output(tree: Any) -> Any:
    ends = [node for node in tree.nodes if node.type == "GROUP_OUTPUT"] if tree else []
    return max(ends, key=lambda node: node.is_active_output, default=None)


def _same_socket(socket: Any, others: Any, groups: tuple[Any, ...]) -> Place | None:
    """Finds a socket of a node group as it is seen from the other side of the group's boundary."""
    return next((Place(other, groups) for other in others if other.identifier == socket.identifier), None)


def _converted(value: Expression, source: Any, target: Any) -> Expression:
    weights = TO_ONE_NUMBER.get(source.type) if target.type == "VALUE" else None
    return formula("DOT_PRODUCT", value, weights) if weights else value
