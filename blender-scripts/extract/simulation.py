"""Runs cloth and soft bodies for one clip. Each starts well before the clip, so no clip depends on another."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .character import PreparedCharacter
from .dependencies import with_dependencies
from .hair import is_hair
from .instances import shape_of
from .progress import with_progress
from .protocol.inspection import SimulationFacts
from .protocol.jobs import Simulation
from .sampling import TakePlayer
from .skin_facts import SIMULATIONS

BAKED_TYPES = ("CLOTH", "SOFT_BODY")
SETTLING_FRAMES = 120

# Gives how far the simulation has moved an object's vertices on a frame, or None if it has not simulated the object.
Offsets = Callable[[Any, float], NDArray[Any] | None]


def simulations_of(item: Any) -> Iterator[SimulationFacts]:
    for modifier in (modifier for modifier in item.modifiers if modifier.show_viewport):
        if is_hair(modifier):
            if modifier.particle_system.use_hair_dynamics:
                yield {"name": modifier.name, "type": "HAIR_DYNAMICS"}
        elif modifier.type in SIMULATIONS and modifier.type != "COLLISION":
            yield {"name": modifier.name, "type": modifier.type}
    if item.rigid_body and item.rigid_body.type == "ACTIVE":
        yield {"name": "Rigid Body", "type": "RIGID_BODY"}


def link_colliders(character: PreparedCharacter) -> list[Any]:
    """Returns the Collision modifiers of the model, and of the helpers that follow its rig. A floor does not count."""
    found = [each for item in bpy.data.objects for each in item.modifiers if each.type == "COLLISION"]
    own = [each for each in found if character.rig in with_dependencies([each.id_data], True)[1]]
    for item in (each.id_data for each in own):
        item.hide_viewport = False
        if item not in character.scene.collection.objects.values():
            character.scene.collection.objects.link(item)
    return own


def simulate(player: TakePlayer, modifiers: list[Any], span: Simulation) -> Offsets:
    """`player` must write back, as Blender runs a soft body only then. The modifiers are left off."""
    first, last = math.floor(span["first"]), math.ceil(span["last"])
    items = list(dict.fromkeys(each.id_data for each in modifiers if each.type in BAKED_TYPES))

    def shapes_from(start: int) -> list[list[NDArray[Any]]]:
        shapes = []
        for frame in with_progress(range(start, last + 1)):
            player.go_to(frame)
            if frame >= first:
                shapes.append([shape_of(item.evaluated_get(player.depsgraph), player.depsgraph)[0] for item in items])
        return shapes

    still = shapes_from(first)
    player.go_to(first - SETTLING_FRAMES - 1)
    for modifier in modifiers:
        if modifier.type in BAKED_TYPES:
            _give_new_cache(modifier, first - SETTLING_FRAMES, last)
        modifier.show_viewport = True
    moving = shapes_from(first - SETTLING_FRAMES)
    for modifier in modifiers:
        modifier.show_viewport = False

    tables = {
        item: np.array([ours[index] - theirs[index] for ours, theirs in zip(moving, still, strict=True)])
        for index, item in enumerate(items)
        if len({len(shapes[index]) for shapes in (*moving, *still)}) == 1
    }
    return lambda item, frame: _offsets_on(tables[item], frame, span) if item in tables else None


def _give_new_cache(modifier: Any, first: int, last: int) -> None:
    """The artist's cache may be baked, or be on disk. To change that cache's settings would delete its files."""
    with bpy.context.temp_override(point_cache=modifier.point_cache):
        bpy.ops.ptcache.add()
    modifier.point_cache.frame_start, modifier.point_cache.frame_end = first, last


def _offsets_on(table: NDArray[Any], frame: float, span: Simulation) -> NDArray[Any]:
    def between_frames(at: float) -> NDArray[Any]:
        row = at - math.floor(span["first"])
        before, after = table[math.floor(row)], table[min(math.floor(row) + 1, len(table) - 1)]
        return before + (after - before) * (row % 1)

    start, end = span["loopStart"], span["last"]
    if start is None or not start < frame <= end:
        return between_frames(frame)
    # A loop must end as it starts, so the gap between its ends is taken out little by little.
    share = (frame - start) / (end - start)
    return between_frames(frame) - (between_frames(end) - between_frames(start)) * share * share * (3 - 2 * share)
