"""Reads Blender structs through their own type information, so that no property has to be listed to be seen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from . import harmless
from .geometry import read_array

ARRAY_TYPES: dict[str, Any] = {"BOOLEAN": np.bool_, "INT": np.int32, "FLOAT": np.float32}
PATH_SUBTYPES = ("FILE_PATH", "DIR_PATH")


class Column(NamedTuple):
    """Describes a numeric property, so that `foreach_get` can read it from every item of a list."""

    name: str
    width: int
    kind: Any


@dataclass(frozen=True)
class PropertyLayout:
    """Lists the properties of one type that count in a fingerprint, grouped by how each is read."""

    read_scalars: Callable[[Any], Any]
    arrays: tuple[str, ...]
    matrices: tuple[str, ...]
    flag_sets: tuple[str, ...]
    pointers: tuple[str, ...]
    # Each entry is a list's name, and the names of the settings that the list has apart from its items.
    lists: tuple[tuple[str, tuple[str, ...]], ...]
    # These are the scalars that name a file or a folder.
    paths: tuple[str, ...]
    # This is None unless the type holds only numbers.
    columns: tuple[Column, ...] | None


@cache
def layout_of(struct_type: Any) -> PropertyLayout:
    counted = _counted_properties(struct_type.bl_rna)

    def named(kind: str) -> tuple[str, ...]:
        return tuple(item.identifier for item in counted if _kind(item) == kind)

    is_numeric = all(item.type in ARRAY_TYPES and (item.array_length or not item.is_array) for item in counted)
    return PropertyLayout(
        read_scalars=attrgetter("__class__.__name__", *named("scalar")),
        arrays=named("array"),
        matrices=named("matrix"),
        flag_sets=named("flags"),
        pointers=named("POINTER"),
        lists=tuple((item.identifier, _settings_of_list(item)) for item in counted if item.type == "COLLECTION"),
        paths=tuple(item.identifier for item in counted if item.type == "STRING" and item.subtype in PATH_SUBTYPES),
        columns=tuple(map(_column, counted)) if is_numeric else None,
    )


def plain_values(struct: Any) -> list[Any]:
    """Returns every property of the struct itself, as values that `marshal` can write."""
    layout = layout_of(type(struct))
    values = [layout.read_scalars(struct)]
    values += [getattr(struct, name)[:] for name in layout.arrays]
    values += [[row[:] for row in getattr(struct, name)] for name in layout.matrices]
    values += [sorted(getattr(struct, name)) for name in layout.flag_sets]
    return values


def read_columns(items: Any) -> list[Any] | None:
    """Returns every property of every item as arrays, or None if the items have to be read one by one."""
    first = next(iter(items), None)
    columns = () if first is None else layout_of(type(first)).columns
    return None if columns is None else [read_array(items, *column) for column in columns]


def _counted_properties(rna: Any) -> list[Any]:
    # Properties are compared by address, because a type can define its own property under a name that is harmless in
    # its base.
    left_out: set[int] = set()
    base = rna
    while base:
        known = (base.properties.get(name) for name in harmless.properties_of(base.identifier))
        left_out.update(item.as_pointer() for item in known if item)
        base = base.base
    return [item for item in rna.properties if item.identifier != "rna_type" and item.as_pointer() not in left_out]


def _settings_of_list(item: Any) -> tuple[str, ...]:
    own = _counted_properties(item.srna) if item.srna else []
    return tuple(
        setting.identifier
        for setting in own
        if _kind(setting) == "scalar" and setting.identifier not in harmless.OF_ANY_LIST
    )


def _column(item: Any) -> Column:
    return Column(item.identifier, item.array_length or 1, ARRAY_TYPES[item.type])


def _kind(item: Any) -> str:
    if item.type in ("POINTER", "COLLECTION"):
        return item.type
    if getattr(item, "is_array", False):
        return "matrix" if item.array_dimensions[1] else "array"
    return "flags" if item.is_enum_flag else "scalar"
