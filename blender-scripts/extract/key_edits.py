"""Writes a later save's keys into the open file. `src/blender/blend-file/key-edits.ts` packs them."""

import base64
import hashlib
from typing import Any

import numpy as np

from .protocol.jobs import KeyEdit

# Everything of a key that shapes its curve, in the order in which it is packed: name, width and type.
COLUMNS: tuple[tuple[str, int, Any], ...] = (
    ("handle_left", 2, np.float32),
    ("co", 2, np.float32),
    ("handle_right", 2, np.float32),
    ("back", 1, np.float32),
    ("amplitude", 1, np.float32),
    ("period", 1, np.float32),
    ("interpolation", 1, np.int32),
    ("easing", 1, np.int32),
)
KEY_BYTES = 4 * sum(width for _, width, _ in COLUMNS)


def replace_keys(curves: list[Any], edit: KeyEdit) -> bool:
    """Returns False, perhaps with the curve spoiled, unless the curve is then just as the later save has it.

    Blender may convert an older file's curves as it loads them, so the curve must first be as the earlier save has it.
    """
    curve = curves[edit["curve"]] if edit["curve"] < len(curves) else None
    if curve is None or (curve.data_path, curve.array_index) != (edit["path"], edit["index"]):
        return False
    keys = curve.keyframe_points
    if hashlib.sha256(_packed(keys)).hexdigest() != edit["before"]:
        return False

    packed = base64.b64decode(edit["keys"])
    count = len(packed) // KEY_BYTES
    keys.add(max(0, count - len(keys)))
    while len(keys) > count:
        keys.remove(keys[-1], fast=True)
    offset = 0
    for name, width, kind in COLUMNS:
        column = np.frombuffer(packed, kind, count * width, offset)
        keys.foreach_set(name, column)
        offset += column.nbytes
    curve.id_data.update_tag()
    return _packed(keys) == packed


def _packed(keys: Any) -> bytes:
    columns = [(name, np.empty(len(keys) * width, kind)) for name, width, kind in COLUMNS]
    for name, column in columns:
        keys.foreach_get(name, column)
    return b"".join(column.tobytes() for _, column in columns)
