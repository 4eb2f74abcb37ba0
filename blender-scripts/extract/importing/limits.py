"""Refuses a file that is over the project's limits, before the importer spends minutes on it."""

import math

from ..protocol.answers import RefusalError
from ..protocol.importing import Importing

# Blender can hold no other rate.
SLOWEST_RATE, FASTEST_RATE = 0.01, 30_000


def check_bones(bones: int, limits: Importing) -> None:
    if bones > limits["mostBones"]:
        raise RefusalError({"kind": "too-many-bones", "bones": bones, "limit": limits["mostBones"]})


def check_length(take: str, length: float, fps: float, limits: Importing) -> None:
    """`length` is in the file's frames. A clip may keep those or take the game's, so the smaller count is checked."""
    frames = math.floor(length * min(1, (limits["fps"] or fps) / fps)) + 1
    if frames > limits["mostFrames"]:
        raise RefusalError({"kind": "take-too-long", "take": take, "frames": frames, "limit": limits["mostFrames"]})
