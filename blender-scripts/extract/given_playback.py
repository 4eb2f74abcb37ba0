"""Plays poses that were worked out elsewhere, so that Blender shows how the model follows them."""

from collections import defaultdict
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import playback, versions
from .armatures import Armatures
from .dependencies import CHAIN_CONSTRAINTS, drivers_of
from .given_poses import IDENTITY, PlacedArmature, frames_of, pose_from_local
from .keying import Tracks, add_curves, difference, transform_tracks, without_shear
from .properties import BONE_REST
from .protocol.jobs import GivenPoses

# Less shear than this is rounding.
LEAST_SHEAR = 2e-5


class GivenPlayback:
    """Takes the placed bones out of the rig's control, which cannot be undone. Blender can then reach any pose.

    It plays any poses that place the same things as those that it was made with.
    """

    def __init__(self, armatures: Armatures, objects: list[Any], poses: GivenPoses) -> None:
        by_id = {item.name_full: item for item in objects}
        self._objects = [by_id[name] for name in poses["objects"]]
        self._morphs = [by_id[name].data.shape_keys.key_blocks[key] for name, key in poses["morphs"]]
        self._armatures = [PlacedArmature(item, armatures, poses) for item in armatures.all]
        for armature in self._armatures:
            _free_bones(armature.item, armature.bones)
        for block in self._morphs:
            _free_morph(block)
        self._added_blocks: list[Any] = []
        self._added_constraints: list[tuple[Any, Any]] = []
        self._tracks: dict[Any, Tracks] = defaultdict(dict)

    def play(self, poses: GivenPoses) -> None:
        self._forget_last()
        frames = list(frames_of(poses))
        for armature in self._armatures:
            worlds = [armature.world_on(frame) for frame in frames]
            self._pin(armature.item, worlds)
            self._key_bones(armature, worlds, [armature.poses_on(frame) for frame in frames])
        for index, item in enumerate(self._objects):
            self._pin(item, [frame.worlds[index] for frame in frames])
        for index, block in enumerate(self._morphs):
            self._tracks[block.id_data][block.path_from_id("value"), 0] = [frame.weights[index] for frame in frames]

        for owner, tracks in self._tracks.items():
            action = bpy.data.actions.new("Given")
            self._added_blocks.append(action)
            slot, holder = versions.new_curve_set(action, owner)
            add_curves(holder, poses["frames"], tracks)
            owner.animation_data_create()
            playback.play(owner, action, slot)

    def _forget_last(self) -> None:
        for holder, constraint in self._added_constraints:
            holder.constraints.remove(constraint)
        bpy.data.batch_remove(self._added_blocks)
        for added in (self._added_constraints, self._added_blocks, self._tracks):
            added.clear()

    def _key_bones(self, armature: PlacedArmature, worlds: list[Any], poses: list[dict[Any, Any]]) -> None:
        for bone in armature.bones:
            wanted = [(pose[bone], pose.get(bone.parent)) for pose in poses]
            keyed = [without_shear(pose_from_local(bone, own, above, invert=True)) for own, above in wanted]
            self._tracks[armature.item] |= transform_tracks(bone, keyed)
            # Keys cannot shear a bone against its parent, nor undo a parent's scale of zero.
            pairs = zip(keyed, wanted, strict=True)
            if any(difference(pose_from_local(bone, local, above), own) > LEAST_SHEAR for local, (own, above) in pairs):
                self._pin(bone, [world @ own for world, (own, _) in zip(worlds, wanted, strict=True)])

    def _pin(self, holder: Any, worlds: list[Any]) -> None:
        """Makes a bone or an object copy the inner of two nested empties, which between them can have any matrix."""
        outer, inner = (bpy.data.objects.new("Given", None) for _ in range(2))
        inner.parent = outer
        for empty, matrices in zip((outer, inner), zip(*map(_in_two_steps, worlds), strict=True), strict=True):
            empty.rotation_mode = "QUATERNION"
            self._tracks[empty] = transform_tracks(empty, matrices)
        # Blender refuses to set a linked constraint's target to a local object, but it copies one that has it.
        pattern = outer.constraints.new("COPY_TRANSFORMS")
        pattern.target = inner
        self._added_constraints.append((holder, holder.constraints.copy(pattern)))
        outer.constraints.remove(pattern)
        self._added_blocks += (outer, inner)


def _in_two_steps(matrix: Any) -> tuple[Any, Any]:
    """Returns two matrices without shear, whose product is the given one."""
    if difference(without_shear(matrix), matrix) <= LEAST_SHEAR * matrix.median_scale:
        return matrix, IDENTITY
    _, _, axes = np.linalg.svd(np.array(matrix.to_3x3(), np.float64))
    turn = Matrix((axes * np.sign(np.linalg.det(axes))).tolist()).to_4x4()
    return matrix @ turn.transposed(), turn


def _free_morph(block: Any) -> None:
    block.slider_min, block.slider_max = -10, 10
    for curve in drivers_of(block.id_data):
        curve.mute |= curve.data_path == block.path_from_id("value")


def mute_transform_drivers(armature: Any, bones: list[Any]) -> None:
    paths = {bone.path_from_id(name) for bone in bones for name in BONE_REST}
    for curve in drivers_of(armature):
        curve.mute |= curve.data_path in paths


def _free_bones(armature: Any, bones: list[Any]) -> None:
    """The other bones keep their constraints, apart from those that move the bones above them."""
    mute_transform_drivers(armature, bones)
    placed = set(bones)
    for bone in armature.pose.bones:
        for constraint in list(bone.constraints):
            if bone in placed or constraint.type in CHAIN_CONSTRAINTS:
                bone.constraints.remove(constraint)
    if connected := [bone.name for bone in bones if bone.bone.use_connect]:
        armature.data = _disconnected(armature.data, connected)


def _disconnected(data: Any, names: list[str]) -> Any:
    """A connected bone cannot leave its parent's tail. This edits a copy, since a linked armature has no Edit Mode."""
    copy = data.copy()
    holder = bpy.data.objects.new("Given", copy)
    bpy.context.scene.collection.objects.link(holder)
    layer = bpy.context.view_layer
    for item in filter(None, layer.objects):
        item.select_set(False)
    layer.objects.active = holder
    bpy.ops.object.mode_set(mode="EDIT")
    bones = copy.edit_bones
    # An automatic handle of a bendy bone is the connected bone at that end, so it has to be named from now on.
    for name in names:
        bone, parent = bones[name], bones[name].parent
        if bone.bbone_handle_type_start == "AUTO":
            bone.bbone_handle_type_start, bone.bbone_custom_handle_start = "ABSOLUTE", parent
        if parent.bbone_handle_type_end == "AUTO":
            last = [child for child in data.bones[parent.name].children if child.use_connect][-1]
            parent.bbone_handle_type_end, parent.bbone_custom_handle_end = "ABSOLUTE", bones[last.name]
        bone.use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.objects.remove(holder)
    return copy
