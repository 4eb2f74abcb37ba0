"""The one watch that this Blender runs. It outlives the open file."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy

from .board import Board
from .process import WatchProcess
from .project import Project, disk_spelling, find_project, watch_command
from .refusal import RefusalError

POLL_SECONDS = 0.1


@dataclass
class Session:
    project: Project
    board: Board
    # None once it has ended by itself. The board then says why.
    process: WatchProcess | None


current: Session | None = None


def open_file() -> Path | None:
    return _locate(bpy.data.filepath)[0] if bpy.data.filepath else None


def open_project() -> Project | None:
    return _locate(bpy.data.filepath)[1] if bpy.data.filepath else None


@lru_cache(maxsize=1)
def _locate(filepath: str) -> tuple[Path, Project]:
    """Panels ask at every redraw. The project is sought before links are followed, which may lead out of it."""
    path = disk_spelling(Path(filepath))
    return path.resolve(), find_project(path)


def is_running() -> bool:
    return current is not None and current.process is not None


def start() -> None:
    global current
    _locate.cache_clear()
    project = open_project()
    if project is None:
        raise RefusalError("This file has never been saved. Save it in the project's characters folder.")
    command = watch_command(project)
    close()
    current = Session(project, Board(project.root), WatchProcess(command, project.root, Path(bpy.app.binary_path)))
    bpy.app.timers.register(poll, persistent=True)


def close() -> None:
    global current
    if current and current.process:
        current.process.stop()
    current = None
    if bpy.app.timers.is_registered(poll):
        bpy.app.timers.unregister(poll)
    _redraw()


def poll() -> float | None:
    """The timer that brings the watch's events to Blender's own thread."""
    if not (current and current.process):
        return None
    process = current.process
    events = list(process.events())
    for event in events:
        current.board.take(event)
        if event["event"] == "ended":
            process.stop()
            current.process = None
    if events:
        _redraw()
    return POLL_SECONDS


@bpy.app.handlers.persistent
def note_save(*_: Any) -> None:
    file = open_file()
    if not (current and file and file.exists()):
        return
    for character in current.board.characters.values():
        # Save Copy calls this too, and leaves the open file as it was.
        if file in character.files and file.stat().st_mtime > character.ended_at:
            character.status = "building"
    _redraw()


def _redraw() -> None:
    for manager in bpy.data.window_managers:
        for window in manager.windows:
            for area in window.screen.areas:
                for region in area.regions:
                    if area.type == "VIEW_3D" and region.type in ("UI", "WINDOW"):
                        region.tag_redraw()
