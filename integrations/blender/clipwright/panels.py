"""The Clipwright tab of the 3D Viewport's sidebar."""

# Blender declares properties as annotations.
# pyright: reportInvalidTypeForm=false

import json
import time
from typing import Any

import bpy

from . import rig, session
from .board import Board, Character, Record
from .box_operators import action_to_join
from .findings import ICONS, draw_finding
from .subject import Subject, find_subject, needs_subject
from .text import count, paragraph

# The sidebar is laid out again on every frame of playback.
MOST_FINDINGS = 25


class Filters(bpy.types.PropertyGroup):
    error: bpy.props.BoolProperty(name="Errors", description="Show what stops the build", default=True)
    warning: bpy.props.BoolProperty(name="Warnings", description="Show what breaks the game's rules", default=True)
    note: bpy.props.BoolProperty(name="Notes", description="Show what is only worth knowing")
    this_action: bpy.props.BoolProperty(name="This Action", description="Hide the findings of other actions")
    hitboxes: bpy.props.BoolProperty(name="Draw Hitboxes", description="Draw those of character.yaml", default=True)
    hurtboxes: bpy.props.BoolProperty(name="Draw Hurtboxes", description="Draw those of character.yaml")


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Clipwright"
    layout: Any


class SubjectSidebar(Sidebar):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return find_subject(context) is not None


class WatchPanel(Sidebar, bpy.types.Panel):
    bl_idname = "CLIPWRIGHT_PT_watch"
    bl_label = "Build"

    def draw(self, context: Any) -> None:
        layout, current = self.layout, session.current
        row = layout.row(align=True)
        row.scale_y = 1.3
        if current and session.is_running():
            row.operator("clipwright.open_preview", icon="URL")
            stop = row.row(align=True)
            stop.ui_units_x = 2.5
            stop.operator("clipwright.stop")
            if subject := find_subject(context):
                _draw_status(layout, context, subject)
            elif session.open_project() != current.project:
                paragraph(layout, context, f"This file is not in {current.project.root.name}, which is being watched.")
                layout.operator("clipwright.start", text="Watch This File's Project", icon="PLAY")
            else:
                _draw_progress(layout, context, current.board)
        else:
            row.operator("clipwright.start", icon="PLAY")
            paragraph(layout, context, "Builds the character at every save, and lists what needs mending.", dim=True)
        for problem in current.board.problems if current else ():
            draw_finding(layout, context, problem)


def _draw_progress(layout: Any, context: Any, board: Board) -> None:
    if board.has_built_all and all(item.status != "building" for item in board.characters.values()):
        if not board.problems:
            paragraph(layout, context, "No character is built from this file. Save it in the characters folder.")
    else:
        layout.label(text="Building…", icon="SORTTIME")


def _draw_status(layout: Any, context: Any, subject: Subject) -> None:
    character = subject.character
    at = time.strftime("%H:%M:%S", time.localtime(character.ended_at))
    text, icon = {
        "building": (f"Building {character.id}…", "SORTTIME"),
        "built": (f"{character.id} built at {at}", "CHECKMARK"),
        "failed": (f"{character.id} failed at {at}", "CANCEL"),
    }[character.status]
    row = layout.row()
    row.alert = character.status == "failed"
    row.label(text=text, icon=icon, translate=False)
    if character.status == "failed" and character.ending["stale"]:
        paragraph(layout, context, "The game keeps the last good build.", dim=True)
    elif coverage := _coverage(character):
        paragraph(layout, context, coverage, dim=True)
    if subject.unmade():
        layout.operator("clipwright.new_action", text="New Action for State…", icon="ADD")


def _coverage(character: Character) -> str:
    states = [state for state in character.states.values() if state["play"] != "none"]
    missing = sum("missing" in state for state in states)
    borrowed = sum("fallbackTo" in state for state in states)
    if not (missing or borrowed):
        return count(len(character.clips), "clip") if character.clips else ""
    return f"{len(states) - missing - borrowed} own, {borrowed} borrowed, {missing} missing"


