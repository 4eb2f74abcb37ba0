"""Adds nodes to a material. Only a job whose file is not used again may do this."""

from typing import Any

from .. import versions
from .expressions import Evaluation, Expression, Formula, NodeOutput, Place, UvMap
from .graph import group_output


class NodeBuilder:
    def __init__(self, tree: Any) -> None:
        self.tree = tree
        # Outputs that stand in for others.
        self.replaced: dict[Any, Any] = {}
        self._built: dict[Expression, Any] = {}

    def node(self, kind: str, *inputs: Any, **settings: Any) -> Any:
        """`inputs` are the outputs to link to its first inputs."""
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for output, socket in zip(inputs, [socket for socket in node.inputs if socket.enabled], strict=False):
            if output:
                self.tree.links.new(output, socket)
        return node

    def link(self, output: Any, socket: Any) -> None:
        """With no output, this leaves the input unlinked."""
        for link in socket.links:
            self.tree.links.remove(link)
        if output:
            self.tree.links.new(output, socket)

    def constant(self, value: Any) -> Any:
        node = self.node("CombineXYZ")
        for socket, part in zip(node.inputs, value, strict=True):
            socket.default_value = part
        return node.outputs[0]

    def output_for(self, value: Expression) -> Any:
        """Returns an output that gives the value, as it is at rest."""
        if value not in self._built:
            if value.is_uniform:
                output = self.constant(Evaluation()(value))
            elif isinstance(value, Formula):
                node = self.node("VectorMath", *map(self.output_for, value.inputs), operation=value.operation)
                output = first_enabled(node.outputs)
            elif isinstance(value, UvMap):
                output = self.node("UVMap", uv_map=value.name).outputs[0]
            else:
                assert isinstance(value, NodeOutput)
                socket, groups = value.place
                output = _led_out_of_groups(Place(self.replaced.get(socket, socket), groups))
            self._built[value] = output
        return self._built[value]


def first_enabled(sockets: Any) -> Any:
    return next(socket for socket in sockets if socket.enabled)


def _led_out_of_groups(place: Place) -> Any:
    output = place.socket
    for group in reversed(place.groups):
        tree = group.node_tree
        identifier = versions.add_vector_output(tree)
        tree.links.new(output, next(each for each in group_output(tree).inputs if each.identifier == identifier))
        output = next(each for each in group.outputs if each.identifier == identifier)
    return output
