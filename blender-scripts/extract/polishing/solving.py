"""Works out every curve of the actions, on the prepared character."""

from dataclasses import dataclass, field
from typing import Any

import bpy

from ..character import PreparedCharacter
from ..given_poses import GivenFrame, frames_of
from ..keying import Tracks, transform_tracks
from ..owners import owner_id
from ..progress import with_progress
from ..protocol.jobs import ActionsJob, GivenAction
from ..protocol.sampling import ActionMiss
from .poser import Poser

# A curve that changes by less than this gets one key.
LEAST_CHANGE = 4e-6


@dataclass
class Solved:
    """Names everything by its id, so that it outlasts the open file."""

    tracks: dict[str, Tracks] = field(default_factory=dict)
    miss: ActionMiss = field(default_factory=lambda: {"bone": "", "distance": 0.0})


class Solver:
    def __init__(self, character: PreparedCharacter, job: ActionsJob) -> None:
        self._character, self._job = character, job
        armatures, actions = character.armatures, job["actions"]
        rig_at_rest = character.rig.matrix_world.copy()
        posers = [Poser(item, armatures, actions[0]["poses"]) for item in armatures.all]
        self.posers = posers[:1] + [
            poser for poser in posers[1:] if any(poser.is_moved_on(frames_of(each["poses"])) for each in actions)
        ]
        for item in character.objects:
            character.scene.collection.objects.unlink(item)
        character.play({"kind": "actions", "bindings": [], "tracks": [], "held": job["held"]})
        for poser in self.posers:
            poser.take_control()
        bpy.context.view_layer.update()
        # The armature object gets no keys, so the bones take over its motion.
        self._armature_move = character.rig.matrix_world @ rig_at_rest.inverted_safe()
        self._missed: set[Any] = set()

    def solve_all(self) -> list[Solved]:
        """A bone that the controls cannot put in its place is then keyed directly, in every action."""
        solved = [self._solve(action) for action in self._job["actions"]]
        missed = [
            [bone for bone in poser.item.pose.bones if bone in self._missed and bone not in poser.freed]
            for poser in self.posers
        ]
        if not any(missed):
            return solved
        for poser, bones in zip(self.posers, missed, strict=True):
            poser.free(bones)
        bpy.context.view_layer.update()
        return [self._solve(action) for action in self._job["actions"]]

    def _solve(self, action: GivenAction) -> Solved:
        solved = Solved()
        frames = [frame._replace(armature_move=self._armature_move) for frame in frames_of(action["poses"])]
        for poser in self.posers:
            poses = [self._pose(poser, frame, solved) for frame in with_progress(frames)]
            tracks: Tracks = {channel: [value] for channel, value in poser.switches.items()}
            for bone in poses[0]:
                tracks |= transform_tracks(bone, [pose[bone] for pose in poses])
            solved.tracks[owner_id(poser.item)] = tracks

        for index, (name, key) in enumerate(action["poses"]["morphs"]):
            block = self._character.objects_by_id[name].data.shape_keys.key_blocks[key]
            tracks = solved.tracks.setdefault(owner_id(block.id_data), {})
            tracks[block.path_from_id("value"), 0] = [frame.weights[index] for frame in frames]
        for tracks in solved.tracks.values():
            tracks |= {channel: own[:1] for channel, own in tracks.items() if max(own) - min(own) < LEAST_CHANGE}
        return solved

    def _pose(self, poser: Poser, frame: GivenFrame, solved: Solved) -> dict[Any, Any]:
        locals_, misses = poser.pose(frame)
        for bone, distance in misses.items():
            if distance > self._job["tolerance"]:
                self._missed.add(bone)
            if distance > solved.miss["distance"]:
                solved.miss = {"bone": poser.name_of(bone), "distance": distance}
        return locals_
