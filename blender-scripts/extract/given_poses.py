"""Works out where given poses put a character's armatures, bones and objects."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mathutils import Matrix

from .armatures import Armatures
from .packed_numbers import unpack_numbers
from .protocol.jobs import GivenPoses

IDENTITY = Matrix.Identity(4).freeze()
AFFINE = 12


class GivenFrame(NamedTuple):
    # By their names in the skeleton: what takes each bone from its world matrix at rest to the one that it is given.
    moves: dict[str, Any]
    armature_move: Any
    # In the order of the given objects, and of the given morphs.
    worlds: list[Any]
    weights: list[float]


def frames_of(poses: GivenPoses) -> Iterator[GivenFrame]:
    bones = poses["bones"]
    end = (1 + len(bones) + len(poses["objects"])) * AFFINE
    for row in unpack_numbers(poses["numbers"]).reshape(len(poses["frames"]), -1):
        matrices = [_matrix(rows) for rows in row[:end].reshape(-1, 4, 3).transpose(0, 2, 1).tolist()]
        moves = dict(zip(bones, matrices[1:], strict=False))
        yield GivenFrame(moves, matrices[0], matrices[1 + len(bones) :], row[end:].tolist())


def _matrix(rows: list[list[float]]) -> Any:
    return Matrix((*rows, (0, 0, 0, 1)))


def _parents_first(armature: Any) -> list[Any]:
    return sorted(armature.pose.bones, key=lambda bone: len(bone.parent_recursive))


def pose_from_local(bone: Any, local: Any, parent_pose: Any, invert: bool = False) -> Any:
    """Follows the bone's settings for what it inherits. With `invert`, it gives the local matrix of a pose."""
    rest = bone.bone
    above = {"parent_matrix": parent_pose, "parent_matrix_local": rest.parent.matrix_local} if rest.parent else {}
    return rest.convert_local_to_pose(local, rest.matrix_local, invert=invert, **above)


class PlacedArmature:
    """One of the character's armatures, with the bones that the poses place and the bones above those."""

    def __init__(self, item: Any, armatures: Armatures, poses: GivenPoses) -> None:
        """The armature must be at rest."""
        self.item = item
        self.rest = item.matrix_world.copy()
        self._own_name = next((names[0] for other, _, names in armatures.joined if other == item), None)
        self._carrier = poses["carriers"].get(self._own_name or "")
        self._leaders = poses["leaders"]
        self._names = {bone: armatures.name_of(item, bone.name) or "" for bone in item.pose.bones}
        led = [bone for bone, name in self._names.items() if name in self._leaders]
        wanted = {*led, *(above for bone in led for above in bone.parent_recursive)}
        self.bones = [bone for bone in _parents_first(item) if bone in wanted]

    def world_on(self, frame: GivenFrame) -> Any:
        return (self._move_of(self._own_name, frame) or frame.armature_move) @ self.rest

    def poses_on(self, frame: GivenFrame) -> dict[Any, Any]:
        """Returns each bone's matrix in the armature's space. A bone that has no leader moves with its parent."""
        to_armature = self.world_on(frame).inverted_safe()
        skins: dict[Any, Any] = {None: IDENTITY}
        for bone in self.bones:
            move = self._move_of(self._names[bone], frame)
            skins[bone] = to_armature @ move @ self.rest if move else skins[bone.parent]
        return {bone: skins[bone] @ bone.bone.matrix_local for bone in self.bones}

    def _move_of(self, name: str | None, frame: GivenFrame) -> Any:
        """A carrier's move is left out, since the rig adds it when it deforms the mesh again."""
        move = frame.moves.get(self._leaders.get(name or "", ""))
        carried = frame.moves.get(self._leaders.get(self._carrier or "", ""))
        return frame.armature_move @ carried.inverted_safe() @ move if move and carried else move
