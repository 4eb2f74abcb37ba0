"""The `skin` job steps through a take and reads the meshes that Blender evaluates, and the curves of bendy bones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .character import PreparedCharacter
from .dependencies import drivers_of
from .geometry import flat_matrix, shape_keys_of, words
from .instances import shape_of
from .progress import with_progress
from .protocol.jobs import SkinJob
from .protocol.sampling import SkinResult
from .sampling import TakePlayer, placement_of
from .simulation import BAKED_TYPES, Offsets, link_colliders, simulate
from .stage import Stage


def deform(stage: Stage, job: SkinJob) -> tuple[SkinResult, bytes]:
    """`src/pipeline/sources/common/deformed.ts` names the arrays of the payload."""
    character, span = stage.character, job["simulation"]
    simulations = [*stage.enabled_of_types(BAKED_TYPES, job["meshes"]), *link_colliders(character)] if span else []
    # Without morphs, the model has each shape key at its value at rest.
    all_keys = [] if job["morphs"] else [keys for item in character.objects if (keys := shape_keys_of(item))]
    still = [keys for keys in all_keys if keys not in character.referenced]
    drivers = [curve for keys in still for curve in drivers_of(keys) if not curve.mute]
    for curve in drivers:
        curve.mute = True
    try:
        player = TakePlayer(character, job, still, writes_back=span is not None)
        return _read_frames(character, player, job, simulate(player, simulations, span) if span else None)
    finally:
        for curve in drivers:
            curve.mute = False


def _read_frames(
    character: PreparedCharacter, player: TakePlayer, job: SkinJob, offsets: Offsets | None
) -> tuple[SkinResult, bytes]:
    depsgraph = player.depsgraph
    meshes = [character.objects_by_id[name].evaluated_get(depsgraph) for name in job["meshes"]]
    places = filter(None, map(character.armatures.bone_named, job["bendyBones"]))
    bones = [armature.evaluated_get(depsgraph).pose.bones[name] for armature, name in places]
    segment_counts = [bone.bone.bbone_segments if bone.bone.bbone_segments > 1 else 0 for bone in bones]
    ends = [(bone, end) for bone, count in zip(bones, segment_counts, strict=True) if count for end in range(count + 1)]
    from_rest = [bone.bbone_segment_matrix(end, rest=True).inverted_safe() for bone, end in ends]
    lengths = np.array([bone.bone.length for bone, _ in ends], np.float32)

    vertex_counts: list[list[int]] = []
    checksums: list[list[int]] = []
    chunks: list[bytes] = []
    for frame in with_progress(job["frames"]):
        player.go_to(frame)
        bends = [bone.bbone_segment_matrix(end) @ back for (bone, end), back in zip(ends, from_rest, strict=True)]
        chunks.append(words(_in_bone_lengths(bends, lengths)))
        shapes = [shape_of(item, depsgraph) for item in meshes]
        vertex_counts.append([len(points) for points, _ in shapes])
        checksums.append([checksum for _, checksum in shapes])
        for item, (points, _) in zip(meshes, shapes, strict=True):
            swing = offsets(item.original, frame) if offsets else None
            shown = points + swing if swing is not None and swing.shape == points.shape else points
            chunks.append(words(np.array(flat_matrix(placement_of(character, item, depsgraph))), shown))
    result: SkinResult = {"vertexCounts": vertex_counts, "faceChecksums": checksums, "segmentCounts": segment_counts}
    return result, b"".join(chunks)


def _in_bone_lengths(matrices: list[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """Returns each matrix's three axes and then its position, which is divided by the length of its bone."""
    columns = np.array(matrices, np.float32).reshape(-1, 4, 4)[:, :3].transpose(0, 2, 1)
    columns[:, 3] /= lengths[:, None]
    return columns
