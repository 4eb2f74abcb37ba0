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
from .frozen_textures import frozen_textures, warp_channels
from .live_values import LiveValues
from .owners import owner_name
from .properties import COSMETIC, Property
from .protocol.inspection import LostChannel
from .visibility import HIDING_PATHS, path_as_saved

# These reach the bundle through the poses, or are measured with the skin.
SAMPLED = re.compile(
    r"location|rotation_\w+|scale|delta_\w+|(constraints|particle_systems)\[.*|parent_\w+|instance_\w+"
)
# These change only how an object looks or is handled in the viewport.
VIEWPORT = re.compile(r"(show|lock|display|empty_display|empty_image)(_\w+|\..*)?")
# Of a mesh's own channels, the first two are measured with the skin, and the others change nothing that is drawn.
OF_MESH = re.compile(r"(vertices|edges)\[.*|(use_mirror|use_paint|remesh|use_remesh)\w*")
SWITCHES = ("show_viewport", "show_render")


def lost_channels(character: PreparedCharacter, values: LiveValues) -> Iterator[LostChannel]:
    animated = character.animated
    carried = {channel for look in values.looks.values() for channel in look.carried}
    losing = {channel: material for material, look in values.looks.items() for channel in look.lost}
    losing |= {AnimatedChannel(character.scene, path): each for path, each in character.layer_paths.items()}

    def described(channel: AnimatedChannel, **facts: Any) -> LostChannel:
        # A key on each of a mesh's faces would otherwise fill the warning.
        path = re.sub(r"^polygons\[\d+\]", "polygons[]", path_as_saved(channel.path))
        common: Any = {"owner": owner_name(channel.owner), "path": path, "holder": None, "name": None}
        return common | {"actions": animated.keyed_in.get(channel)} | facts

    for channel, found in animated.properties.items():
        if channel in losing:
            label = _label_of(character, channel, found.struct)
            yield described(channel, kind="material", holder=losing[channel].name, name=label)
        elif channel.owner in character.instanced and channel.path in HIDING_PATHS:
            # It is shown even if no clip plays its keys.
            yield described(channel, kind="instance", actions=None)
        elif _is_unread_switch(character, found):
            yield described(channel, kind="switch", name=found.struct.name)
        elif channel in carried or channel.owner in character.boxes or animated.is_read_by_driver(channel):
            continue
        elif channel in values.custom:
            holder, name = values.custom[channel]
            yield described(channel, kind="custom", holder=holder, name=name)
        elif _is_unread_setting(character, channel, found):
            yield described(channel, kind="setting")
    for warp in character.uv_warps.lost:
        for channel in warp_channels(character, warp):
            yield described(channel, kind="uv-warp", name=warp.modifier.name)
    for material, channel, modifier in frozen_textures(character, values):
        yield described(channel, kind="placement", holder=material.name, name=modifier)


def _label_of(character: PreparedCharacter, channel: AnimatedChannel, struct: Any) -> str | None:
    if isinstance(struct, bpy.types.NodeSocket):
        return f"{struct.node.label or struct.node.name} > {struct.name}"
    return None if channel.owner in character.shading else f"{owner_name(channel.owner)}: {channel.path}"


def _is_unread_switch(character: PreparedCharacter, found: Property) -> bool:
    """The viewport's switch decides whether a modifier counts. What it does to the shape is measured with the skin."""
    modifier = found.struct
    if not isinstance(modifier, bpy.types.Modifier) or found.name not in SWITCHES:
        return False
    if modifier.id_data not in (*character.drawn, *character.instanced):
        return False
    return modifier.type in SHADING_MODIFIERS or not character.animated.channel_of(modifier, "show_viewport")


def _is_unread_setting(character: PreparedCharacter, channel: AnimatedChannel, found: Property) -> bool:
    owner, path = channel
    shown = (*character.drawn, *character.instanced)
    if isinstance(owner, (bpy.types.Camera, bpy.types.Light)):
        return any(item.data == owner for item in character.objects)
    if isinstance(owner, bpy.types.Material):
        return not path.startswith(("diffuse_color", "metallic", "roughness", "specular_", "line_"))
    if any(item.data == owner for item in shown):
        is_mesh = isinstance(owner, bpy.types.Mesh)
        is_known = OF_MESH.fullmatch(path) or COSMETIC.fullmatch(path)
        return not is_known if is_mesh else found.name == "material_index"
    if owner in shown and path.startswith("modifiers["):
        modifier = next((each for each in owner.modifiers if path.startswith(each.path_from_id())), found.struct)
        if modifier.type != "UV_WARP":
            return modifier.type in (*SHADING_MODIFIERS, "DATA_TRANSFER")
        is_followed = any(warp.modifier == modifier for warp in (*character.uv_warps.carried, *character.uv_warps.lost))
        return found.name == "invert_vertex_group" if is_followed else modifier.show_viewport
    return owner in character.drawn and not (
        SAMPLED.fullmatch(path) or VIEWPORT.fullmatch(path) or COSMETIC.fullmatch(path)
    )
