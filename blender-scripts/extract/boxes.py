"""Finds the empties that stand for hitboxes and hurtboxes, and reads the game's data from their custom properties."""

import math
import re
from typing import Any

from .properties import VIEWPORT_STAND_IN
from .protocol.inspection import BoxFacts

# `src/pipeline/sources/common/box-names.ts` has the same pattern.
BOX_NAME = re.compile(r"(?:HIT|HURT)_(.+)", re.DOTALL)
SIZE_PATH = "empty_display_size"


def is_box(item: Any) -> bool:
    return item.type == "EMPTY" and not item.instance_collection and BOX_NAME.fullmatch(item.name) is not None


def without_box_prefix(name: str) -> str:
    box = BOX_NAME.fullmatch(name)
    return box[1] if box else name


def is_hidden_by_default(item: Any) -> bool:
    """In a clip that does not key its visibility, a hitbox is off and a hurtbox is on."""
    return item.name.startswith("HIT_")


def box_facts(item: Any) -> BoxFacts:
    # Add-ons keep their settings among the custom properties.
    own = (name for name in item.keys() if not name.startswith("_") and name not in item.bl_rna.properties)  # noqa: SIM118
    data = {
        name: _as_json(item[name]) for name in own if name not in (VIEWPORT_STAND_IN, "cycles", "cycles_visibility")
    }
    return {"size": item.empty_display_size, "data": {name: value for name, value in data.items() if value is not None}}


def _as_json(value: Any) -> Any:
    """A data-block, such as a sound, stands for its name. What JSON cannot hold gives None."""
    if hasattr(value, "name_full"):
        return value.name
    if hasattr(value, "items"):
        return {name: _as_json(each) for name, each in value.items()}
    if hasattr(value, "to_list") or isinstance(value, list):
        return [_as_json(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, (int, str)) else None
