"""Makes one list of the bones of a character's armatures. `sources/blend/joined-armatures.ts` names them."""

from typing import Any, NamedTuple

import numpy as np

from .dependencies import skinning_armatures
from .geometry import WeightReader, flat_matrix
from .protocol.inspection import InspectedBone
from .protocol.jobs import JoinedArmature


class Joined(NamedTuple):
    """An armature besides the rig. `names` has a name for the object itself, and then one for each of its bones."""

    item: Any
    parent: str | None
    names: list[str]


class Armatures:
    def __init__(self, rig: Any, joined: list[JoinedArmature], objects: dict[str, Any]) -> None:
        self.rig = rig
        self.joined = [Joined(objects[each["id"]], each["parent"], each["names"]) for each in joined]
        self.all = [rig, *(each.item for each in self.joined)]
        # For each armature, from the name that a bone has there to the name that it has in the skeleton.
        self._names = {rig: {bone.name: bone.name for bone in rig.data.bones}} | {
            item: dict(zip(item.data.bones.keys(), names[1:], strict=True)) for item, _, names in self.joined
        }

    def skinning(self, item: Any) -> list[Any]:
        """Returns those that deform the object, in the order in which they do."""
        return [armature for armature in skinning_armatures(item) if armature in self.all]

    def name_of(self, armature: Any, bone: str) -> str | None:
        return self._names.get(armature, {}).get(bone)

    def bone_named(self, name: str) -> tuple[Any, str] | None:
        """Returns the armature that has the bone, and the bone's name there."""
        return next(((item, own) for item, names in self._names.items() for own in names if names[own] == name), None)

    def bones_of_groups(self, item: Any, groups: list[str]) -> list[str]:
        """Returns the bone that deforms each vertex group. A group that no bone deforms gets an empty name."""
        names = {
            bone.name: self._names[armature][bone.name]
            for armature in self.skinning(item)
            for bone in armature.data.bones
            if bone.use_deform
        }
        return [names.get(group, "") for group in groups] if self.skinning(item) else groups

    def describe(self, objects: list[Any], weights: WeightReader) -> list[InspectedBone]:
        bones = [self._describe_bone(self.rig, bone, None, None) for bone in self.rig.data.bones]
        for item, parent, names in self.joined:
            carrier = self._carrier_of(item, objects, weights)
            bones.append(
                {
                    "name": names[0],
                    "parent": carrier or parent,
                    "deforms": False,
                    "segments": 1,
                    "length": 0,
                    "rest": flat_matrix(self._place_of(item)),
                    "carrier": carrier,
                }
            )
            bones += [self._describe_bone(item, bone, names[0], carrier) for bone in item.data.bones]
        return bones

    def _describe_bone(self, item: Any, bone: Any, top: str | None, carrier: str | None) -> InspectedBone:
        return {
            "name": self._names[item][bone.name],
            "parent": self._names[item][bone.parent.name] if bone.parent else top,
            "deforms": bone.use_deform,
            "segments": bone.bbone_segments,
            "length": bone.length,
            "rest": flat_matrix(bone.matrix_local if item == self.rig else self._place_of(item) @ bone.matrix_local),
            "carrier": carrier,
        }

    def _place_of(self, item: Any) -> Any:
        return self.rig.matrix_world.inverted_safe() @ item.matrix_world

    def _carrier_of(self, armature: Any, objects: list[Any], read_weights: WeightReader) -> str | None:
        """A face's armature may deform a mesh before the rig does. Returns the bone that then moves the face most."""
        totals: dict[str, float] = {}
        for item in objects:
            order = self.skinning(item)
            if item.type != "MESH" or armature not in order or self.rig not in order[order.index(armature) :]:
                continue
            names = self.bones_of_groups(item, item.vertex_groups.keys())
            counts, groups, weights = read_weights(item.data)
            vertices = np.repeat(np.arange(len(counts)), counts)
            own = [group for group, name in enumerate(names) if name in self._names[armature].values()]
            shared = np.isin(vertices, vertices[np.isin(groups, own) & (weights > 0)])
            for name, total in zip(names, np.bincount(groups[shared], weights[shared]), strict=False):
                if total > 0 and name in self._names[self.rig]:
                    totals[name] = totals.get(name, 0) + total
        return max(totals, key=lambda name: totals[name], default=None)
