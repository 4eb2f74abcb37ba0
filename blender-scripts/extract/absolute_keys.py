"""Absolute shape keys are played along a curve by their Evaluation Time. Each point of it is a blend of four keys."""

from bisect import bisect_left
from typing import Any

import numpy as np
from numpy.typing import NDArray

TENSIONS = {"KEY_CARDINAL": 0.71, "KEY_CATMULL_ROM": 0.5}


def weight_of(block: Any) -> float:
    """Returns how much of a shape key the mesh has, whether the keys are relative or absolute."""
    keys = block.id_data
    return block.value if keys.use_relative else float(_weights(keys)[keys.key_blocks.find(block.name)])


def make_relative(keys: Any) -> None:
    """Lets each key be read by itself."""
    keys.use_relative = True
    for block in keys.key_blocks:
        block.relative_key, block.vertex_group, block.mute = keys.reference_key, "", False


def _weights(keys: Any) -> NDArray[Any]:
    blocks = keys.key_blocks
    frames = [block.frame for block in blocks]
    time = min(max(keys.eval_time, frames[0]), frames[-1])
    after = min(max(bisect_left(frames, time), 1), len(frames) - 1)
    span = frames[after] - frames[after - 1]
    share = (time - frames[after - 1]) / span if span > 0 else 1.0
    first, second = (_basis(blocks[index].interpolation, share) for index in (after - 1, after))
    around = np.arange(after - 2, after + 2).clip(0, len(frames) - 1)
    return np.bincount(around, first + (second - first) * share, len(frames))


def _basis(interpolation: str, t: float) -> NDArray[Any]:
    if interpolation == "KEY_BSPLINE":
        return np.array([(1 - t) ** 3, 3 * t**3 - 6 * t**2 + 4, -3 * t**3 + 3 * t**2 + 3 * t + 1, t**3]) / 6
    if interpolation not in TENSIONS:
        return np.array([0, 1 - t, t, 0])
    # This is a Hermite curve, whose tangent at each key is the chord between its neighbours, times the tension.
    leaving, arriving = TENSIONS[interpolation] * t * (1 - t) ** 2, TENSIONS[interpolation] * t * t * (t - 1)
    eased = t * t * (3 - 2 * t)
    return np.array([-leaving, 1 - eased - arriving, eased + leaving, arriving])
