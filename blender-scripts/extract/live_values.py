"""Finds and reads what clips change besides poses: visibility, materials, custom properties and boxes' sizes."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import bpy

from .animated import AnimatedChannel
from .attribute_nodes import properties_read
from .boxes import SIZE_PATH
from .character import PreparedCharacter
from .drawn import shading_blocks
from .owners import owner_name
from .properties import VISIBILITY, Property
from .protocol.inspection import LiveValue
from .shading.expressions import Evaluation
from .shading.look import Look
from .visibility import HIDING_PATHS, is_shown

# The holder of a custom property of the rig itself. Any other is held by its bone or its object.
RIG = ""

ValueReader = Callable[[Evaluation], list[float]]


def look_of(character: PreparedCharacter, material: Any) -> Look:
    users, warps = character.material_users.get(material, []), character.uv_warps.of_material.get(material, [])
    return Look(material, character.animated, users, warps)


class LiveValues:
    def __init__(self, character: PreparedCharacter) -> None:
        self._character = character
        self.looks = {
            material: look_of(character, material)
            for material, users in character.material_users.items()
            if material in character.uv_warps.of_material
            or any(block.animation_data for block in (*shading_blocks(material), *users))
            or any(holder.animation_data for holder, _ in properties_read(material, users))
        }
        self.custom: dict[AnimatedChannel, tuple[str, str]] = {
            channel: (holder, found.name)
            for channel, found in character.animated.properties.items()
            if found.is_custom
            and not VISIBILITY.fullmatch(channel.path)
            and not (channel.owner in character.boxes and found.name.startswith("_"))
            and (holder := self._holder_of(found)) is not None
        }

    def describe(self) -> Iterator[LiveValue]:
        character = self._character
        for item in character.hidable:
            if self._hiding_paths(item):
                yield {"kind": "visibility", "holder": item.name, "name": "", "width": 1}
        for item in character.boxes:
            if (item, SIZE_PATH) in character.animated.properties:
                yield {"kind": "size", "holder": item.name, "name": "", "width": 1}
        at_rest = Evaluation()
        for material, look in self.looks.items():
            for pointer, value in look.values.items():
                if value.channels:
                    width = len(value.compute(at_rest))
                    yield {"kind": "material", "holder": material.name, "name": pointer, "width": width}
        for channel, (holder, name) in self.custom.items():
            width = len(_numbers_in(character.animated.properties[channel].struct[name]))
            yield {"kind": "custom", "holder": holder, "name": name, "width": width}

    def objects_behind(self, targets: list[LiveValue]) -> set[str]:
        """Returns the ids of the objects that Blender must evaluate for these values."""
        character = self._character
        holders = {(target["kind"] == "material", target["holder"]) for target in targets}
        showing = (users for material, users in character.material_users.items() if (True, material.name) in holders)
        own = (item for item in character.objects if (False, item.name) in holders)
        return {item.name_full for item in (*own, *(user for users in showing for user in users))}

    def reader(self, targets: list[LiveValue], depsgraph: Any, clipped: set[str]) -> Callable[[], list[float]]:
        """A value that this file does not have is read as NaN. Materials that exceed glTF's range go into `clipped`."""
        names = {target["holder"] for target in targets if target["kind"] == "material"}
        looks = [look for material, look in self.looks.items() if material.name in names]
        readers = [self._reader_of(target) or (lambda _, t=target: [math.nan] * t["width"]) for target in targets]

        def evaluated(struct: Any) -> Any:
            block = struct.id_data.evaluated_get(depsgraph)
            return block if isinstance(struct, bpy.types.ID) else block.path_resolve(struct.path_from_id())

        def read() -> list[float]:
            at = Evaluation(evaluated)
            clipped.update(look.material.name for look in looks if look.is_clipped(at))
            return [number for reader in readers for number in reader(at)]

        return read

    def _reader_of(self, target: LiveValue) -> ValueReader | None:
        character = self._character
        holder, name = target["holder"], target["name"]
        if target["kind"] == "visibility":
            item = next((item for item in character.hidable if item.name == holder), None)
            paths = self._hiding_paths(item)
            return item and (lambda at: [float(is_shown(at.read(item), paths))])
        if target["kind"] == "size":
            box = next((item for item in character.boxes if item.name == holder), None)
            return box and (lambda at: [at.read(box).empty_display_size])
        if target["kind"] == "material":
            material = next((each for each in character.material_users if each.name == holder), None)
            value = material and (self.looks.get(material) or look_of(character, material)).values.get(name)
            return value.compute if value else None
        struct = next((each for each in self._structs_named(holder) if name in each), None)
        fits = struct is not None and len(_numbers_in(struct[name])) == target["width"]
        return (lambda at: _numbers_in(at.read(struct)[name])) if fits else None

    def _hiding_paths(self, item: Any) -> list[str]:
        return [path for path in HIDING_PATHS if (item, path) in self._character.animated.properties]

    def _holder_of(self, found: Property) -> str | None:
        """Returns None for a property of something outside the character."""
        character, struct = self._character, found.struct
        if isinstance(struct, bpy.types.PoseBone):
            return character.armatures.name_of(struct.id_data, struct.name)
        if struct in (character.rig, character.rig.data):
            return RIG
        return owner_name(struct) if struct in (*character.objects, *character.armatures.all) else None

    def _structs_named(self, holder: str) -> Iterator[Any]:
        character = self._character
        if holder == RIG:
            yield from (character.rig, character.rig.data)
        if place := character.armatures.bone_named(holder):
            yield place[0].pose.bones[place[1]]
        yield from (item for item in (*character.objects, *character.armatures.all) if item.name == holder)


def _numbers_in(value: Any) -> list[float]:
    numbers = value.to_list() if hasattr(value, "to_list") else [value]
    return [float(number) for number in numbers if isinstance(number, (int, float))]
