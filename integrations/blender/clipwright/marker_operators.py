"""Pose markers, in the forms that Clipwright reads."""

# Blender declares properties as annotations.
# pyright: reportInvalidTypeForm=false

from collections.abc import Callable
from typing import Any

import bpy

from .board import Record
from .refusal import UNDOABLE, Operator, RefusalError
from .subject import find_subject, needs_subject


class MarkerOperator(Operator):
    bl_options = UNDOABLE

    @classmethod
    def poll(cls, context: Any) -> bool:
        subject = find_subject(context)
        return bool(subject and subject.action and not subject.action.library)

    def place(self, context: Any, text: str, replaces: Callable[[Any, int], bool]) -> None:
        """Puts a marker on the current frame, in place of those that would clash with it."""
        subject = needs_subject(context)
        markers = subject.action.pose_markers
        animation = subject.armature.animation_data
        frame = round(animation.nla_tweak_strip_time_to_scene(context.scene.frame_current, invert=True))
        clashing = [marker for marker in markers if replaces(marker, frame)]
        added = markers.new(text)
        if added.name != text:
            markers.remove(added)
            raise RefusalError(f'"{text}" is too long for a marker. Choose a shorter name.')
        added.frame = frame
        for marker in clashing:
            markers.remove(marker)
        _show_pose_markers(context)


def _show_pose_markers(context: Any) -> None:
    for area in context.screen.areas if context.screen else ():
        if area.type == "DOPESHEET_EDITOR" and area.spaces.active.mode == "ACTION":
            area.spaces.active.show_pose_markers = True
        area.tag_redraw()


def _forms(context: Any) -> Record:
    return needs_subject(context).character.markers


class AddWindow(MarkerOperator):
    """Open a window on this frame. It runs to the next one"""

    bl_idname = "clipwright.add_window"
    bl_label = "Add Window"
    bl_property = "window"

    window: bpy.props.StringProperty(name="Name", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        return self.execute(context) if self.window else context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        forms, name = _forms(context), self.window.strip()
        if not name:
            raise RefusalError("A window needs a name.")

        def opens_here(marker: Any, frame: int) -> bool:
            text = marker.name.lower()
            return marker.frame == frame and (text in forms["windows"] or text.startswith(forms["windowPrefix"]))

        self.place(context, name if name in forms["windows"] else forms["windowPrefix"] + name, opens_here)


class SetIasa(MarkerOperator):
    """Make this the first frame on which the player may interrupt"""

    bl_idname = "clipwright.set_iasa"
    bl_label = "Set IASA"

    def run(self, context: Any) -> None:
        text = _forms(context)["iasa"]
        self.place(context, text, lambda marker, _: marker.name.lower() == text)


def _event_names(_: Any, context: Any, typed: str) -> list[str]:
    return [event["name"] for event in _forms(context).get("events", ())]


def _event_arguments(operator: Any, context: Any, typed: str) -> list[str]:
    events = _forms(context).get("events", ())
    return [item for event in events if event["name"] == operator.event for item in event.get("arguments", ())]


class AddEvent(MarkerOperator):
    """Tell the game of something on this frame, such as a sound"""

    bl_idname = "clipwright.add_event"
    bl_label = "Add Event"

    event: bpy.props.StringProperty(name="Name", search=_event_names)
    argument: bpy.props.StringProperty(name="Argument", search=_event_arguments, options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        if len(self.event.split()) != 1:
            raise RefusalError("An event's name is one word. Put anything more in its argument.")
        text = f"{_forms(context)['eventPrefix']}{self.event.strip()} {self.argument.strip()}".strip()
        self.place(context, text, lambda marker, frame: marker.frame == frame and marker.name == text)


class RemoveMarker(MarkerOperator):
    """Delete this marker"""

    bl_idname = "clipwright.remove_marker"
    bl_label = "Delete Marker"

    index: bpy.props.IntProperty(min=0)

    def run(self, context: Any) -> None:
        markers = needs_subject(context).action.pose_markers
        if self.index >= len(markers):
            raise RefusalError("That marker is gone already.")
        markers.remove(markers[self.index])
        _show_pose_markers(context)


CLASSES = (AddWindow, SetIasa, AddEvent, RemoveMarker)
