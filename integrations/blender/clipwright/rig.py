"""Reads and changes what an armature plays, on every Blender version."""

from typing import Any

import bpy

from .refusal import RefusalError

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def current_action(armature: Any) -> Any:
    return armature.animation_data.action if armature and armature.animation_data else None


def current_slot(armature: Any) -> str | None:
    slot = armature.animation_data.action_slot if HAS_SLOTS and current_action(armature) else None
    return slot.identifier if slot else None


def solo_track(armature: Any) -> str | None:
    tracks = armature.animation_data.nla_tracks if armature and armature.animation_data else ()
    return next((track.name for track in tracks if track.is_solo), None)


def action_named(name: str) -> Any:
    action = bpy.data.actions.get(name)
    if action is None:
        raise RefusalError(f'There is no action "{name}" any more. Save, to build again.')
    return action


def has_keys(action: Any) -> bool:
    strips = [strip for layer in action.layers for strip in layer.strips] if HAS_SLOTS else []
    holders = [bag for strip in strips for bag in strip.channelbags] if HAS_SLOTS else [action]
    return any(curve.keyframe_points for holder in holders for curve in holder.fcurves)


def action_range(action: Any) -> tuple[int, int] | None:
    if action.use_frame_range:
        return round(action.frame_start), round(action.frame_end)
    return keyed_range(action)


def keyed_range(action: Any) -> tuple[int, int] | None:
    if not has_keys(action):
        return None
    first, last = action.curve_frame_range
    # Older Blenders give a single pose a range of two frames.
    if not HAS_SLOTS and last - first == 1:
        last = max(curve.range()[1] for curve in action.fcurves if curve.keyframe_points)
    return round(first), round(last)


def editable_animation(armature: Any) -> Any:
    if armature.library:
        raise RefusalError(f'"{armature.name}" is linked. Choose Object > Library Override > Make to animate it.')
    animation = armature.animation_data_create()
    if animation.use_tweak_mode:
        raise RefusalError("An NLA strip is being edited. Press Tab in the NLA editor to leave it.")
    return animation


def play_action(armature: Any, action: Any, slot: str | None = None) -> None:
    animation = editable_animation(armature)
    _replace_action(animation, action)
    # A track that plays alone silences the action.
    for track in animation.nla_tracks:
        if track.is_solo:
            track.is_solo = False
    if not HAS_SLOTS:
        return
    if slot and slot in action.slots:
        animation.action_slot = action.slots[slot]
    elif not animation.action_slot:
        animation.action_slot = next(iter(animation.action_suitable_slots), None)


def play_track(armature: Any, names: list[str]) -> None:
    own = armature.animation_data.nla_tracks if armature.animation_data else ()
    tracks = [track for track in own if track.name in names]
    if not tracks:
        return
    editable_animation(armature).nla_tracks.active = tracks[0]
    # Blender can play only one track alone.
    if len(tracks) == 1 and not tracks[0].is_solo:
        tracks[0].is_solo = True


def _replace_action(animation: Any, action: Any) -> None:
    before = animation.action
    if before == action:
        return
    animation.action = action
    # Blender drops an action with no user at the next save.
    if before and before.users == 0:
        before.use_fake_user = True


def select_bone(context: Any, armature: Any, name: str) -> bool:
    """Makes it the only selected bone, in Pose Mode. False if it cannot be seen."""
    bone = armature.pose.bones.get(name)
    if bone is None or not armature.visible_get():
        return False
    if context.view_layer.objects.active != armature or armature.mode != "POSE":
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for other in context.selected_objects:
            other.select_set(False)
        armature.select_set(True)
        context.view_layer.objects.active = armature
        bpy.ops.object.mode_set(mode="POSE")
    for other in armature.pose.bones:
        # Selection moved to the pose bone in 5.0.
        (other if hasattr(other, "select") else other.bone).select = other.name == name
    armature.data.bones.active = armature.data.bones[name]
    return context.active_pose_bone is not None
