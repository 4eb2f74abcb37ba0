"""What the watch has said so far. docs/commands.md describes its events."""

import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Record = dict[str, Any]

# The errors of one attempt to load the project arrive together, and those of the next a save later.
ATTEMPT_SECONDS = 0.5


@dataclass
class Character:
    id: str
    status: Literal["building", "built", "failed"] = "building"
    ended_at: float = 0
    ending: Record = field(default_factory=dict)
    files: dict[Path, Record] = field(default_factory=dict)
    clips: dict[str, Record] = field(default_factory=dict)
    states: dict[str, Record] = field(default_factory=dict)
    boxes: list[Record] = field(default_factory=list)
    markers: Record = field(default_factory=dict)
    findings: list[Record] = field(default_factory=list)
    incoming: list[Record] = field(default_factory=list)


@dataclass
class Board:
    root: Path
    characters: dict[str, Character] = field(default_factory=dict)
    problems: list[Record] = field(default_factory=list)
    preview_url: str | None = None
    has_built_all: bool = False
    last_error_at: float = 0

    def path_of(self, name: str) -> Path:
        return (self.root / name).resolve()

    def take(self, event: Record) -> None:
        kind = event["event"]
        if kind == "serving":
            self.preview_url = event["url"]
        elif kind == "watching":
            self.has_built_all = True
        elif kind == "started":
            self.problems = []
            self.characters = {name: self.characters.get(name) or Character(name) for name in event["characters"]}
        elif kind == "ended":
            self._end(event)
        elif character := self.characters.get(event.get("character", "")):
            self._update(character, event)
        elif kind == "diagnostic":
            self._add_problem(event)

    def _add_problem(self, problem: Record) -> None:
        if problem["severity"] == "error":
            if time.monotonic() - self.last_error_at > ATTEMPT_SECONDS:
                self.problems = []
            self.last_error_at = time.monotonic()
        self.problems.append(problem)

    def _update(self, character: Character, event: Record) -> None:
        kind = event["event"]
        if kind == "diagnostic":
            character.incoming.append(event)
        elif kind == "outlined":
            self._outline(character, event)
        elif kind in ("built", "failed"):
            character.status, character.ending, character.ended_at = kind, event, time.time()
            character.findings, character.incoming = character.incoming, []
            # Builds go on with the last good config, so they do not show that it was mended.
            self.problems = [problem for problem in self.problems if problem["code"] == "bad-config"]

    def _outline(self, character: Character, event: Record) -> None:
        files = {self.path_of(file["path"]): file for file in event["files"]}
        character.markers = event["markers"]
        if "clips" in event:
            character.files = files
            character.clips = {clip["name"]: clip for clip in event["clips"]}
            character.boxes = event.get("boxes", [])
            character.states = {state["name"]: state for state in event["states"]}
        else:
            # The build failed early, and the last whole outline is the best that there is.
            character.files = files | character.files

    def _end(self, event: Record) -> None:
        self.characters, self.preview_url = {}, None
        if event["output"] or not self.problems:
            message = f"The watch ended with status {event['status']}.\n{event['output']}"
            self.problems.append({"severity": "error", "code": "", "message": message, "fix": "Start it again."})
