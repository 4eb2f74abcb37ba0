"""Adding a hitbox or a hurtbox, as the empty that Clipwright reads."""

# Blender declares properties as annotations.
# pyright: reportInvalidTypeForm=false

import itertools
from typing import Any

import bpy

from . import rig
from .refusal import UNDOABLE, Operator, RefusalError
from .subject import Subject, needs_subject

PREFIXES = {"hitboxes": "HIT_", "hurtboxes": "HURT_"}
# A new box's radius stays between these shares of the rig's size, however short or long its bone is.
LEAST_RADIUS, MOST_RADIUS = 0.05, 0.12
# A key ties a hitbox to a clip. Animators leave this channel alone, so the key undoes none of their changes.
TYING_PATH = "delta_location"


class AddBox(Operator):
    """Add a sphere on the active bone, or a prop's active object. Move and scale it, and give it custom properties"""

    bl_idname = "clipwright.add_box"
    bl_label = "Add Box"
    bl_options = UNDOABLE

    role: bpy.props.EnumProperty(name="Kind", items=[("hitboxes", "Hitbox", ""), ("hurtboxes", "Hurtbox", "")])

    def run(self, context: Any) -> None:
        subject = needs_subject(context)
        box = self._add_on_bone(context, subject) if subject.objects is None else self._add_on_object(context, subject)
        if self.role == "hitboxes" and (action := action_to_join(subject)):
            _join(box, action, context.scene.frame_current)
        self.report({"INFO"}, f'Added "{box.name}". Save, to build it.')

    def _add_on_bone(self, context: Any, subject: Subject) -> Any:
        armature = subject.needs_armature()
        _refuse_linked(armature, armature.data.library)
        active = context.active_pose_bone
        if active is None or active.id_data != armature:
            raise RefusalError(f'No bone is active. Select a bone of "{armature.name}" in Pose Mode.')
        bone = active.bone
        points = [point for each in armature.data.bones for point in (each.head_local, each.tail_local)]
        size = _longest_side(points)
        radius = min(max(bone.length / 2, LEAST_RADIUS * size), MOST_RADIUS * size)
        box = _make_box(_free_name(subject, self.role, bone.name), armature, radius)
        box.parent_type, box.parent_bone = "BONE", bone.name
        # A bone's children start at its tail.
        box.location.y = -bone.length / 2
        return box

    def _add_on_object(self, context: Any, subject: Subject) -> Any:
        item = context.view_layer.objects.active
        if item not in (subject.objects or ()):
            raise RefusalError("No object of the prop is active. Select one, or save if it is new.")
        _refuse_linked(item)
        radius = _longest_side(item.bound_box) / 2 or item.empty_display_size
        box = _make_box(_free_name(subject, self.role, item.name), item, radius)
        box.location = [(min(axis) + max(axis)) / 2 for axis in zip(*item.bound_box, strict=True)]
        return box


def action_to_join(subject: Subject) -> Any:
    """The action that a new hitbox will belong to. A clip of tracks or of the timeline plays no new action."""
    action, clips = subject.action, subject.character.clips.values()
    if subject.clip:
        is_a_clip = "action" in subject.clip
    else:
        is_sliced = any(clip.get("timeline") and subject.is_here(clip) for clip in clips)
        is_a_clip = not (is_sliced or rig.solo_track(subject.armature))
    is_editable = action and not (action.library or action.override_library)
    return action if is_a_clip and is_editable and rig.has_keys(action) else None


def _free_name(subject: Subject, role: str, bone: str) -> str:
    """A box of the same name in character.yaml would take the new one's place."""
    prefix = PREFIXES[role]
    taken = {prefix + box["name"] for box in subject.character.boxes if box["role"] == role}
    names = (f"{prefix}{bone}" if number == 1 else f"{prefix}{bone}_{number}" for number in itertools.count(1))
    return next(name for name in names if name not in taken and name not in bpy.data.objects)


def _refuse_linked(item: Any, data_library: Any = None) -> None:
    if item.library or item.override_library or data_library:
        raise RefusalError(f'"{item.name}" is linked. Open the file that holds the model, and add the box there.')


def _longest_side(points: Any) -> float:
    return max(max(axis) - min(axis) for axis in zip(*points, strict=True))


def _make_box(name: str, parent: Any, radius: float) -> Any:
    box = bpy.data.objects.new(name, None)
    box.empty_display_type = "SPHERE"
    box.empty_display_size = radius
    box.show_in_front = box.hide_render = True
    box.parent = parent
    # It goes wherever the rig is linked from another file.
    for collection in parent.users_collection:
        if not collection.library:
            collection.objects.link(box)
    return box


def _join(box: Any, action: Any, frame: int) -> None:
    """Keys the box in a slot of the action or, before slots, in an action that has the action's name in its own."""
    first, last = rig.keyed_range(action) or (frame, frame)
    animation = box.animation_data_create()
    if rig.HAS_SLOTS:
        animation.action = action
        animation.action_slot = action.slots.new("OBJECT", box.name)
    else:
        # The box's name is left out, because a word of it may be another clip's name.
        animation.action = bpy.data.actions.new(f"{action.name}_Hitbox")
        animation.action.use_fake_user = True
    # A key outside the others would lengthen the clip.
    box.keyframe_insert(TYING_PATH, index=0, frame=min(max(frame, first), last))


CLASSES = (AddBox,)
