"""Finds the textures that a modifier or an object moves over a surface in Blender, and that stay still in a game."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .animated import AnimatedChannel
from .character import PreparedCharacter
from .dependencies import projectors_of
from .drawn import coordinate_objects
from .live_values import LiveValues, look_of
from .riding import Part, carrier_of
from .shading.expressions import Expression, ImageRead, MeshValue, UvMap
from .shading.look import INPUTS_OF_TEXTURE, Look
from .shading.simplifying import other_inputs
from .skin_facts import is_skinning
from .uv_warps import UvWarp, writes_uv_map


class FrozenTexture(NamedTuple):
    material: Any
    channel: AnimatedChannel
    # It is None where the channel's owner itself places the texture.
    modifier: str | None


def frozen_textures(character: PreparedCharacter, values: LiveValues) -> Iterator[FrozenTexture]:
    for material, warps in character.uv_warps.of_material.items():
        maps = _uv_maps_in(_unmovable_sources(values.looks[material])) if material in values.looks else []
        for warp in (warp for warp in warps if any(map(warp.moves, maps))):
            yield from (FrozenTexture(material, each, warp.modifier.name) for each in warp_channels(character, warp))
    for material, users in character.material_users.items():
        projecting = [each for item in users if item.type == "MESH" for each in item.modifiers if projectors_of(each)]
        if projecting or coordinate_objects(material):
            yield from _placed_by_objects(character, look_of(character, material), users, projecting)


def warp_channels(character: PreparedCharacter, warp: UvWarp) -> list[AnimatedChannel]:
    """Returns what makes the warp change, apart from its switches. Its two objects may well move as one."""
    modifier = warp.modifier
    if warp.targets:
        ends = Part(modifier.object_from, modifier.bone_from), Part(modifier.object_to, modifier.bone_to)
        if carrier_of(character, ends[0]) != carrier_of(character, ends[1]):
            return list(warp.channels)
    animated = character.animated.properties.items()
    return [channel for channel, found in animated if found.struct == modifier and not found.name.startswith("show_")]


def _placed_by_objects(
    character: PreparedCharacter, look: Look, users: list[Any], projecting: list[Any]
) -> Iterator[FrozenTexture]:
    maps = _uv_maps_in(look.sources | _unmovable_sources(look))
    for modifier in (each for each in projecting if any(writes_uv_map(each, name) for name in maps)):
        item, projectors = modifier.id_data, projectors_of(modifier)
        # Above the Armature modifier, it projects onto the mesh at rest.
        is_posed = any(is_skinning(character, each) for each in item.modifiers[: item.modifiers.find(modifier.name)])
        zooms = any(channel.owner == each.data for each in projectors for channel in character.animated.properties)
        if zooms or not all(_rides_with(character, each, item, is_posed) for each in projectors):
            yield FrozenTexture(look.material, AnimatedChannel(item, modifier.path_from_id()), modifier.name)
    outputs = (source.place.socket for source in look.sources if isinstance(source, MeshValue))
    placers = {each.node.object for each in outputs if (each.node.type, each.name) == ("TEX_COORD", "Object")}
    for placer in sorted(filter(None, placers), key=lambda each: each.name_full):
        if not all(_rides_with(character, placer, item, is_posed=True) for item in users):
            yield FrozenTexture(look.material, AnimatedChannel(placer, "matrix_world"), None)


def _rides_with(character: PreparedCharacter, placer: Any, item: Any, is_posed: bool) -> bool:
    """An object rides with a posed mesh if it moves as one of the mesh's bones does."""
    armatures = character.armatures.skinning(item) if is_posed else []
    bones = ((each, bone) for each in armatures for bone in each.data.bones if bone.use_deform)
    parts = [Part(item), *(Part(each, bone.name) for each, bone in bones if bone.name in item.vertex_groups)]
    return carrier_of(character, Part(placer)) in (carrier_of(character, part) for part in parts)


def _unmovable_sources(look: Look) -> frozenset[Expression]:
    """Returns what is read by the textures that have no placement for a clip to animate."""
    names = (
        name for pointer, each in look.textures.items() if not each.placed_as for name in INPUTS_OF_TEXTURE[pointer]
    )
    values = [*(look.terms[name].pattern for name in names), *(value for _, value in other_inputs(look))]
    return frozenset().union(*(value.sources for value in values if value))


def _uv_maps_in(sources: frozenset[Expression]) -> list[str]:
    images = [each.uv_map for each in sources if isinstance(each, ImageRead)]
    return images + [each.name for each in sources if isinstance(each, UvMap)]
