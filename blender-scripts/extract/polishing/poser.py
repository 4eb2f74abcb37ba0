"""Finds the keys with which an armature's own rig shows given poses."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from mathutils import Vector

from ..armatures import Armatures
from ..curves import Channel
from ..dependencies import CHAIN_CONSTRAINTS, drivers_of
from ..given_playback import mute_transform_drivers
from ..given_poses import GivenFrame, PlacedArmature, pose_from_local
from ..keying import without_shear
from ..protocol.jobs import GivenPoses
from . import rigify

# A constraint can make one control follow another, so each pass may put right only one more of such a chain.
MOST_PASSES = 12
# A smaller change in a local matrix is rounding.
SETTLED = 2e-5


class Poser:
    """It keys Rigify's FK controls and tweaks. On any other rig, it keys the bones and turns their constraints off."""

    def __init__(self, item: Any, armatures: Armatures, poses: GivenPoses) -> None:
        self.item = item
        # The values that each action must key, and the bones that are taken out of the rig's control.
        self.switches: dict[Channel, float] = {}
        self.freed: list[Any] = []
        self._keyed: set[Any] = set()
        # The keyed bones and those above them, parents first.
        self._lineage: list[Any] = []
        has_controls = item == armatures.rig and rigify.is_generated(item)
        leaders = poses["leaders"] | (rigify.control_leaders(item, poses["bones"]) if has_controls else {})
        self._placed = PlacedArmature(item, armatures, {**poses, "leaders": leaders})
        names = {bone: armatures.name_of(item, bone.name) or "" for bone in self._placed.bones}
        self._given = {bone: name for bone, name in names.items() if name in poses["bones"]}
        self._led = [bone for bone, name in names.items() if name in leaders]
        self._has_controls = has_controls

    def is_moved_on(self, frames: Iterable[GivenFrame]) -> bool:
        poses = (self._placed.poses_on(frame) for frame in frames)
        return any(_change(pose[bone], bone.bone.matrix_local) > SETTLED for pose in poses for bone in self._given)

    def take_control(self) -> None:
        if not self._has_controls:
            self.free(self._led)
            return
        self.switches |= rigify.switch_to_fk(self.item)
        solved = {bone for _, chain in self._chains() for bone in chain}
        self._key(set(filter(rigify.is_posed_control, self._led)) - solved)

    def free(self, bones: list[Any]) -> None:
        """Has these bones keyed directly."""
        self.freed += bones
        self._key(set(bones))
        mute_transform_drivers(self.item, bones)
        driven = {curve.data_path for curve in drivers_of(self.item)}
        chains = (constraint for constraint, chain in self._chains() if set(chain) & set(bones))
        for constraint in (*(each for bone in bones for each in bone.constraints), *chains):
            constraint.mute = True
            influence = constraint.path_from_id("influence")
            # A driver would win over a key.
            self.switches |= {(constraint.path_from_id("mute"), 0): 1} if influence in driven else {(influence, 0): 0}

    def pose(self, frame: GivenFrame) -> tuple[dict[Any, Any], dict[Any, float]]:
        """Returns the local matrix of each keyed bone, and how far each given bone is left from its place."""
        wanted = self._placed.poses_on(frame)
        for _ in range(MOST_PASSES):
            change = self._approach(wanted)
            bpy.context.view_layer.update()
            if change < SETTLED:
                break
        misses = {bone: self._distance(bone, wanted[bone]) for bone in self._given}
        return {bone: bone.matrix_basis.copy() for bone in self._lineage if bone in self._keyed}, misses

    def name_of(self, bone: Any) -> str:
        return self._given[bone]

    def _key(self, bones: set[Any]) -> None:
        self._keyed |= bones
        above = {other for bone in self._keyed for other in (bone, *bone.parent_recursive)}
        self._lineage = [bone for bone in self._placed.bones if bone in above]

    def _approach(self, wanted: dict[Any, Any]) -> float:
        """Sets the keyed bones as if all others kept their places under their parents. Returns the largest change."""
        expected: dict[Any, Any] = {None: None}
        change = 0.0
        for bone in self._lineage:
            above = expected[bone.parent]
            if bone in self._keyed:
                local = without_shear(pose_from_local(bone, wanted[bone], above, invert=True))
                if bone.bone.use_connect:
                    local.translation = (0, 0, 0)
                change = max(change, _change(local, bone.matrix_basis))
                bone.matrix_basis = local
            else:
                local = pose_from_local(bone, bone.matrix, bone.parent and bone.parent.matrix, invert=True)
            expected[bone] = pose_from_local(bone, local, above)
        return change

    def _distance(self, bone: Any, wanted: Any) -> float:
        """Measures at the head, the tail and a point beside the tail, which shows a twist."""
        apart = self.item.matrix_world @ bone.matrix - self.item.matrix_world @ wanted
        length = bone.bone.length
        return max((apart @ Vector((x * length, y * length, 0, 1))).length for x, y in ((0, 0), (0, 1), (0.5, 1)))

    def _chains(self) -> Iterator[tuple[Any, list[Any]]]:
        for bone in self.item.pose.bones:
            for constraint in (each for each in bone.constraints if each.type in CHAIN_CONSTRAINTS):
                yield constraint, [bone, *bone.parent_recursive[: constraint.chain_count or None]]


def _change(first: Any, second: Any) -> float:
    return max(row.length for row in first - second)
