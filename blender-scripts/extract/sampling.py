"""The `sample` job steps through a take and reads the poses that Blender evaluates."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from . import playback
from .absolute_keys import weight_of
from .character import PreparedCharacter
from .drivers import invalid_drivers
from .live_values import LiveValues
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
    nothing of one take can reach the next. Scripts and simulations read the original data, so they get
    the graph that does write back, and `JobRunner` opens the file again afterwards.
    """

    def __init__(
        self, character: PreparedCharacter, job: PlayingJob, still: Iterable[Any] = (), writes_back: bool = False
    ) -> None:
        """The data-blocks in `still` do not play their part of the take."""
        self._scene = character.scene
        writes_back |= job["document"]["scripts"]
        character.play(job["take"])
        for block in still:
            playback.play(block)
        layers = character.scene.view_layers
        if not writes_back:
            layers.new("Clipwright")
        for layer in list(layers)[:-1]:
            layers.remove(layer)
        if writes_back:
            layers[0].update()

        # In a dependency cycle, some bones lag one evaluation behind. A jump from the rest pose shows whether any do.
        probe = job["probeFrame"]
        self._evaluate(probe)
        self.depsgraph = layers[0].depsgraph
        self._rig = character.rig.evaluated_get(self.depsgraph)
        self._bones = self._rig.pose.bones
        self._joined = [(item.evaluated_get(self.depsgraph), names) for item, _, names in character.armatures.joined]
        self._names = [*self._bones.keys(), *(name for _, names in self._joined for name in names)]
        # Blender stores matrices column by column, so these are transposed, and multiply in reverse.
        self.poses = np.empty((len(self._names), 4, 4), np.float32)
        self._read_poses()
        self._lags = bool(self._moved_by_evaluating(probe).any())
        self.unsettled = np.zeros(len(self._names), np.bool_)

    def bone_indices(self, names: list[str]) -> list[int]:
        index_of = {name: index for index, name in enumerate(self._names)}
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
        """The poses of the other armatures, and of their bones, are made relative to the rig too."""
        end = len(self._bones)
        self._bones.foreach_get("matrix", self.poses[:end].ravel())
        for item, names in self._joined:
            own = self.poses[end : end + len(names)]
            own[0] = np.eye(4)
            item.pose.bones.foreach_get("matrix", own[1:].ravel())
            own[:] = _multiply(own, np.array((self._rig.matrix_world.inverted_safe() @ item.matrix_world).col[:]))
            end += len(names)

    def carry(self, poses: NDArray[Any], carrier: str) -> NDArray[Any]:
        """Moves the poses as the rig's bone moves its skin."""
        bone = self._bones[carrier]
        return _multiply(poses, np.array((bone.matrix @ bone.bone.matrix_local.inverted_safe()).col[:]))


def sample(character: PreparedCharacter, job: SampleJob, live: LiveValues | None) -> tuple[SampleResult, bytes]:
    """The payload has each frame's world matrices (armature, bones, objects), and then each frame's numbers.

    Those are its morph weights and then its other values, which `live` reads.
    """
    frames = job["frames"]
    player = TakePlayer(character, job)
    depsgraph = player.depsgraph
    wanted = np.array(player.bone_indices(job["bones"]), np.intp)
    placed = [
        item.evaluated_get(depsgraph)
        for item in (character.rig, *(character.objects_by_id[name] for name in job["objects"]))
    ]
    morphs = [
        character.objects_by_id[name].data.shape_keys.evaluated_get(depsgraph).key_blocks[key]
        for name, key in job["morphs"]
    ]

    poses = np.empty((FRAMES_IN_BATCH, len(wanted), 4, 4), np.float32)
    worlds = np.empty((FRAMES_IN_BATCH, len(placed), 4, 4), np.float32)
    clipped: set[str] = set()
    read_values = live.reader(job["values"], depsgraph, clipped) if live else list
    carried = [(job["bones"].index(name), carrier) for name, carrier in job["carriers"].items()]
    weights = np.empty((len(frames), len(morphs) + sum(value["width"] for value in job["values"])), "<f4")
    batches: list[bytes] = []
    for index, frame in enumerate(with_progress(frames)):
        player.go_to(frame)
        row = index % FRAMES_IN_BATCH
        poses[row] = player.poses[wanted]
        for bone, carrier in carried:
            poses[row, bone] = player.carry(poses[row, bone], carrier)
        worlds[row] = [placement_of(character, item, depsgraph).col[:] for item in placed]
        weights[index] = [*map(weight_of, morphs), *read_values()]
        if row == FRAMES_IN_BATCH - 1 or index == len(frames) - 1:
            batches.append(_world_matrices(poses[: row + 1], worlds[: row + 1]))

    unsettled = [name for name, moves in zip(job["bones"], player.unsettled[wanted], strict=True) if moves]
    result: SampleResult = {
        "unsettled": unsettled,
        "failedDrivers": invalid_drivers(character, depsgraph),
        "clippedMaterials": sorted(clipped),
    }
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
