"""Evaluates an FBX curve. Blender's importer would join its keys with straight lines, whatever their tangents."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .fbx_clock import Clock
from .fbx_tree import value_of

# The bits of a key's flags.
CONSTANT, LINEAR, CUBIC = 0x2, 0x4, 0x8
HOLDS_NEXT, TCB = 0x100, 0x200
WEIGHTED_RIGHT, WEIGHTED_NEXT_LEFT = 0x1000000, 0x2000000
WHOLE_WEIGHT = 9999
# Ticks do not divide into every frame rate, so a key this near a frame is on it.
FRAME_DECIMALS = 3
BISECTIONS = 30


@dataclass
class Curve:
    frames: NDArray[Any]
    values: NDArray[Any]
    flags: NDArray[Any]
    # For each key, the two tangents of the stretch after it: their slopes for each frame, and their shares of its time.
    slopes: NDArray[Any]
    weights: NDArray[Any]

    def at(self, frames: NDArray[Any]) -> NDArray[Any]:
        result = np.interp(frames, self.frames, self.values)
        is_between = (frames > self.frames[0]) & (frames < self.frames[-1]) & ~np.isin(frames, self.frames)
        if is_between.any():
            key = np.searchsorted(self.frames, frames[is_between]) - 1
            flags = self.flags[key]
            held = self.values[key + (flags & HOLDS_NEXT > 0)]
            shaped = [held, self._cubic(key, frames[is_between])]
            result[is_between] = np.select([flags & CONSTANT > 0, flags & CUBIC > 0], shaped, result[is_between])
        return result

    def _cubic(self, key: NDArray[Any], frames: NDArray[Any]) -> NDArray[Any]:
        length = self.frames[key + 1] - self.frames[key]
        leaving, arriving = self.weights[key].T
        share = (frames - self.frames[key]) / length
        along = np.full(len(key), 0.5)
        for step in range(2, BISECTIONS):
            along += np.sign(share - _bezier(0, leaving, 1 - arriving, 1, along)) * 0.5**step
        start, end = self.values[key], self.values[key + 1]
        rise, fall = (self.slopes[key] * self.weights[key]).T * length
        return _bezier(start, start + rise, end - fall, end, along)


def read_curve(item: Any, clock: Clock) -> Curve | None:
    """Returns None for a curve with no keys."""
    ticks = np.array(value_of(item, b"KeyTime") or [], dtype=float)
    if len(ticks) == 0:
        return None
    frames, kept = np.unique(frames_of(ticks, clock), return_index=True)
    values = np.array(value_of(item, b"KeyValueFloat"), dtype=float)[kept]

    # Keys in a row share one set of attributes.
    counts = value_of(item, b"KeyAttrRefCount") or [len(ticks)]
    shared = np.minimum(np.searchsorted(np.cumsum(counts), kept, side="right"), len(counts) - 1)
    flags = np.array(value_of(item, b"KeyAttrFlags") or [LINEAR], dtype=np.int64)[shared]
    data = np.array(value_of(item, b"KeyAttrDataFloat") or [0] * 4 * len(counts), np.float32).reshape(-1, 4)[shared]
    slopes = data[:, :2].astype(float) / clock.fps
    if len(frames) > 1 and (is_tcb := flags & TCB > 0).any():
        # Such a key holds its tension, continuity and bias in place of slopes. Only the tension is followed.
        smooth = np.gradient(values, frames) * (1 - np.where(is_tcb, data[:, 0], 0))
        slopes[is_tcb] = np.column_stack((smooth, np.roll(smooth, -1)))[is_tcb]
    # The third number's bits are two weights.
    stated = data[:, 2].copy().view("<u2").reshape(-1, 2) / WHOLE_WEIGHT
    weights = np.where(flags[:, None] & [WEIGHTED_RIGHT, WEIGHTED_NEXT_LEFT], stated, 1 / 3)
    return Curve(frames, values, flags, slopes, weights)


def frames_of(ticks: Any, clock: Clock) -> NDArray[Any]:
    return np.round(np.array(ticks, dtype=float) / clock.ticks_per_frame, FRAME_DECIMALS)


def _bezier(a: Any, b: Any, c: Any, d: Any, along: NDArray[Any]) -> NDArray[Any]:
    rest = 1 - along
    return rest**3 * a + 3 * rest**2 * along * b + 3 * rest * along**2 * c + along**3 * d