class ActionPanel(SubjectSidebar, bpy.types.Panel):
    bl_idname = "CLIPWRIGHT_PT_action"
    bl_label = "Action"

    def draw(self, context: Any) -> None:
        layout, subject = self.layout, needs_subject(context)
        clip, state, action = subject.clip, subject.state, subject.action
        if not (clip or action):
            paragraph(
                layout, context, f"The {'armature' if subject.objects is None else 'prop'} has no action.", dim=True
            )
            return
        column = layout.column(align=True)
        name = clip["name"] if clip else action.name
        if not state or state["name"] != name:
            _pair(column, "Clip" if clip else "Action", name)
        if state:
            _pair(column, "State", state["name"])
            _pair(column, "Plays as", state["play"])
        if frames := subject.frames():
            _draw_length(column, frames, state.get("length") if state else None)
        if state and "actionable" in state:
            _pair(column, "Actionable", f"frame {state['actionable']}")
        if not clip:
            hint = "It is not in the last build." if rig.has_keys(action) else "Key a pose and save, to build it."
            paragraph(layout, context, hint, dim=True)
        if action and action.use_frame_range and (not clip or clip.get("followsAction")):
            _draw_range(layout, context, action)
        if state and "windows" in state:
            _draw_windows(layout, context, subject, state)


def _pair(layout: Any, name: str, value: str, icon: str = "NONE") -> None:
    split = layout.split(factor=0.38)
    label = split.row()
    label.active = False
    label.label(text=name)
    split.label(text=value, icon=icon, translate=False)


def _draw_length(layout: Any, frames: int, expected: Record | None) -> None:
    _pair(layout, "Length", count(frames, "frame"))
    if expected:
        fits = expected["min"] <= frames <= expected.get("max", frames)
        row = layout.row()
        row.alert = expected["required"] and not fits
        _pair(row, "Expected", expected["text"], "CHECKMARK" if fits else "ERROR" if row.alert else "INFO")


def _draw_range(layout: Any, context: Any, action: Any) -> None:
    row = layout.row(align=True)
    row.prop(action, "frame_start", text="Start")
    row.prop(action, "frame_end", text="End")
    keyed = rig.keyed_range(action)
    if keyed and keyed[1] > action.frame_end:
        paragraph(layout, context, f"Its keys run on to frame {keyed[1]}, past the end.", dim=True)


def _draw_windows(layout: Any, context: Any, subject: Subject, state: Record) -> None:
    """Each is a button that goes to its first frame, and is lit while the playhead is within it."""
    start, _ = subject.range() or (1, 1)
    now = subject.game_frame(context.scene.frame_current)
    column = layout.column(align=True)
    for window in state["windows"]:
        first, last = window.get("clipFirst", window["first"]), window.get("clipLast", window["last"])
        span = f"{first}" if first == last else f"{first} to {last}"
        text = f"{window['name']}   {span}"
        button = column.operator("clipwright.go_to", text=text, depress=first <= now <= last, translate=False)
        button.frame = subject.blender_frame(first, start)


class MarkersPanel(Sidebar, bpy.types.Panel):
    bl_idname = "CLIPWRIGHT_PT_markers"
    bl_label = "Markers"

    @classmethod
    def poll(cls, context: Any) -> bool:
        subject = find_subject(context)
        return bool(subject and subject.action)

    def draw(self, context: Any) -> None:
        layout, subject = self.layout, needs_subject(context)
        are_fixed = bool(subject.state and subject.state.get("fixedWindows"))
        column = layout.column(align=True)
        row = column.row(align=True)
        row.active = not are_fixed
        for name in subject.character.markers["windows"]:
            row.operator("clipwright.add_window", text=name.title()).window = name
        row = column.row(align=True)
        other = row.row(align=True)
        other.active = not are_fixed
        other.operator("clipwright.add_window", text="Other…")
        row.operator("clipwright.set_iasa", text="IASA")
        row.operator("clipwright.add_event", text="Event…")
        if are_fixed:
            paragraph(layout, context, "The spec or character.yaml sets this state's windows.", dim=True)

        column = layout.column(align=True)
        for index, marker in sorted(enumerate(subject.action.pose_markers), key=lambda item: item[1].frame):
            row = column.row(align=True)
            # Any narrower, and at the sidebar's default width frame 12 reads as 1.
            split = row.split(factor=0.36)
            split.prop(marker, "frame", text="")
            split.label(text=marker.name, translate=False)
            row.operator("clipwright.remove_marker", text="", icon="X", emboss=False).index = index


