"""Finds, reads and resets the single values that curves key."""

import math
import re
from dataclasses import dataclass
from typing import Any

import bpy

from .curves import Channel

CUSTOM_PROPERTY = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]')
BONE_IN_PATH = re.compile(r'bones\["((?:[^"\\]|\\.)*)"\]')
# `visibility.py` keeps `hide_viewport` in this custom property.
VIEWPORT_STAND_IN = "clipwright_hide_viewport"
# It gives this one to an object whose copies are in the model, whatever its keys say.
ALWAYS_SHOWN = "clipwright_always_shown"
VISIBILITY = re.compile(rf'(.*\.)?hide(_\w+)?|\["{VIEWPORT_STAND_IN}"\]')
# These properties change only how a rig looks in the viewport.
COSMETIC = re.compile(rf"{VISIBILITY.pattern}|.*\.(custom_shape\w*|color\..*)|(layers|collections\w*)(\[.*)?")
BONE_REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}
ROTATION_OF_MODE = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


@dataclass(frozen=True)
class Property:
    """Points to one number in a Blender struct."""

    struct: Any
    name: str
    is_custom: bool
    # The index is None for a property that is not an array.
    index: int | None

    @property
    def identity(self) -> tuple[int, str]:
        return self.struct.as_pointer(), self.name

    def read(self) -> float:
        value = self._whole()
        if isinstance(value, str):
            return self._enum_items()[value].value
        return float(value if self.index is None else value[self.index])

    def write(self, number: float) -> None:
        current = self.read()
        # A saved -0 would otherwise stay, and the pose would depend on where the playhead was left.
        if current == number and math.copysign(1, current) == math.copysign(1, number):
            return
        whole = self._whole()
        if self.index is not None:
            whole[self.index] = type(whole[self.index])(number)
        elif self.is_custom:
            self.struct[self.name] = type(whole)(number)
        elif isinstance(whole, str):
            names = {item.value: item.identifier for item in self._enum_items()}
            setattr(self.struct, self.name, names.get(int(number), whole))
        else:
            setattr(self.struct, self.name, type(whole)(number))

    def safe_default(self) -> float | None:
        """Returns the value to use in a clip that does not key this property, or None if no value is clearly right."""
        if self.is_custom and self.name != VIEWPORT_STAND_IN:
            default = self.struct.id_properties_ui(self.name).as_dict().get("default", 0)
            # Older Blenders list no defaults for an array that was given none.
            each = default[self.index or 0 :] if isinstance(default, (list, tuple)) else [default]
            return float(each[0] if each else 0)
        if isinstance(self.struct, bpy.types.PoseBone) and self.name in BONE_REST:
            return BONE_REST[self.name][self.index or 0]
        if isinstance(self.struct, bpy.types.ShapeKey) and self.name == "value":
            return 0
        return None

    def is_for_other_rotation_mode(self) -> bool:
        if self.is_custom or self.name not in ("rotation_euler", *ROTATION_OF_MODE.values()):
            return False
        return self.name != ROTATION_OF_MODE.get(getattr(self.struct, "rotation_mode", ""), "rotation_euler")

    def _whole(self) -> Any:
        return self.struct[self.name] if self.is_custom else getattr(self.struct, self.name)

    def _enum_items(self) -> Any:
        return self.struct.bl_rna.properties[self.name].enum_items


def find_property(owner: Any, channel: Channel) -> Property | None:
    """Returns None if the path leads nowhere, or leads to something that a curve cannot set."""
    path, index = channel
    custom = CUSTOM_PROPERTY.fullmatch(path)
    parent, name = (custom[1], bpy.utils.unescape_identifier(custom[2])) if custom else path.rpartition(".")[::2]
    try:
        struct = owner.path_resolve(parent) if parent else owner
        if not isinstance(struct, bpy.types.bpy_struct):
            # A driver may read one part of a value, as in `location.x`.
            return find_property(owner, (parent, 0))
        value = struct[name] if custom else getattr(struct, name)
        is_array = hasattr(value, "__len__") and not isinstance(value, str)
        found = Property(struct, name, bool(custom), index if is_array else None)
        found.read()
    except (ValueError, KeyError, AttributeError, IndexError, TypeError):
        return None
    return found
