"""Lists the keyed and driven channels of a character that no part of the export reads.

Everything counts as lost unless it is known to be read, so a setting that a later Blender adds is reported too.
"""

import re
from collections.abc import Iterator
from typing import Any

import bpy

from .animated import AnimatedChannel
from .character import PreparedCharacter
from .dependencies import SHADING_MODIFIERS
from .live_values import LiveValues
from .owners import owner_name
from .properties import COSMETIC
from .protocol.inspection import LostChannel

# These reach the bundle through the poses, or are measured with the skin.
SAMPLED = re.compile(
    r"location|rotation_\w+|scale|delta_\w+|(constraints|particle_systems)\[.*|parent_\w+|instance_\w+"
)
# These change only how an object looks or is handled in the viewport.
VIEWPORT = re.compile(r"(show|lock|display|empty_display|empty_image)(_\w+|\..*)?")


def lost_channels(character: PreparedCharacter, values: LiveValues) -> Iterator[LostChannel]:
    animated = character.animated
    carried = {channel for look in values.looks.values() for channel in look.carried}
    losing = {channel: material for material, look in values.looks.items() for channel in look.lost}

    def described(channel: AnimatedChannel, **facts: Any) -> LostChannel:
        common: Any = {"owner": owner_name(channel.owner), "path": channel.path, "holder": None, "name": None}
        return common | {"actions": animated.keyed_in.get(channel)} | facts

    for channel, found in animated.properties.items():
        if channel in losing:
            yield described(channel, kind="material", holder=losing[channel].name, name=_label_of(found.struct))
        elif channel in carried or channel.owner in character.boxes or animated.is_read_by_driver(channel):
            continue
        elif channel in values.custom:
            holder, name = values.custom[channel]
            yield described(channel, kind="custom", holder=holder, name=name)
        elif _is_unread_setting(character, channel, found.struct):
            yield described(channel, kind="setting")
    for warp in character.uv_warps.lost:
        (channel,) = warp.channels
        yield described(channel, kind="uv-warp", name=warp.modifier.name)


def _label_of(struct: Any) -> str | None:
    if not isinstance(struct, bpy.types.NodeSocket):
        return None
    return f"{struct.node.label or struct.node.name} > {struct.name}"


def _is_unread_setting(character: PreparedCharacter, channel: AnimatedChannel, struct: Any) -> bool:
    owner, path = channel
    if isinstance(owner, (bpy.types.Camera, bpy.types.Light)):
        return any(item.data == owner for item in character.objects)
    if isinstance(owner, bpy.types.Material):
        return not path.startswith(("diffuse_color", "metallic", "roughness", "specular_", "line_"))
    if isinstance(owner, bpy.types.Mesh):
        return path.startswith(("uv_layers", "attributes", "color_attributes", "vertex_colors"))
    if owner not in character.drawn:
        return False
    if path.startswith("modifiers["):
        modifier = next((each for each in owner.modifiers if path.startswith(each.path_from_id())), struct)
        return modifier.type in (*SHADING_MODIFIERS, "DATA_TRANSFER") and modifier.type != "UV_WARP"
    return not (SAMPLED.fullmatch(path) or VIEWPORT.fullmatch(path) or COSMETIC.fullmatch(path))
