"""The `inspect` job reports a character's bones, objects and actions, and the digests that the cache keys on.

`src/pipeline/sources/blend/interpret-inspection.ts` decides what these facts mean.
"""

import hashlib
from functools import cache
from typing import Any

import bpy
import numpy as np

from . import playback, versions
from .absolute_keys import weight_of
from .bindings import BoundPart
from .boxes import box_facts
from .character import PreparedCharacter, channel_label
from .character_fingerprints import motion_fingerprint, placement_fingerprint
from .curves import Channel
from .dependencies import constraint_actions, drivers_of, linked_blocks, skinning_armatures, with_dependencies
from .drivers import invalid_drivers, reads_frame
from .geometry import VertexWeights, WeightReader, flat_matrix, morph_targets, shape_keys_of, vertex_weights
from .live_values import LiveValues
from .lost_channels import lost_channels
from .model_fingerprints import model_fingerprints
from .owners import owner_id, owner_name
from .properties import VISIBILITY
from .protocol.inspection import (
    ActionFacts,
    ChannelFacts,
    ChannelSet,
    InspectionFacts,
    ObjectFacts,
    OwnerFacts,
    PartFacts,
)
from .simulation import simulations_of
from .skin_facts import skin_facts_of
from .visibility import HIDING_PATHS, path_as_saved

# Blender leaves a vertex where it is if its weights add up to less than this.
LEAST_WEIGHT = 1e-4

# The data-blocks that a part moves, and the channels that it keys.
ChannelSetKey = tuple[tuple[Any, ...], tuple[Channel, ...]]


def inspect(character: PreparedCharacter, with_model: bool) -> InspectionFacts:
    in_constraints = constraint_actions(character.owners)
    parts: dict[Any, list[PartFacts]] = {action: [] for action in character.actions.values()}
    # Most actions key the same channels, so each set of channels is described once and the parts refer to it by index.
    set_indices: dict[ChannelSetKey, int] = {}
    for bound in character.bound_parts:
        index = set_indices.setdefault((tuple(bound.owners), bound.part.channels), len(set_indices))
        parts[bound.part.action].append(_describe_part(bound, index))
    channel_sets = [_describe_channel_set(character, key) for key in set_indices]
    weights = cache(vertex_weights)
    bones = character.armatures.describe(character.objects, weights)
    values = LiveValues(character)
    return {
        "world": flat_matrix(character.rig.matrix_world),
        "bones": bones,
        "objects": [_describe_object(character, item, weights, with_model) for item in character.objects],
        "owners": [_describe_owner(character, owner) for owner in character.owners],
        "actions": [_describe_action(action, parts[action], action in in_constraints) for action in parts],
        "channelSets": channel_sets,
        "savedValues": {label: held.saved for label, held in character.held.items()},
        "values": list(values.describe()),
        "lostChannels": list(lost_channels(character, values)),
        "failedDrivers": invalid_drivers(character),
        "motion": motion_fingerprint(character, weights, values),
        "model": model_fingerprints(character, bones, weights) if with_model else None,
    }


def _describe_object(character: PreparedCharacter, item: Any, weights: WeightReader, with_model: bool) -> ObjectFacts:
    skinned = item.type in ("MESH", "CURVES") and bool(character.armatures.skinning(item))
    keys = shape_keys_of(item)
    return {
        "id": item.name_full,
        "name": item.name,
        "world": flat_matrix(item.matrix_world),
        "skinned": skinned,
        "hasUnweighted": skinned
        and with_model
        and item.type == "MESH"
        and _has_unweighted(character, item, weights(item.data)),
        "isKeyed": any(item in bound.owners and bound.elsewhere is None for bound in character.bound_parts),
        "drivenPaths": [curve.data_path for curve in drivers_of(item)],
        "hasConstraints": bool(item.constraints),
        "hasVertexParent": item.parent_type.startswith("VERTEX"),
        "hasDeformers": not skinned and any(_follows_motion(character, modifier) for modifier in item.modifiers),
        "skinFacts": skin_facts_of(character, item),
        "simulations": list(simulations_of(item)),
        "shape": _shape_digest(item, weights)
        if item.type == "MESH" and (with_model or not item.data.library)
        else None,
        "placement": None if skinned else placement_fingerprint(character, item, weights),
        "morphs": [{"name": block.name, "value": weight_of(block)} for block in morph_targets(keys)],
        "hasDrivenMorphs": bool(drivers_of(keys)),
        "box": box_facts(item) if item in character.boxes else None,
    }


