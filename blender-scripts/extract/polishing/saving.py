"""The `actions` job saves a copy of the model's file, with given poses in place of its own actions."""

from typing import Any

import bpy

from .. import playback, versions
from ..character import PreparedCharacter
from ..curves import Channel
from ..dependencies import constraint_actions
from ..document import open_document
from ..given_playback import mute_transform_drivers
from ..keying import Tracks, add_curves
from ..owners import owner_id, owner_name
from ..properties import BONE_IN_PATH, find_property
from ..protocol.jobs import ActionsJob, GivenAction
from ..protocol.sampling import ActionsResult
from ..source_copies import SourceCopies
from ..visibility import path_as_saved
from .solving import Solver


def save_actions(character: PreparedCharacter, job: ActionsJob) -> ActionsResult:
    """Preparing has altered the character, so the file is opened again to be saved."""
    solver = Solver(character, job)
    unkeyed = _reset_values(character)
    solved = solver.solve_all()
    freed = {owner_id(poser.item): [bone.name for bone in poser.freed] for poser in solver.posers}
    rig_id = owner_id(character.rig)

    open_document(job["document"], SourceCopies(job["copies"] or []), keeps_scene=True)
    owners = _owners_by_id()
    _remove_clips(owners)
    for (owner, channel), value in unkeyed.items():
        if found := find_property(owners[owner], channel):
            found.write(value)
    for owner, names in freed.items():
        mute_transform_drivers(owners[owner], [owners[owner].pose.bones[name] for name in names])
        owners[owner].data.pose_position = "POSE"

    made = [
        _add_action(given, {owners[owner]: tracks for owner, tracks in own.tracks.items()})
        for given, own in zip(job["actions"], solved, strict=True)
    ]
    _show(made[0], job["actions"][0], owners[rig_id])
    bpy.ops.file.make_paths_relative()
    bpy.ops.wm.save_as_mainfile(filepath=job["path"], copy=True, relative_remap=True)
    return {"misses": [own.miss for own in solved]}


def _reset_values(character: PreparedCharacter) -> dict[tuple[str, Channel], float]:
    """Returns what a clip that keys nothing shows, where the file has what its last action left behind."""
    return {
        (owner_id(owner), (path_as_saved(path), index)): found.read()
        for owner, (path, index) in character.reset_channels
        if (found := character.binder.property_of(owner, (path, index)))
    }


def _owners_by_id() -> dict[str, Any]:
    trees = filter(None, (material.node_tree for material in bpy.data.materials))
    return {owner_id(block): block for block in (*bpy.data.user_map(), *trees) if hasattr(block, "animation_data")}


def _remove_clips(owners: dict[str, Any]) -> None:
    """They would be built twice. An action that a constraint uses is a part of the rig."""
    for block in (block for block in owners.values() if block.animation_data):
        playback.stop_playback(block)
        for track in list(block.animation_data.nla_tracks):
            block.animation_data.nla_tracks.remove(track)
        block.animation_data.use_nla = True
    kept = constraint_actions(bpy.data.objects)
    bpy.data.batch_remove([action for action in bpy.data.actions if action not in kept])
    bpy.context.scene.timeline_markers.clear()


def _add_action(given: GivenAction, tracks: dict[Any, Tracks]) -> dict[Any, tuple[Any, Any]]:
    """Returns each owner's action and slot. Without slots, each owner after the rig needs an action of its own."""
    frames = given["poses"]["frames"]
    parts: dict[Any, tuple[Any, Any]] = {}
    action = first = _new_action(given["name"], frames)
    for owner, own in tracks.items():
        if parts and not versions.HAS_SLOTS:
            action = _new_action(f"{given['name']}_{owner_name(owner)}", frames)
        slot, holder = versions.new_curve_set(action, owner)
        for curve in add_curves(holder, frames, own):
            _put_in_group(curve, holder)
        parts[owner] = action, slot
    first.use_cyclic = given["cyclic"]
    for marker in given["markers"]:
        first.pose_markers.new(marker["name"]).frame = round(marker["frame"])
    return parts


def _new_action(name: str, frames: list[float]) -> Any:
    action = bpy.data.actions.new(name)
    action.use_fake_user = True
    # Curves that hold one value have one key, so the keys alone may not give the length.
    action.use_frame_range, action.frame_start, action.frame_end = True, frames[0], frames[-1]
    return action


def _put_in_group(curve: Any, holder: Any) -> None:
    """Blender's editors list the curves of a bone under its name."""
    if bone := BONE_IN_PATH.search(curve.data_path):
        name = bpy.utils.unescape_identifier(bone[1])
        curve.group = holder.groups.get(name) or holder.groups.new(name)


def _show(parts: dict[Any, tuple[Any, Any]], given: GivenAction, rig: Any) -> None:
    for owner, (action, slot) in parts.items():
        versions.assign_action(owner.animation_data_create(), action, slot)
    scene, frames = bpy.context.scene, given["poses"]["frames"]
    scene.frame_start = scene.frame_current = round(frames[0])
    scene.frame_end = round(frames[-1])
    if rig.name in bpy.context.view_layer.objects:
        bpy.context.view_layer.objects.active = rig
