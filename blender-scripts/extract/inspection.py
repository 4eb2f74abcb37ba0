"""The `inspect` job: a staged character's bones, objects and actions, with the digests that the cache keys on."""

import re
from functools import cache
from typing import Any

import bpy

from . import playback
from .bindings import Bound
from .channels import VISIBILITY, find_property
from .character_fingerprints import model_fingerprint, motion_fingerprint, placement_fingerprint
from .dependencies import constraints_of, drivers_of
from .geometry import VertexWeights, WeightReader, flat_matrix, vertex_weights
from .messages import Json
from .stage import Stage, owner_id
from .survey import skinning_armatures

# Blender leaves a vertex where it is when its weights come to less.
LEAST_WEIGHT = 1e-4
COSMETIC = re.compile(rf"{VISIBILITY.pattern}|.*\.(custom_shape\w*|color\..*)|(layers|collections\w*)(\[.*)?")


def inspect(stage: Stage, with_model: bool) -> Json:
    in_constraints = {
        constraint.action
        for owner in stage.owners
        if isinstance(owner, bpy.types.Object)
        for constraint in constraints_of(owner)
        if constraint.type == "ACTION"
    }
    parts: dict[Any, list[Json]] = {action: [] for action in stage.actions.values()}
    verdicts: dict[Any, Json] = {}
    weights = cache(vertex_weights)
    for bound in stage.bound:
        parts[bound.part.action].append(_describe_part(stage, bound, verdicts))
    bones = [_describe_bone(bone) for bone in stage.rig.data.bones]
    return {
        "world": flat_matrix(stage.rig.matrix_world),
        "bones": bones,
        "objects": [_describe_object(stage, item, weights, with_model) for item in stage.objects],
        "owners": [_describe_owner(stage, owner) for owner in stage.owners],
        "actions": [_describe_action(action, parts[action], action in in_constraints) for action in parts],
        "savedValues": {label: saved for label, (_, saved, _) in stage.held.items()},
        "failedDrivers": failed_drivers(stage),
        "motion": motion_fingerprint(stage, weights),
        "model": model_fingerprint(stage, bones, weights) if with_model else None,
    }


def failed_drivers(stage: Stage) -> list[Json]:
    return [
        {
            "label": f"{block.name}: {curve.data_path}",
            "expression": curve.driver.expression,
            "needsPython": curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression,
        }
        for block in stage.owners
        for curve in drivers_of(block)
        if not curve.driver.is_valid
        and not curve.mute
        and not COSMETIC.fullmatch(curve.data_path)
        and find_property(block, (curve.data_path, curve.array_index))
    ]


def _describe_bone(bone: Any) -> Json:
    return {
        "name": bone.name,
        "parent": bone.parent.name if bone.parent else None,
        "deforms": bone.use_deform,
        "bendy": bone.bbone_segments > 1,
        "length": bone.length,
        "rest": flat_matrix(bone.matrix_local),
    }


def _describe_object(stage: Stage, item: Any, weights: WeightReader, with_model: bool) -> Json:
    skinned = item.type == "MESH" and stage.rig in skinning_armatures(item)
    keys = getattr(item.data, "shape_keys", None)
    keyed = any(item in bound.owners and bound.elsewhere is None for bound in stage.bound)
    driven = any(not curve.data_path.startswith("modifiers") for curve in drivers_of(item))
    return {
        "id": item.name_full,
        "name": item.name,
        "world": flat_matrix(item.matrix_world),
        "skinned": skinned,
        "hasUnweighted": skinned and with_model and _has_unweighted(stage, item, weights(item.data)),
        "moves": keyed or driven or bool(item.constraints) or item.parent_type.startswith("VERTEX"),
        "placement": None if skinned else placement_fingerprint(stage, item, weights),
        "morphs": [{"name": block.name, "value": block.value} for block in morph_targets(keys)],
    }


def _has_unweighted(stage: Stage, item: Any, weights: VertexWeights) -> bool:
    bones = stage.rig.data.bones
    deforming = {group.index for group in item.vertex_groups if group.name in bones and bones[group.name].use_deform}
    for row in weights:
        for group, weight in row:
            if weight > LEAST_WEIGHT and group in deforming:
                break
        else:
            return True
    return False


def morph_targets(keys: Any) -> list[Any]:
    return [block for block in keys.key_blocks[1:] if not block.mute] if keys and keys.use_relative else []


def _describe_owner(stage: Stage, owner: Any) -> Json:
    is_other_character = (
        owner != stage.rig
        and getattr(owner, "type", None) == "ARMATURE"
        and (owner == stage.partner or any(owner in skinning_armatures(item) for item in bpy.data.objects))
    )
    return {
        "id": owner_id(owner),
        "name": owner.name,
        "isOtherCharacter": is_other_character,
        **playback.describe(owner, stage.saved[owner]),
    }


def _describe_action(action: Any, parts: list[Json], in_constraint: bool) -> Json:
    return {
        "id": action.name_full,
        "name": action.name,
        "library": action.library.name if action.library else None,
        "manualRange": [action.frame_start, action.frame_end] if action.use_frame_range else None,
        "cyclic": action.use_cyclic,
        "inConstraint": in_constraint,
        "markers": [{"name": marker.name, "frame": marker.frame} for marker in action.pose_markers],
        "parts": parts,
    }


def _describe_part(stage: Stage, bound: Bound, verdicts: dict[Any, Json]) -> Json:
    part = bound.part
    # Most actions key the same channels, and share one verdict on them.
    key = (tuple(bound.owners), part.channels)
    if key not in verdicts:
        verdicts[key] = _judge_channels(stage, bound)
    return {
        "slot": part.slot_id,
        "slotName": part.slot.name_display if part.slot else None,
        "owners": [owner_id(owner) for owner in bound.owners],
        "assigned": bound.assigned,
        "elsewhere": bound.elsewhere,
        "curveCount": len(part.curves),
        "digest": part.keys.digest,
        "timing": part.keys.timing,
        **verdicts[key],
    }


def _judge_channels(stage: Stage, bound: Bound) -> Json:
    held: list[str] = []
    ignored: dict[str, str] = {}
    channels = bound.part.channels
    switches_mode = {path.removesuffix("rotation_mode") for path, _ in channels if path.endswith("rotation_mode")}
    for owner in bound.owners[:1] if bound.elsewhere else bound.owners:
        for channel in channels:
            path = channel[0]
            found = stage.binder.property_of(owner, channel)
            if VISIBILITY.fullmatch(path):
                ignored[path] = "visibility"
            elif found is None:
                if owner == bound.owners[0]:
                    ignored[path] = "absent"
            elif found.is_for_other_rotation_mode() and path.removesuffix(found.name) not in switches_mode:
                ignored[path] = "rotation-mode"
            elif (label := stage.label(owner, channel, found)) in stage.held:
                held.append(label)
    return {"keysHeld": held, "ignored": ignored}