class BoxesPanel(SubjectSidebar, bpy.types.Panel):
    bl_idname = "CLIPWRIGHT_PT_boxes"
    bl_label = "Boxes"

    def draw(self, context: Any) -> None:
        layout, subject, filters = self.layout, needs_subject(context), context.window_manager.clipwright
        row = layout.row(align=True)
        row.operator("clipwright.add_box", text="Hitbox", icon="ADD").role = "hitboxes"
        row.operator("clipwright.add_box", text="Hurtbox", icon="ADD").role = "hurtboxes"
        action = action_to_join(subject)
        where = f"the active windows of {action.name}" if action else "every attack, until a clip keys it"
        paragraph(layout, context, f"A new hitbox hits in {where}.", dim=True)
        if not subject.character.boxes:
            return
        for role, noun in (("hurtboxes", "Hurtboxes"), ("hitboxes", "Hitboxes")):
            boxes = subject.boxes(context.scene.frame_current, role)
            row = layout.row()
            row.label(text=f"{noun}: {len(boxes)}")
            row.prop(filters, role, text="", icon="HIDE_OFF" if getattr(filters, role) else "HIDE_ON", emboss=False)
            if boxes:
                paragraph(layout, context, _describe_boxes(boxes))


def _describe_boxes(boxes: list[Record]) -> str:
    """A line for each box that has data or a group, and one line for all the rest."""
    details = [(box["name"], _box_details(box)) for box in boxes]
    plain = ", ".join(name for name, text in details if not text)
    return "\n".join(filter(None, [*(f"{name}: {text}" for name, text in details if text), plain]))


def _box_details(box: Record) -> str:
    data = box.get("data", {})
    fields = data.items() if isinstance(data, dict) else [("data", data)]
    texts = [f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in fields]
    return ", ".join([*texts, f"group {box['group']}"] if "group" in box else texts)


class FindingsPanel(SubjectSidebar, bpy.types.Panel):
    bl_idname = "CLIPWRIGHT_PT_findings"
    bl_label = "Findings"

    def draw_header_preset(self, context: Any) -> None:
        """At the right of the heading, where it shows while the panel is closed."""
        serious = [item for item in needs_subject(context).character.findings if item["severity"] != "note"]
        if serious:
            self.layout.label(text=f"{len(serious)}  ", icon=ICONS[serious[0]["severity"]])

    def draw(self, context: Any) -> None:
        layout, subject, filters = self.layout, needs_subject(context), context.window_manager.clipwright
        findings = subject.character.findings
        if not findings:
            layout.label(text="Nothing to mend", icon="CHECKMARK")
            return
        if filters.this_action:
            findings = [item for item in findings if subject.clip and item.get("clip") == subject.clip["name"]]
        row = layout.row(align=True)
        for severity, icon in ICONS.items():
            total = sum(item["severity"] == severity for item in findings)
            row.prop(filters, severity, text=str(total), icon=icon)
        row.separator()
        row.prop(filters, "this_action", text="", icon="ACTION")
        shown = [item for item in findings if getattr(filters, item["severity"])]
        for finding in shown[:MOST_FINDINGS]:
            draw_finding(layout, context, finding, subject)
        if len(shown) > MOST_FINDINGS:
            paragraph(layout, context, f"The preview lists {len(shown) - MOST_FINDINGS} more.", dim=True)


CLASSES = (Filters, WatchPanel, ActionPanel, MarkersPanel, BoxesPanel, FindingsPanel)
