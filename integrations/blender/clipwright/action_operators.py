"""Going to a finding, and making the action that a state lacks."""

# Blender declares properties as annotations.
# pyright: reportInvalidTypeForm=false

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from . import prop, rig
from .board import Record
from .refusal import UNDOABLE, Operator, RefusalError
from .subject import Subject, find_subject, needs_subject

# Blender keeps no copy of an enum's strings, so they must outlive the call that lists them.
_state_items: list[tuple[str, str, str]] = []


class GoTo(Operator):
    """Go to this action, frame and bone"""

    bl_idname = "clipwright.go_to"
    bl_label = "Go to Finding"
    bl_options = UNDOABLE

    clip: bpy.props.StringProperty(options={"SKIP_SAVE"})
    frame: bpy.props.FloatProperty(description="Blender's frame, not the game's", options={"SKIP_SAVE"})
    bone: bpy.props.StringProperty(options={"SKIP_SAVE"})

    def run(self, context: Any) -> None:
        subject = needs_subject(context)
        clip = subject.character.clips.get(self.clip)
        if self.clip and not clip:
            raise RefusalError(f'The last build has no clip "{self.clip}".')
        if clip:
            with _minding_timeline(self, subject):
                _play(subject, clip)
            _follow_range(context.scene, *clip["range"])
        if self.properties.is_property_set("frame"):
            context.scene.frame_set(round(self.frame))
        elif clip:
            context.scene.frame_set(clip["range"][0])
        if self.bone and subject.objects is not None:
            if not prop.select_object(context, self.bone):
                self.report({"WARNING"}, f'The object "{self.bone}" is hidden, or is not in this scene.')
        elif self.bone and not rig.select_bone(context, subject.needs_armature(), self.bone):
            self.report({"WARNING"}, f'The bone "{self.bone}" is hidden, or is not in this armature.')


@contextmanager
def _minding_timeline(operator: Operator, subject: Subject) -> Iterator[None]:
    """Clips that are cut from the timeline are built from whatever it plays when the file is saved."""
    before = subject.action, rig.solo_track(subject.armature)
    yield
    changed = before != (rig.current_action(subject.armature), rig.solo_track(subject.armature))
    if changed and any(clip.get("timeline") and subject.is_here(clip) for clip in subject.character.clips.values()):
        operator.report({"WARNING"}, "This changed what the timeline's clips play. Put it back before you save.")


def _play(subject: Subject, clip: Record) -> None:
    if not subject.is_here(clip):
        raise RefusalError(f"{clip['name']} is in {clip['file']}. Open that file.")
    if "tracks" in clip:
        for player in prop.players(subject.objects) if subject.objects else [subject.needs_armature()]:
            rig.play_track(player, clip["tracks"])
    elif "bindings" in clip:
        prop.play_bindings(clip["bindings"])
    elif "action" in clip:
        action = rig.action_named(clip["action"])
        rig.play_action(subject.needs_armature(), action, clip.get("slot"))


def _follow_range(scene: Any, first: int, last: int) -> None:
    """Playback then loops over the clip. The scene's own range is the animator's, and stays."""
    scene.use_preview_range = True
    # Each end pushes the other, so the start is set on both sides of the end.
    scene.frame_preview_start, scene.frame_preview_end, scene.frame_preview_start = first, last, first


def _list_states(_: Any, context: Any) -> list[tuple[str, str, str]]:
    subject = find_subject(context or bpy.context)
    _state_items[:] = [(state["name"], _describe(state), "") for state in subject.unmade()] if subject else []
    return _state_items


def _describe(state: Record) -> str:
    now = "missing" if state.get("missing") else f"borrows {state['clip']}"
    return f"{state['name']}  ({now})"


class NewAction(Operator):
    """Make an empty action with the name and range that a state needs"""

    bl_idname = "clipwright.new_action"
    bl_label = "New Action for State"
    bl_options = UNDOABLE
    bl_property = "state"

    state: bpy.props.EnumProperty(name="State", items=_list_states)

    @classmethod
    def poll(cls, context: Any) -> bool:
        subject = find_subject(context)
        return bool(subject and subject.unmade())

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Any) -> None:
        subject = needs_subject(context)
        armature = subject.objects[0] if subject.objects else subject.needs_armature()
        rig.editable_animation(armature)
        wanted = subject.character.states[self.state]["newAction"]
        # One that has no keys yet, or is not saved yet, leaves its state missing.
        action = bpy.data.actions.get(wanted["name"]) or _make_action(subject, wanted)
        with _minding_timeline(self, subject):
            rig.play_action(armature, action)
        if frames := rig.action_range(action):
            _follow_range(context.scene, *frames)
        else:
            context.scene.use_preview_range = False
        context.scene.frame_set(frames[0] if frames else 1)


def _make_action(subject: Subject, wanted: Record) -> Any:
    action = bpy.data.actions.new(wanted["name"])
    action.use_fake_user = True
    if "frames" in wanted:
        action.use_frame_range = True
        action.frame_start, action.frame_end = 1, subject.blender_frame(wanted["frames"], first=1)
    return action


CLASSES = (GoTo, NewAction)
