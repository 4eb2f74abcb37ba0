"""Mends faults of Blender's glTF exporter, in this process only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from .node_search import upstream

EXPORTER = "io_scene_gltf2.blender.exp"
# Each tuple lists the names of one module, from the newest Blender to the oldest.
PRIMITIVE_MODULES = ("primitive_extract", "gltf2_blender_gather_primitives_extract")
SEARCH_MODULES = (
    "material.search_node_tree",
    "material.gltf2_blender_search_node_tree",
    "gltf2_blender_search_node_tree",
)
ENCODER_MODULES = ("material.encode_image", "material.extensions.gltf2_blender_image", "gltf2_blender_image")
# The export starts from this module, which loads all the others.
ENTRY_MODULES = ("export", "gltf2_blender_export")


@cache
def patch_exporter() -> None:
    list(_modules(ENTRY_MODULES))
    for module in _modules(PRIMITIVE_MODULES):
        # The exporter numbers its UV attributes in the order of a set, and that order differs in each process.
        vars(module)["set"] = _SortedSet
    # The exporter's searches follow every path through a material's nodes. Each time that the nodes branch and join,
    # the number of paths doubles.
    for module in _modules(SEARCH_MODULES):
        search = _first_match_search(module.NodeTreeSearchResult)
        _replace("from_socket", lambda _, search=search: search)
    _replace("check_if_is_linked_to_active_output", _once_for_each_socket)


def image_encoder() -> Any:
    """Returns the exporter's module that mixes the channels of images and saves the result."""
    return next(_modules(ENCODER_MODULES))


class _SortedSet(set[Any]):
    def __iter__(self) -> Iterator[Any]:
        return iter(sorted(super().__iter__(), key=str))


def _modules(names: tuple[str, ...]) -> Iterator[Any]:
    for name in names:
        with suppress(ModuleNotFoundError):
            yield import_module(f"{EXPORTER}.{name}")


def _replace(name: str, change: Callable[[Any], Any]) -> None:
    """Replaces the function in every module that has it, because some modules import it by name."""
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith(EXPORTER) and name in vars(module):
            vars(module)[name] = change(vars(module)[name])


def _first_match_search(result_type: Any) -> Callable[[Any, Any], list[Any]]:
    """The exporter only uses the first node that its search finds, so this search stops there."""

    def from_socket(start: Any, matches: Any) -> list[Any]:
        # An exporter that looks inside node groups wraps each socket, with the groups that lead to it.
        if not hasattr(start, "group_path"):
            found = start and next(upstream(start, None, matches), None)
            return [result_type(*found[:2])] if found else []
        if start.socket is None:
            return []
        if matches(start.socket.node):
            return [result_type(start.socket.node, [], list(start.group_path))]
        found = next(upstream(start.socket, list(start.group_path), matches), None)
        return [result_type(*found)] if found else []

    return from_socket


def _once_for_each_socket(search: Callable[..., bool]) -> Callable[..., bool]:
    """Wraps a recursive search that ends at its first success. A socket that it meets again has already failed."""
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
