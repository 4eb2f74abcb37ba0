"""Digests data-blocks and all that they point to.

The rule is that equal digests mean equal results. Where part of a result hides from Python, as a
modifier's bind data does, the fingerprint is marked unsure and the builder uses the whole file's hash.
"""

import hashlib
import marshal
from collections.abc import Iterable
from typing import Any

import bpy

from .curves import read_parts
from .geometry import WeightReader, mesh_arrays, shape_key_arrays
from .messages import Json
from .rna import layout_of, plain_values

# Modifiers whose whole state is in their settings.
TRANSPARENT_MODIFIERS = frozenset(
    """ARMATURE ARRAY BEVEL BOOLEAN CAST CURVE DATA_TRANSFER DECIMATE DISPLACE EDGE_SPLIT LATTICE MASK MIRROR
    NORMAL_EDIT REMESH SCREW SHRINKWRAP SIMPLE_DEFORM SMOOTH SOLIDIFY SUBSURF TRIANGULATE UV_PROJECT UV_WARP
    VERTEX_WEIGHT_EDIT VERTEX_WEIGHT_MIX VERTEX_WEIGHT_PROXIMITY WELD WEIGHTED_NORMAL WIREFRAME""".split()  # noqa: SIM905
)
GEOMETRY_OF_OBJECT = frozenset({"data", "modifiers", "material_slots", "vertex_groups"})


class Fingerprint:
    def __init__(self, read_weights: WeightReader, by_name_only: Iterable[Any] = ()) -> None:
        self._read_weights = read_weights
        self._hash = hashlib.sha256()
        self._values: list[Any] = []
        self._seen: dict[Any, int] = {block: index for index, block in enumerate(by_name_only)}
        self._pending: list[Any] = []
        self._unsure = False
        self.images: list[str] = []
        # Those that modifiers read, which count even where no texture is exported.
        self.shaping_images: list[str] = []

    def add(self, struct: Any) -> None:
        """Adds the struct, with everything that it holds or points to."""
        self._refer(struct)
        self._drain()

    def add_motion_only(self, block: Any) -> None:
        """Adds what places an object or sets a shape key's value, leaving out the geometry."""
        if block not in self._seen:
            self._seen[block] = len(self._seen)
            self._visit(block, skip=GEOMETRY_OF_OBJECT)
            self._drain()

    def add_values(self, values: Any) -> None:
        self._values.append(values)

    def to_json(self) -> Json:
        # Version 2 writes no back-references, which would depend on object identity.
        self._hash.update(marshal.dumps(self._values, 2))
        self._values.clear()
        return {"digest": self._hash.hexdigest(), "unsure": self._unsure, "shapingImages": self.shaping_images}

    def _refer(self, struct: Any) -> None:
        if struct is None:
            self._values.append(None)
            return
        # Structs compare by address and type, so one that is reached twice is read once.
        index = self._seen.get(struct)
        if index is None:
            index = self._seen[struct] = len(self._seen)
            self._pending.append(struct)
        self._values.append(index)

    def _drain(self) -> None:
        while self._pending:
            self._visit(self._pending.pop())

    def _visit(self, struct: Any, skip: frozenset[str] = frozenset()) -> None:
        values = self._values
        if type(struct).__name__ in ("CacheFile", "MeshCacheModifier"):
            self.images.append(struct.filepath)
            self.shaping_images.append(struct.filepath)
        if isinstance(struct, bpy.types.ID):
            values.append(_custom_properties(struct))
            if self._visit_special_block(struct, skip):
                return
        elif isinstance(struct, (bpy.types.PoseBone, bpy.types.Bone)):
            values.append(_custom_properties(struct))
        elif isinstance(struct, bpy.types.Modifier):
            self._unsure |= struct.type not in TRANSPARENT_MODIFIERS
        elif isinstance(struct, bpy.types.Constraint):
            self._unsure |= struct.type in ("TRANSFORM_CACHE", "FOLLOW_TRACK", "CAMERA_SOLVER", "OBJECT_SOLVER")
        elif isinstance(struct, bpy.types.DriverTarget):
            values.append(_value_read_by(struct))

        layout = layout_of(type(struct))
        values.append(plain_values(struct))
        for name in layout.pointers:
            if name not in skip:
                self._refer(getattr(struct, name))
        for name in layout.collections:
            if name not in skip:
                items = getattr(struct, name)
                values.append(len(items))
                for item in items:
                    self._refer(item)

    def _visit_special_block(self, block: Any, skip: frozenset[str]) -> bool:
        """Adds what the general walk would miss or crawl through. True if nothing is left to add."""
        values = self._values
        if isinstance(block, bpy.types.Action):
            values.append([(part.slot_id, part.keys.digest) for part in read_parts(block)])
            return True
        if isinstance(block, bpy.types.Scene):
            # Only drivers reach a scene, and each adds the value that it reads.
            self._refer(block.animation_data)
            return True
        if isinstance(block, bpy.types.Mesh):
            values += (plain_values(block), mesh_arrays(block), self._read_weights(block), _extras(block))
            for linked in (block.shape_keys, block.animation_data, *block.materials):
                self._refer(linked)
            return True
        if isinstance(block, bpy.types.Key) and not skip:
            values.append(shape_key_arrays(block))
            # A curve's shape keys also hold handles, tilt and radius.
            self._unsure |= isinstance(block.user, bpy.types.Curve)
        elif isinstance(block, bpy.types.Material):
            values.append(_extras(block))
        elif isinstance(block, bpy.types.Armature):
            values.append([([row[:] for row in bone.matrix_local], bone.length) for bone in block.bones])
        elif isinstance(block, bpy.types.Object):
            self._unsure |= block.rigid_body is not None or block.show_only_shape_key
        elif isinstance(block, bpy.types.ImageTexture) and block.image:
            self.shaping_images.append(block.image.name_full)
        elif isinstance(block, bpy.types.VectorFont):
            self.images.append(block.name_full)
            self.shaping_images.append(block.name_full)
        elif isinstance(block, bpy.types.Image):
            self.images.append(block.name_full)
            self._unsure |= block.source not in ("FILE", "GENERATED")
            if block.packed_file:
                self._hash.update(block.packed_file.data)
        return False


