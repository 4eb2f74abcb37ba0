"""An FBX file's tree of elements, which can be edited before Blender's importer reads it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from io_scene_fbx.parse_fbx import FBXElem

SCENE_ROOT = 0
NAME_END = b"\x00\x01"


def element(name: bytes, types: bytes = b"", *props: Any, children: list[Any] | None = None) -> Any:
    """`types` has the binary format's letter for each of the `props`."""
    return FBXElem(name, list(props), bytearray(types), children or [])


def child_of(parent: Any, name: bytes) -> Any:
    return next((child for child in parent.elems if child.id == name), None) if parent else None


def value_of(parent: Any, name: bytes) -> Any:
    child = child_of(parent, name)
    return child.props[0] if child and child.props else None


def properties_of(parent: Any) -> dict[bytes, list[Any]]:
    holder = child_of(parent, b"Properties70")
    return {entry.props[0]: entry.props[4:] for entry in holder.elems} if holder else {}


def name_of(item: Any) -> str:
    return item.props[1].split(NAME_END)[0].decode(errors="replace")


class Link(NamedTuple):
    child: int
    parent: int
    # The parent's property that the child supplies, if any.
    property: bytes | None = None


class FbxTree:
    """The file's objects by their ids, and the links between them."""

    def __init__(self, root: Any, version: int) -> None:
        self.root, self.version = root, version
        self.objects: dict[int, Any] = {item.props[0]: item for item in child_of(root, b"Objects").elems}
        self._last_id = 0
        # The dictionaries are sets that keep the file's order, which is the order of materials and of layers.
        self._links: dict[Link, None] = {}
        self._to: dict[int, dict[Link, None]] = defaultdict(dict)
        self._from: dict[int, dict[Link, None]] = defaultdict(dict)
        for entry in child_of(root, b"Connections").elems:
            if entry.props[0] in (b"OO", b"OP"):
                self.link(Link(*entry.props[1:4]))

    def all(self, kind: bytes) -> list[int]:
        return [key for key, item in self.objects.items() if item.id == kind]

    def name(self, key: int) -> str:
        return name_of(self.objects[key])

    def subtype(self, key: int) -> bytes:
        return self.objects[key].props[2]

    def links_to(self, parent: int, *kinds: bytes) -> list[Link]:
        return [link for link in self._to[parent] if self._is_a(link.child, kinds)]

    def links_from(self, child: int, *kinds: bytes) -> list[Link]:
        return [link for link in self._from[child] if self._is_a(link.parent, kinds)]

    def children(self, parent: int, kind: bytes) -> list[int]:
        return [link.child for link in self.links_to(parent, kind)]

    def child_nodes(self, node: int) -> list[int]:
        """A link to a property, such as a camera's to its target, is no part of the hierarchy."""
        return [link.child for link in self.links_to(node, b"Model") if link.property is None]

    def ancestors(self, node: int) -> Iterator[int]:
        for _ in self.objects:
            parents = [link.parent for link in self.links_from(node, b"Model") if link.property is None]
            if not parents:
                return
            yield (node := parents[-1])
        raise ValueError("its nodes are each other's parents")

    def with_descendants(self, nodes: set[int]) -> set[int]:
        found, waiting = set(nodes), list(nodes)
        while waiting:
            new = set(self.child_nodes(waiting.pop())) - found
            found |= new
            waiting += new
        return found

    def add(self, kind: bytes, name: bytes, subtype: bytes = b"", children: list[Any] | None = None) -> int:
        """`name` ends in the object's class, after `NAME_END`."""
        while self._last_id == SCENE_ROOT or self._last_id in self.objects or self._from[self._last_id]:
            self._last_id += 1
        self.objects[self._last_id] = element(kind, b"LSS", self._last_id, name, subtype, children=children)
        return self._last_id

    def remove(self, key: int) -> None:
        del self.objects[key]
        for link in (*self._to[key], *self._from[key]):
            self.unlink(link)

    def link(self, link: Link) -> None:
        self._links[link] = self._to[link.parent][link] = self._from[link.child][link] = None

    def unlink(self, link: Link) -> None:
        for links in (self._links, self._to[link.parent], self._from[link.child]):
            links.pop(link, None)

    def edited_root(self) -> Any:
        child_of(self.root, b"Objects").elems[:] = self.objects.values()
        child_of(self.root, b"Connections").elems[:] = [
            element(b"C", b"SLL", b"OO", *link[:2]) if link.property is None else element(b"C", b"SLLS", b"OP", *link)
            for link in self._links
        ]
        return self.root

    def _is_a(self, key: int, kinds: tuple[bytes, ...]) -> bool:
        return key in self.objects and (not kinds or self.objects[key].id in kinds)
