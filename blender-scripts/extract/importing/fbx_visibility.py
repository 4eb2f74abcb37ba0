"""Keys the visibility of an FBX file's meshes, which Blender's importer does not read."""

from typing import Any

import numpy as np

from .fbx_baking import PlayedTake, frames_to_key, values_of
from .fbx_takes import Channel

HIDING = "hide_render"


def key_visibility(item: Any, take: PlayedTake, channel: Channel) -> None:
    """The keys go into the object's active action."""
    frames = frames_to_key(take, [channel])
    hidden = values_of(take, channel, frames, float(not item.hide_viewport)) <= 0
    is_needed = np.append(True, hidden[1:] != hidden[:-1])
    is_needed[-1] = True
    for frame, is_hidden in zip(frames[is_needed].tolist(), hidden[is_needed].tolist(), strict=True):
        setattr(item, HIDING, is_hidden)
        item.keyframe_insert(HIDING, frame=frame)