def _custom_properties(struct: Any) -> list[Any]:
    """Numbers only: those are what drivers and constraints can read. Their limits clamp keys and drivers."""
    values = ((name, value.to_list() if hasattr(value, "to_list") else value) for name, value in struct.items())
    return sorted((name, value, _limits(struct, name)) for name, value in values if _is_numeric(value))


def _limits(struct: Any, name: str) -> tuple[Any, Any] | None:
    try:
        settings = struct.id_properties_ui(name).as_dict()
    except TypeError:  # An empty list of groups, which passes for numbers.
        return None
    return settings.get("min"), settings.get("max")


def _extras(block: Any) -> list[Any]:
    """Custom properties of every type, which the exporter can be told to write."""
    return [(name, _plain(value)) for name, value in block.items()]


def _plain(value: Any) -> Any:
    if isinstance(value, bpy.types.ID):
        return value.name_full
    if hasattr(value, "items"):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.to_list() if hasattr(value, "to_list") else value


def _is_numeric(value: Any) -> bool:
    return isinstance(value, (int, float)) or (isinstance(value, list) and all(map(_is_numeric, value)))


def _value_read_by(target: Any) -> Any:
    """A driver can read any property, even one that is otherwise ignored."""
    block = target.id or (bpy.context.scene if hasattr(target, "context_property") else None)
    try:
        value = block.path_resolve(target.data_path) if block and target.data_path else None
    except ValueError:
        return None
    return value if isinstance(value, (int, float, str)) else None
