"""What the animator is working on: the watch's outline, matched to the open file as it is now."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from . import prop, rig, session
from .board import Board, Character, Record
from .refusal import RefusalError


@dataclass
class Subject:
    board: Board
    character: Character
    path: Path
    armature: Any
    action: Any = None
    clip: Record | None = None
    state: Record | None = None
    # A prop's objects in this scene, with the active one first. `armature` is then whichever of them plays.
    objects: list[Any] | None = None

    @property
    def rate(self) -> float:
        """Game frames to one of Blender's."""
        return self.character.files[self.path].get("rate", 1)

    def is_here(self, clip: Record) -> bool:
        return clip["file"] == self.character.files[self.path]["path"]

    def needs_armature(self) -> Any:
        if self.objects == []:
            raise RefusalError("The prop is not in this scene. Go to its scene.")
        if self.armature is None:
            raise RefusalError("The character's armature is not in this scene. Select it, or go to its scene.")
        return self.armature

    def range(self) -> tuple[int, int] | None:
        """In Blender's frames, with what is not saved yet. None while there is nothing to measure."""
        if self.clip and not self.clip.get("followsAction"):
            return self.clip["range"][0], self.clip["range"][1]
        return rig.action_range(self.action) if self.action else None

    def frames(self) -> int | None:
        """The built length, changed by as much as the range has changed since."""
        if not (now := self.range()):
            return None
        frames, (first, last) = (self.clip["frames"], self.clip["range"]) if self.clip else (1, (0, 0))
        return max(1, frames + round((now[1] - now[0] - (last - first)) * self.rate))

    def game_frame(self, blender_frame: float) -> int:
        first, _ = self.range() or (1, 1)
        return round((blender_frame - first) * self.rate) + 1

    def blender_frame(self, game_frame: int, first: int) -> int:
        return first + round((game_frame - 1) / self.rate)

    def boxes(self, blender_frame: float, role: str) -> list[Record]:
        """The hitboxes or the hurtboxes that the last build has on that frame."""
        if not self.clip:
            return []
        frame, frames = self.game_frame(blender_frame), self.clip["frames"]
        own = (self.character.boxes[index] for index in self.clip.get("boxes", ()))
        return [box for box in own if box["role"] == role and box.get("first", 1) <= frame <= box.get("last", frames)]

    def unmade(self) -> list[Record]:
        """A state for each action that is still to be made. Those with nothing to borrow come first."""
        states = sorted(self.character.states.values(), key=lambda state: not state.get("missing"))
        by_action: dict[str, Record] = {}
        for state in states:
            name = state.get("newAction", {}).get("name")
            if name and (name not in by_action or name == state["name"]):
                by_action[name] = state
        return list(by_action.values())


def find_subject(context: Any) -> Subject | None:
    path = session.open_file()
    if not (session.current and path):
        return None
    board = session.current.board
    active = context.view_layer.objects.active
    selected = active if active and active.type == "ARMATURE" else None

    def claim(character: Character) -> tuple[bool, bool]:
        """The file of a throw is two characters'. The selected armature says which is meant."""
        file = character.files[path]
        return selected is not None and file.get("armature") == selected.name, file["own"]

    character = max((item for item in board.characters.values() if path in item.files), key=claim, default=None)
    if character is None:
        return None
    file = character.files[path]
    armature, objects = context.scene.objects.get(file.get("armature", ""), selected), None
    if "objects" in file:
        present = filter(None, map(context.scene.objects.get, file["objects"]))
        objects = sorted(present, key=lambda item: item != active)
        armature = prop.leading_player(objects)
    subject = Subject(board, character, path, armature, rig.current_action(armature), objects=objects)
    subject.clip = _current_clip(subject)
    if subject.clip:
        subject.state = character.states.get(subject.clip.get("state", ""))
    elif subject.action:
        subject.state = next(
            (item for item in subject.unmade() if item["newAction"]["name"] == subject.action.name), None
        )
    return subject


def needs_subject(context: Any) -> Subject:
    if subject := find_subject(context):
        return subject
    raise RefusalError("This file has not been built. Press Start Watching.")


def _current_clip(subject: Subject) -> Record | None:
    clips = [clip for clip in subject.character.clips.values() if subject.is_here(clip) and "from" not in clip]
    if track := rig.solo_track(subject.armature):
        return next((clip for clip in clips if track in clip.get("tracks", ())), None)
    action, slot = subject.action and subject.action.name, rig.current_slot(subject.armature)
    uses = [
        (clip, use) for clip in clips for use in clip.get("bindings", [clip]) if action and use.get("action") == action
    ]
    played = [clip for clip, use in uses if use.get("slot", slot) == slot]
    # A file of an older Blender is built by one that has slots, or the other way round.
    played = played or [clip for clip, _ in uses if slot is None]
    frame = bpy.context.scene.frame_current
    choices = played or [clip for clip in clips if clip.get("timeline")]
    within = (clip for clip in choices if clip["range"][0] <= frame <= clip["range"][1])
    return next(within, played[0] if played else None)
