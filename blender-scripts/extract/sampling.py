"""The `sample` job steps through a take and reads the poses that Blender evaluates."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from . import playback
from .character import PreparedCharacter
from .drivers import invalid_drivers
from .progress import with_progress
from .protocol.jobs import PlayingJob, SampleJob
from .protocol.sampling import SampleResult

# This distance, in Blender units, is more than rounding can move a bone between two evaluations of one frame.
UNSETTLED_DISTANCE = 1e-5
MOST_EVALUATIONS = 12
# Poses are put in world space this many at a time, so that a long take needs little more memory than its payload.
FRAMES_IN_BATCH = 256
Z_UP_TO_Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


class TakePlayer:
    """Evaluates a take in a view layer of its own.

    A new layer has a new dependency graph, which copies the data and never writes back to it. So
    nothing of one take can reach the next. Scripts read the original data, so they get the graph
    that does write back, and `JobRunner` opens the file again afterwards.
    """

    def __init__(self, character: PreparedCharacter, job: PlayingJob, still: Iterable[Any] = ()) -> None:
        """The data-blocks in `still` do not play their part of the take."""
        self._scene = character.scene
        character.play(job["take"])
        for block in still:
            playback.play(block)
        layers = character.scene.view_layers
        if not job["document"]["scripts"]:
            layers.new("Clipwright")
        for layer in list(layers)[:-1]:
            layers.remove(layer)
        if job["document"]["scripts"]:
            layers[0].update()

        # In a dependency cycle, some bones lag one evaluation behind. A jump from the rest pose shows whether any do.
        probe = job["probeFrame"]
        self._evaluate(probe)
        self.depsgraph = layers[0].depsgraph
        self._bones = character.rig.evaluated_get(self.depsgraph).pose.bones
        # Blender stores matrices column by column, so these are transposed, and multiply in reverse.
        self.poses = np.empty((len(self._bones), 4, 4), np.float32)
        self._read_poses()
        self._lags = bool(self._moved_by_evaluating(probe).any())
        self.unsettled = np.zeros(len(self._bones), np.bool_)

    def bone_indices(self, names: list[str]) -> list[int]:
        index_of = {name: index for index, name in enumerate(self._bones.keys())}
        return [index_of[name] for name in names]

    def go_to(self, frame: float) -> None:
        """Evaluates the frame until the pose settles, so that the pose does not depend on the frame before."""
        self._evaluate(frame)
        self._read_poses()
        for tries in range(MOST_EVALUATIONS if self._lags else 0):
            moved = self._moved_by_evaluating(frame)
            if not moved.any():
                break
            if tries == MOST_EVALUATIONS - 1:
                self.unsettled |= moved

    def _moved_by_evaluating(self, frame: float) -> NDArray[Any]:
        before = self.poses.copy()
        self._evaluate(frame)
        self._read_poses()
        return np.abs(self.poses - before).max(axis=(1, 2)) > UNSETTLED_DISTANCE

    def _evaluate(self, frame: float) -> None:
        whole = math.floor(frame)
        self._scene.frame_set(whole, subframe=frame - whole)

    def _read_poses(self) -> None:
        self._bones.foreach_get("matrix", self.poses.ravel())


def sample(character: PreparedCharacter, job: SampleJob) -> tuple[SampleResult, bytes]:
    """The payload has each frame's world matrices (armature, bones, objects), and then each frame's morph weights."""
    frames = job["frames"]
    player = TakePlayer(character, job)
    depsgraph = player.depsgraph
    by_id = {item.name_full: item for item in character.objects}
    wanted = np.array(player.bone_indices(job["bones"]), np.intp)
    placed = [item.evaluated_get(depsgraph) for item in (character.rig, *(by_id[name] for name in job["objects"]))]
    morphs = [by_id[name].data.shape_keys.evaluated_get(depsgraph).key_blocks[key] for name, key in job["morphs"]]

    poses = np.empty((FRAMES_IN_BATCH, len(wanted), 4, 4), np.float32)
    worlds = np.empty((FRAMES_IN_BATCH, len(placed), 4, 4), np.float32)
    weights = np.empty((len(frames), len(morphs)), "<f4")
    batches: list[bytes] = []
    for index, frame in enumerate(with_progress(frames)):
        player.go_to(frame)
        row = index % FRAMES_IN_BATCH
        poses[row] = player.poses[wanted]
        worlds[row] = [placement_of(character, item, depsgraph).col[:] for item in placed]
        weights[index] = [block.value for block in morphs]
        if row == FRAMES_IN_BATCH - 1 or index == len(frames) - 1:
            batches.append(_world_matrices(poses[: row + 1], worlds[: row + 1]))

    unsettled = [name for name, moves in zip(job["bones"], player.unsettled[wanted], strict=True) if moves]
    result: SampleResult = {"unsettled": unsettled, "failedDrivers": invalid_drivers(character)}
    return result, b"".join([*batches, weights.tobytes()])


def _world_matrices(poses: NDArray[Any], worlds: NDArray[Any]) -> bytes:
    """Each frame's `worlds` starts with the armature's, and its `poses` are relative to that."""
    armature = worlds[:, :1]
    nodes = np.concatenate([armature, _multiply(poses, armature), worlds[:, 1:]], axis=1)
    return np.ascontiguousarray(nodes[..., :3], "<f4").tobytes()


def placement_of(character: PreparedCharacter, evaluated: Any, depsgraph: Any) -> Any:
    """Returns the object's world matrix. For the victim of a throw, the matrix is relative to the attacker's bone."""
    if not character.attacker:
        return evaluated.matrix_world
    attacker = character.attacker.evaluated_get(depsgraph)
    location, rotation, _ = (attacker.matrix_world @ attacker.pose.bones[character.origin_bone].matrix).decompose()
    # A bone's Y axis is up in the game, so it stands for Blender's Z here.
    return (Matrix.LocRotScale(location, rotation, None) @ Z_UP_TO_Y_UP).inverted() @ evaluated.matrix_world


def _multiply(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """Multiplies matrices by hand, because a BLAS product can round differently from one processor to the next."""
    if np.array_equal(right, np.broadcast_to(np.eye(4), right.shape)):
        return left
    wide = left.astype(np.float64)
    return np.sum([wide[..., row, None] * right[..., None, row, :] for row in range(4)], axis=0)
