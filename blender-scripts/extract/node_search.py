"""Searches a material's nodes from outputs to inputs, and visits each node once however many paths lead to it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple


class FoundNode(NamedTuple):
    node: Any
    # The links that lead to it, and the group nodes that it is inside.
    links: list[Any]
    groups: list[Any] | None


def upstream(
    start: Any,
    groups: list[Any] | None,
    matches: Callable[[Any], bool],
    inputs_of: Callable[[Any], Iterable[Any]] = lambda node: node.inputs,
) -> Iterator[FoundNode]:
    """Yields the matching nodes that feed a socket, depth first. If `groups` is None, it does not enter groups."""
    seen: set[Any] = set()

    def search(socket: Any, groups: list[Any] | None, path: list[Any]) -> Iterator[FoundNode]:
        place = (socket, *(groups or ()))
        if place in seen:
            return
        seen.add(place)
        for link in socket.links:
            node, within = link.from_node, groups
            if groups is not None and node.type == "GROUP":
                output = next(inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT")
                onward, within = _matching_sockets(link.from_socket, output.inputs), [*groups, node]
            elif groups and node.type == "GROUP_INPUT":
                onward, within = _matching_sockets(link.from_socket, groups[-1].inputs), groups[:-1]
            else:
                onward = inputs_of(node)
                if matches(node):
                    yield FoundNode(node, [*path, link], groups)
            for following in onward:
                yield from search(following, within, [*path, link])

    return search(start, groups, [])


def _matching_sockets(socket: Any, others: Any) -> list[Any]:
    """Finds the same socket of a node group, as it is seen from the other side of the group's boundary."""
    return [other for other in others if other.identifier == socket.identifier]
