"""Reads ASCII FBX into the tree that the same file would have in binary, which is all that Blender's importer reads.

The text does not say which type a number has, so that is worked out from where it stands.
"""

import array
import base64
import re
from typing import Any

import numpy as np

from .fbx_tree import NAME_END, child_of, element, value_of
from .words import Words, read_text

WORD = re.compile(r'(?:\s|;.*\n)*("[^"]*"|[{},]|[^\s{},:;"]+:?)')
ARRAY = re.compile(r"([^}]*)(?=})")
WHOLE_NUMBER = re.compile(r"-?\d+")
WHOLE_PROPERTIES = (b"int", b"Integer", b"enum", b"Enum", b"bool", b"Bool", b"Visibility Inheritance")
LONG_PROPERTIES = (b"KTime", b"ULongLong")
WHOLE_ARRAYS = (b"Edges", b"Indexes", b"Materials", b"Smoothing", b"KeyAttrFlags", b"KeyAttrRefCount")
# A file without these is cut off between two of its sections.
SECTIONS = (b"Objects", b"Connections")


def parse_text(path: str) -> tuple[Any, int]:
    """Returns the root and the file's version."""
    words = Words(read_text(path) + "\n", WORD)
    root = element(b"", children=[_read_element(words, b"") for _ in iter(words.peek, None)])
    if not all(child_of(root, name) for name in SECTIONS):
        raise words.unexpected()
    return root, value_of(child_of(root, b"FBXHeaderExtension"), b"FBXVersion")


def _read_element(words: Words, parent: bytes) -> Any:
    if not (words.peek() or "").endswith(":"):
        raise words.unexpected()
    name = words.take()[:-1].encode()
    if (words.peek() or "").startswith("*"):
        return _read_array(words, name)
    stated: list[str] = []
    while (word := words.peek()) and word not in "{}" and not word.endswith(":"):
        if words.take() != ",":
            stated.append(word)
    children: list[Any] = []
    if words.skip("{"):
        while not words.skip("}"):
            children.append(_read_element(words, name))

    if name == b"Content":
        return element(name, b"R", b"".join(base64.b64decode(part.strip('"')) for part in stated))
    values = [_value(word, _number_type(name, parent, stated)) for word in stated]
    item = element(name, b"".join(kind for kind, _ in values), *(value for _, value in values), children=children)
    if parent == b"Objects":
        kind, _, own = item.props[1].partition(b"::")
        item.props[1] = own + NAME_END + kind
    return item


def _number_type(name: bytes, parent: bytes, stated: list[str]) -> bytes:
    if name == b"P":
        kind = stated[1].strip('"').encode()
        return b"I" if kind in WHOLE_PROPERTIES else b"L" if kind in LONG_PROPERTIES else b"D"
    if parent in SECTIONS or name == b"Node":
        return b"L"
    return b"D" if name == b"DeformPercent" else b"I"


def _value(word: str, number_type: bytes) -> tuple[bytes, Any]:
    if number_type != b"D" and WHOLE_NUMBER.fullmatch(word):
        return number_type, int(word)
    try:
        return b"D", float(word)
    except ValueError:
        return b"S", word.strip('"').replace("&quot;", '"').encode()


def _read_array(words: Words, name: bytes) -> Any:
    words.take()
    words.expect("{")
    words.skip("a:")
    stated = words.take(ARRAY).replace(",", " ").split()
    words.expect("}")
    if name == b"KeyTime":
        return element(name, b"l", array.array("q", map(int, stated)))
    if name in WHOLE_ARRAYS or name.endswith(b"Index"):
        return element(name, b"i", array.array("i", map(int, stated)))
    # These floats are written as the whole numbers that have the same bits.
    if name == b"KeyAttrDataFloat" and all(map(WHOLE_NUMBER.fullmatch, stated)):
        return element(name, b"f", array.array("f", np.array(stated, np.int64).astype(np.uint32).tobytes()))
    return element(name, b"d", array.array("d", map(float, stated)))
