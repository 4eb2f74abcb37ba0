"""Draws one finding."""

from typing import Any

from .board import Record
from .subject import Subject
from .text import paragraph

ICONS = {"error": "CANCEL", "warning": "ERROR", "note": "INFO"}


def draw_finding(layout: Any, context: Any, finding: Record, subject: Subject | None = None) -> None:
    box = layout.box().column()
    _draw_heading(box, finding, subject)
    paragraph(box, context, finding["message"])
    box.separator(factor=0.3)
    paragraph(box, context, f"→ {finding['fix']}")


def _draw_heading(layout: Any, finding: Record, subject: Subject | None) -> None:
    row = layout.row()
    row.alert = finding["severity"] == "error"
    look = {"text": _title(finding), "icon": ICONS[finding["severity"]], "translate": False}
    if subject is None:
        row.label(**look)
        return
    clip = subject.character.clips.get(finding.get("clip", ""))
    file = clip["file"] if clip else finding.get("file")
    path = subject.board.path_of(file) if file else subject.path
    if path != subject.path and path in subject.character.files:
        row.label(**look)
        # Blender's own operator, because it asks about unsaved changes.
        button = layout.operator("wm.open_mainfile", text=f"Open {path.name}", icon="FILE_BLEND", translate=False)
        button.filepath, button.display_file_selector = str(path), False
    elif path == subject.path and (clip or "blenderFrame" in finding or "bone" in finding):
        button = row.operator("clipwright.go_to", **look)
        button.clip, button.bone = clip["name"] if clip else "", finding.get("bone", "")
        if "blenderFrame" in finding:
            button.frame = finding["blenderFrame"]
        elif clip and "frame" in finding:
            button.frame = subject.blender_frame(finding["frame"], clip["range"][0])
    else:
        row.label(**look)


def _title(finding: Record) -> str:
    where = finding.get("clip") or finding.get("file", "").rpartition("/")[2] or finding["severity"].title()
    if "line" in finding and "clip" not in finding:
        return f"{where}, line {finding['line']}"
    frame, blender_frame = finding.get("frame"), finding.get("blenderFrame")
    if frame is not None and blender_frame not in (None, frame):
        return f"{where}, frame {frame} (here {blender_frame:g})"
    frame = blender_frame if frame is None else frame
    return where if frame is None else f"{where}, frame {frame:g}"
