"""Mends faults of Blender's glTF exporter, in this process only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

EXPORTER = "io_scene_gltf2.blender.exp"
# Each module's names, from the newest Blender to the oldest.
PRIMITIVE_MODULES = ("primitive_extract", "gltf2_blender_gather_primitives_extract")
SEARCH_MODULES = (
    "material.search_node_tree",
    "material.gltf2_blender_search_node_tree",
    "gltf2_blender_search_node_tree",
)
# The module that the whole export starts from, which loads all the others.
ENTRY_MODULES = ("export", "gltf2_blender_export")


@cache
def patch_exporter() -> None:
    list(_modules(ENTRY_MODULES))
    for module in _modules(PRIMITIVE_MODULES):
        # It numbers the attributes that serve as UV maps in the order of a set, which differs in each process.
        vars(module)["set"] = _SortedSet
    # Its searches follow every path through a material's nodes. Each time that the nodes branch and join, the number
    # of paths doubles.
    for module in _modules(SEARCH_MODULES):
        search = _first_match_search(module.NodeTreeSearchResult)
        _replace("from_socket", lambda _, search=search: search)
    _replace("check_if_is_linked_to_active_output", _once_for_each_socket)


class _SortedSet(set[Any]):
    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(super().__iter__(), key=str))


def _modules(names: tuple[str, ...]) -> Iterator[Any]:
    for name in names:
        with suppress(ModuleNotFoundError):
            yield import_module(f"{EXPORTER}.{name}")


def _replace(name: str, change: Callable[[Any], Any]) -> None:
    """In every module that has the function, since some import it by name."""
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith(EXPORTER) and name in vars(module):
            vars(module)[name] = change(vars(module)[name])


def _first_match_search(result_type: Any) -> Callable[[Any, Any], list[Any]]:
    """The exporter only uses the first node that its search finds, so this search stops there."""

    def from_socket(start: Any, matches: Any) -> list[Any]:
        # An exporter that looks inside node groups wraps each socket, with the groups that lead to it.
        if not hasattr(start, "group_path"):
            found = start and next(_upstream(start, None, [], set(), matches), None)
            return [result_type(*found[:2])] if found else []
        if start.socket is None:
            return []
        if matches(start.socket.node):
            return [result_type(start.socket.node, [], list(start.group_path))]
        found = next(_upstream(start.socket, list(start.group_path), [], set(), matches), None)
        return [result_type(*found)] if found else []

    return from_socket


def _upstream(
    socket: Any, groups: list[Any] | None, path: list[Any], seen: set[Any], matches: Any
) -> Iterator[tuple[Any, list[Any], list[Any] | None]]:
    """The matching nodes that feed a socket, depth first, each with the links and the groups that lead to it."""
    place = (socket, *(groups or ()))
    if place in seen:
        return
    seen.add(place)
    for link in socket.links:
        node, onward, within = link.from_node, link.from_node.inputs, groups
        if groups is not None and node.type == "GROUP":
            output = next(inner for inner in node.node_tree.nodes if inner.type == "GROUP_OUTPUT")
            onward, within = _twins(link.from_socket, output.inputs), [*groups, node]
        elif groups and node.type == "GROUP_INPUT":
            onward, within = _twins(link.from_socket, groups[-1].inputs), groups[:-1]
        elif matches(node):
            yield node, [*path, link], groups
        for following in onward:
            yield from _upstream(following, within, [*path, link], seen, matches)


def _twins(socket: Any, others: Any) -> list[Any]:
    """The same socket of a group, as it is seen from the other side."""
    return [other for other in others if other.identifier == socket.identifier]


def _once_for_each_socket(search: Callable[..., bool]) -> Callable[..., bool]:
    """For a search that calls itself, and ends at its first success. A socket that is met again has failed before."""
    seen: set[Any] = set()

    def search_once(socket: Any, *groups: list[Any]) -> bool:
        place = (socket, *(node for path in groups for node in path))
        if place in seen:
            return False
        is_outermost = not seen
        seen.add(place)
        try:
            return search(socket, *groups)
        finally:
            if is_outermost:
                seen.clear()

    return search_once
