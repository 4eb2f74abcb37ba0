"""Digests data-blocks and all that they point to.

Equal digests must mean equal results, so every property counts unless `harmless.py` lists it. Where part of a result
hides from Python, as a modifier's bind data does, the fingerprint is marked unsure and the whole file's hash is used.
"""

import hashlib
import marshal
from collections.abc import Callable, Collection, Iterable
from typing import Any

import bpy

from . import harmless, versions
from .curves import read_parts
from .geometry import WeightReader
from .hidden_state import has_hidden_state
from .linked_files import files_of
from .protocol.inspection import Fingerprint, LinkedFile
from .rna import layout_of, plain_values, read_columns

GEOMETRY_OF_OBJECT = frozenset(
    {"data", "modifiers", "material_slots", "vertex_groups", "particle_systems", "instance_collection"}
)
# Reading a list in bulk has a fixed cost, so a short list is faster to read item by item.
LEAST_BULK_ITEMS = 4


class FingerprintBuilder:
    def __init__(
        self,
        read_weights: WeightReader,
        owners: Collection[Any],
        by_name_only: Iterable[Any] = (),
        is_apart: Callable[[Any], bool] = lambda _: False,
    ) -> None:
        """The NLA tracks of `owners` do not count, because a take plays in their place.

        A struct that `is_apart` is not read, since another fingerprint covers it. It is listed in `apart`.
        """
        self.apart: dict[Any, None] = {}
        self._is_apart = is_apart
        self._read_weights = read_weights
        self._stopped_animation = {owner.animation_data for owner in owners}
        self._hash = hashlib.sha256()
        self._values: list[Any] = []
        self._seen: dict[Any, int] = {block: index for index, block in enumerate(by_name_only)}
        self._pending: list[Any] = []
        # Materials are read last, so that every file which is found before them is known to shape geometry.
        self._materials: list[Any] = []
        self._files: dict[str, LinkedFile] = {}
        self._unsure = False

    def add(self, struct: Any) -> None:
        """Adds the struct, with everything that it holds or points to."""
        self._refer(struct)
        self._visit_pending()

    def add_motion_only(self, block: Any) -> None:
        """Adds what places an object or sets a shape key's value, leaving out the geometry."""
        if block not in self._seen:
            self._seen[block] = len(self._seen)
            self._visit(block, skip=GEOMETRY_OF_OBJECT)
            self._visit_pending()

    def add_values(self, values: Any) -> None:
        self._values.append(values)

    def add_array(self, array: Any) -> None:
        self._values.append(array.shape)
        self._hash.update(array)

    def add_custom_properties(self, block: Any) -> None:
        self._add_custom(block)
        self._visit_pending()

    def add_number(self, block: Any, name: str) -> None:
        """Adds one custom property that can be keyed."""
        self._values.append([each for each in _numeric_properties(block) if each[0] == name])

    def reached(self, kind: Any) -> list[Any]:
        """Returns the structs of this type that have been reached so far."""
        return [struct for struct in self._seen if isinstance(struct, kind)]

    def finish(self) -> Fingerprint:
        shaping = set(self._files)
        while self._materials:
            self._visit(self._materials.pop())
            self._visit_pending()
        # Version 2 of marshal writes no back-references, which would depend on the identity of Python objects.
        self._hash.update(marshal.dumps(self._values, 2))
        return {
            "digest": self._hash.hexdigest(),
            "unsure": self._unsure,
            "shapingFiles": [file for name, file in self._files.items() if name in shaping],
            "textures": [file for name, file in self._files.items() if name not in shaping],
        }

    def _refer(self, struct: Any) -> None:
        if struct is None:
            self._values.append(None)
            return
        if self._is_apart(struct):
            self.apart[struct] = None
            self._values.append(getattr(struct, "name_full", ""))
            return
        # Structs compare by address and type, so one that is reached twice is read once.
        index = self._seen.get(struct)
        if index is None:
            index = self._seen[struct] = len(self._seen)
            (self._materials if isinstance(struct, bpy.types.Material) else self._pending).append(struct)
        self._values.append(index)

    def _visit_pending(self) -> None:
        while self._pending:
            self._visit(self._pending.pop())

    def _visit(self, struct: Any, skip: frozenset[str] = frozenset()) -> None:
        if isinstance(struct, bpy.types.Action):
            self._add_action(struct)
            return
        self._unsure |= has_hidden_state(struct)
        self._add_unlisted(struct, with_geometry=not skip)
        if struct in self._stopped_animation:
            skip = frozenset({"nla_tracks"})
        elif isinstance(struct, bpy.types.Object) and struct.type == "EMPTY":
            # An empty's data is a reference image, which only the viewport shows.
            skip |= {"data"}

        layout = layout_of(type(struct))
        self._values.append(plain_values(struct))
        if layout.paths:
            self._files.update((file["name"], file) for file in files_of(struct))
        for name in layout.pointers:
            if name not in skip:
                self._refer(getattr(struct, name))
        for name, settings in layout.lists:
            if name not in skip:
                items = getattr(struct, name)
                self._values += [getattr(items, setting) for setting in settings]
                self._add_list(_without_selection(items) if name == "attributes" else items)

    def _add_list(self, items: Any) -> None:
        count = len(items)
        self._values.append(count)
        if count < LEAST_BULK_ITEMS or not self._add_in_bulk(items):
            for item in items:
                self._refer(item)

    def _add_in_bulk(self, items: Any) -> bool:
        columns = read_columns(items)
        for column in columns or ():
            self._hash.update(column)
        return columns is not None

    def _add_action(self, action: Any) -> None:
        self._values.append([(part.slot_id, part.keys.digest) for part in read_parts(action)])
        self._values.append((action.use_cyclic, action.use_frame_range and action.frame_range[:]))

    def _add_unlisted(self, struct: Any, with_geometry: bool) -> None:
        """Adds what a struct's type information does not list, or lists in a form that is slow to read."""
        if isinstance(struct, (bpy.types.Object, bpy.types.Armature, bpy.types.PoseBone, bpy.types.Bone)):
            self._values.append(_numeric_properties(struct))
        elif isinstance(struct, bpy.types.DriverTarget):
            self._values.append(_value_read_by(struct))
        elif isinstance(struct, bpy.types.ID) and not isinstance(struct, bpy.types.Scene):
            # The exporter can be told to write the custom properties of meshes and materials as glTF extras.
            self._add_custom(struct)
        elif isinstance(struct, bpy.types.NodesModifier) and versions.inputs_are_custom_properties(struct):
            self._add_custom(struct)

        if isinstance(struct, bpy.types.Mesh):
            for array in self._read_weights(struct):
                self.add_array(array)
            if struct.has_custom_normals:
                self.add_array(versions.corner_normals(struct))
        elif isinstance(struct, bpy.types.Key) and with_geometry:
            for block in struct.key_blocks:
                self._add_in_bulk(block.data)

    def _add_custom(self, value: Any) -> None:
        """Adds custom properties of every type, and follows those that point to a data-block."""
        for name, item in value.items() if hasattr(value, "items") else enumerate(value):
            self._values.append(name)
            if isinstance(item, bpy.types.ID):
                self._refer(item)
            elif hasattr(item, "items") or isinstance(item, list):
                self._values.append(len(item))
                self._add_custom(item)
            else:
                self._values.append(item.to_list() if hasattr(item, "to_list") else item)


