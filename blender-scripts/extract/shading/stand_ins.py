"""Chooses a fixed value for each node that reads the light or the view, which no texture can hold."""

from typing import Any, NamedTuple


class StandIn(NamedTuple):
    """Either a value, or the input socket whose value is taken."""

    value: Any = None
    socket: Any = None
    # A camera sees just this value, so nothing is lost.
    is_exact: bool = False


FACING_THE_VIEW = (0, 0, 1)
# By node type and output, as on a surface that faces the camera. An empty name stands for every other output.
VALUES: dict[str, dict[str, Any]] = {
    "FRESNEL": {"": 0.04},
    "LAYER_WEIGHT": {"Fresnel": 0.04, "Facing": 0.1},
    "CAMERA": {"View Vector": FACING_THE_VIEW, "": 5},
    "NEW_GEOMETRY": {"Incoming": FACING_THE_VIEW},
    "TEX_COORD": {"Camera": FACING_THE_VIEW, "Window": 0.5, "Reflection": FACING_THE_VIEW},
    "AMBIENT_OCCLUSION": {"AO": 1},
    "HAIR_INFO": {"Is Strand": 1, "": 0.5},
    "PARTICLE_INFO": {"": 0.5},
    "WIREFRAME": {"": 0},
    "SHADERTORGB": {"": 1},
}


def stand_in_for(output: Any) -> StandIn | None:
    node, name = output.node, output.name
    if node.type == "LIGHT_PATH":
        return StandIn(float(name == "Is Camera Ray"), is_exact=name != "Ray Length")
    if (node.type, name) == ("NEW_GEOMETRY", "Backfacing"):
        return StandIn(0)
    if (node.type, name) == ("AMBIENT_OCCLUSION", "Color"):
        return StandIn(socket=node.inputs["Color"])
    if node.type == "VECT_TRANSFORM" and "CAMERA" in (node.convert_from, node.convert_to):
        return StandIn(FACING_THE_VIEW)
    if (node.type, name) == ("SHADERTORGB", "Color") and node.inputs[0].is_linked:
        # In full light, a surface shows its own colour.
        shader = node.inputs[0].links[0].from_node
        if color := next((socket for socket in shader.inputs if socket.type == "RGBA"), None):
            return StandIn(socket=color)
    values = VALUES.get(node.type, {})
    value = values.get(name, values.get(""))
    return None if value is None else StandIn(value)