def _follows_motion(character: PreparedCharacter, modifier: Any) -> bool:
    """The armature object by itself, as a Mirror modifier's centre, does not count."""
    targets = [block for block in linked_blocks(modifier) if isinstance(block, bpy.types.Object)]
    reads_bones = modifier.type == "ARMATURE" or getattr(modifier, "subtarget", "")
    reached, _ = with_dependencies([each for each in targets if each != character.rig or reads_bones], True)
    return modifier.show_viewport and any(block in character.owners for block in reached)


def _shape_digest(item: Any, weights: WeightReader) -> str:
    arrays = (versions.read_positions(item.data), *weights(item.data))
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def _has_unweighted(character: PreparedCharacter, item: Any, weights: VertexWeights) -> bool:
    deforming = np.flatnonzero(list(map(bool, character.armatures.bones_of_groups(item, item.vertex_groups.keys()))))
    vertices = np.repeat(np.arange(len(weights.counts)), weights.counts)
    weighted = vertices[(weights.weights > LEAST_WEIGHT) & np.isin(weights.groups, deforming)]
    return not np.bincount(weighted, minlength=len(weights.counts)).all()


def _describe_owner(character: PreparedCharacter, owner: Any) -> OwnerFacts:
    is_armature = getattr(owner, "type", None) == "ARMATURE" and owner not in character.armatures.all[1:]
    saved = character.saved_playback[owner]
    return {
        "id": owner_id(owner),
        "name": owner_name(owner),
        "isAttacker": owner == character.attacker,
        "onlyDeforms": owner not in character.movers,
        "onlyShades": owner in character.shading,
        "skinsObjects": is_armature and any(owner in skinning_armatures(item) for item in bpy.data.objects),
        "followsFrame": any(map(reads_frame, drivers_of(owner))),
        "active": playback.describe_active_action(saved),
        "mixing": repr(list(saved.mixing.values())),
        "tracks": playback.describe_tracks(owner, saved),
    }


def _describe_action(action: Any, parts: list[PartFacts], in_constraint: bool) -> ActionFacts:
    return {
        "id": action.name_full,
        "name": action.name,
        "library": action.library.name if action.library else None,
        "manualRange": (action.frame_start, action.frame_end) if action.use_frame_range else None,
        "cyclic": action.use_cyclic,
        "inConstraint": in_constraint,
        "markers": [{"name": marker.name, "frame": marker.frame} for marker in action.pose_markers],
        "parts": parts,
    }


def _describe_part(bound: BoundPart, channel_set: int) -> PartFacts:
    part = bound.part
    return {
        "slot": part.slot_id,
        "slotName": part.slot.name_display if part.slot else None,
        "owners": [owner_id(owner) for owner in bound.owners],
        "assigned": bound.assigned,
        "elsewhere": bound.elsewhere,
        "curveCount": len(part.curves),
        "digest": part.keys.digest,
        "timing": part.keys.timing,
        "channelSet": channel_set,
    }


def _describe_channel_set(character: PreparedCharacter, key: ChannelSetKey) -> ChannelSet:
    owners, channels = key
    described = (_describe_unusual_channel(character, owner, channel) for owner in owners for channel in channels)
    return {
        "unusual": [facts for facts in described if facts],
        "rotationModePaths": [path for path, _ in channels if path.endswith("rotation_mode")],
    }


def _describe_unusual_channel(character: PreparedCharacter, owner: Any, channel: Channel) -> ChannelFacts | None:
    """Returns None for an ordinary channel, which sets a value that Blender uses and that has a safe default."""
    path = channel[0]
    if path in HIDING_PATHS and owner in character.instanced and not character.is_hiding(owner, path):
        return None  # It is among the lost channels.
    if VISIBILITY.fullmatch(path) and not character.is_hiding(owner, path):
        return {"path": path_as_saved(path), "owner": owner_id(owner), "target": "visibility", "savedValue": None}
    found = character.binder.property_of(owner, channel)
    if found is None:
        return {"path": path, "owner": owner_id(owner), "target": "absent", "savedValue": None}
    label = channel_label(owner, channel, found)
    saved_value = label if label in character.held else None
    if found.is_for_other_rotation_mode():
        return {"path": path, "owner": owner_id(owner), "target": "other-rotation-mode", "savedValue": saved_value}
    if saved_value is not None:
        return {"path": path, "owner": owner_id(owner), "target": "value", "savedValue": saved_value}
    return None