def _without_selection(attributes: Any) -> list[Any]:
    """Edit Mode reorders a mesh's attributes. Only custom ones, which start with "_", are exported in this order."""
    counted = [item for item in attributes if not harmless.ATTRIBUTE.fullmatch(item.name)]
    return sorted(counted, key=lambda item: "_" if item.name.startswith("_") else item.name)


def _numeric_properties(struct: Any) -> list[Any]:
    """Returns the custom properties that can be keyed, with the limits that clamp their keys and drivers.

    The other custom properties are left out, because add-ons keep the state of their panels in them. Only a driver
    could read one, and `_value_read_by` covers that.
    """
    values = ((name, value.to_list() if hasattr(value, "to_list") else value) for name, value in struct.items())
    return sorted((name, value, _limits(struct, name)) for name, value in values if _is_numeric(value))


def _limits(struct: Any, name: str) -> tuple[Any, Any] | None:
    try:
        settings = struct.id_properties_ui(name).as_dict()
    except TypeError:  # The property is an empty list of groups, which looks like a list of numbers.
        return None
    return settings.get("min"), settings.get("max")


def _is_numeric(value: Any) -> bool:
    return isinstance(value, (int, float)) or (isinstance(value, list) and all(map(_is_numeric, value)))


def _value_read_by(target: Any) -> Any:
    """Returns the value that a driver reads. A driver can read any property, even one that is listed as harmless."""
    block = target.id or (bpy.context.scene if hasattr(target, "context_property") else None)
    try:
        value = block.path_resolve(target.data_path) if block and target.data_path else None
    except ValueError:
        return None
    return value if isinstance(value, (int, float, str)) else None
