"""Finds every data-block that can move a set of objects: parents, constraint targets, driver inputs."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import bpy

from .drawn import coordinate_objects, shown_objects, users_by_material

# These modifiers neither move nor add a vertex.
SHADING_MODIFIERS = ("TRIANGULATE", "WEIGHTED_NORMAL", "NORMAL_EDIT", "UV_WARP", "UV_PROJECT")
# These constraints also move the bones above the one that holds them.
CHAIN_CONSTRAINTS = ("IK", "SPLINE_IK")


def with_dependencies(roots: Iterable[Any], with_geometry: bool = False) -> tuple[list[Any], set[Any]]:
    """Returns the roots with all that they depend on, and the subset of those that something depends on.

    Unless `with_geometry` is set, a root that nothing refers to counts for its transform alone.
    """
    found = dict.fromkeys(roots)
    referenced: set[Any] = set()
    pending = [(root, with_geometry) for root in found]
    while pending:
        block, follows_geometry = pending.pop(0)
        for dependency in _direct_dependencies(block, follows_geometry):
            if dependency is not None and dependency != block and dependency not in referenced:
                referenced.add(dependency)
                found.setdefault(dependency)
                pending.append((dependency, True))
    return list(found), referenced


def animated_deformers(objects: list[Any]) -> list[Any]:
    """Returns the data-blocks that have animation and can change the objects' shapes or UVs, as a lattice can."""
    meshes = [each for item in objects for each in shown_objects(item) if each.type != "EMPTY"]
    enabled = (modifier for item in meshes for modifier in item.modifiers if modifier.show_viewport)
    modifiers = [modifier for modifier in enabled if modifier.type not in SHADING_MODIFIERS]
    roots = [*(item.data for item in meshes), *(block for modifier in modifiers for block in linked_blocks(modifier))]
    roots += [each for item in objects for each in shown_objects(item)[1:]]
    roots += [each for item in meshes for modifier in item.modifiers for each in projectors_of(modifier)]
    roots += [each for material in users_by_material(objects) for each in coordinate_objects(material)]
    return [
        block for block in with_dependencies(roots, with_geometry=True)[0] if getattr(block, "animation_data", None)
    ]


def projectors_of(modifier: Any) -> list[Any]:
    is_projecting = modifier.type == "UV_PROJECT" and modifier.show_viewport
    return [each.object for each in modifier.projectors if each.object] if is_projecting else []


def drivers_of(block: Any) -> list[Any]:
    animation = getattr(block, "animation_data", None)
    return list(animation.drivers) if animation else []


def actions_in_use(block: Any) -> set[Any]:
    animation = block.animation_data
    if not animation:
        return set()
    return {animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)} - {None}


def driver_targets(block: Any) -> Iterator[Any]:
    for curve in drivers_of(block):
        for variable in curve.driver.variables:
            yield from variable.targets


def constraints_of(item: Any) -> Iterator[Any]:
    yield from item.constraints
    if item.pose:
        for bone in item.pose.bones:
            yield from bone.constraints


def constraint_actions(blocks: Iterable[Any]) -> set[Any]:
    """Returns the actions that Action constraints use. They are a part of the rig, and not clips."""
    objects = (block for block in blocks if isinstance(block, bpy.types.Object))
    return {each.action for item in objects for each in constraints_of(item) if each.type == "ACTION"}


def _direct_dependencies(block: Any, with_geometry: bool) -> Iterator[Any]:
    for target in driver_targets(block):
        yield target.id
        if getattr(target, "context_property", None) and target.id is None:
            yield bpy.context.scene
    if not isinstance(block, bpy.types.Object):
        if not isinstance(block, bpy.types.Key):
            yield getattr(block, "shape_keys", None)
        return
    yield block.parent
    for constraint in constraints_of(block):
        yield from linked_blocks(constraint)
        if constraint.type == "ARMATURE":
            yield from (link.target for link in constraint.targets)
    if with_geometry or block.type == "ARMATURE":
        yield None if block.type == "EMPTY" else block.data  # An empty may hold a reference image.
        for modifier in block.modifiers:
            yield from linked_blocks(modifier)


def linked_blocks(struct: Any) -> Iterator[Any]:
    for name in _pointer_names(type(struct)):
        value = getattr(struct, name)
        if isinstance(value, bpy.types.ID) and hasattr(value, "animation_data"):
            yield value


@cache
def _pointer_names(struct_type: Any) -> list[str]:
    properties = struct_type.bl_rna.properties
    return [item.identifier for item in properties if item.type == "POINTER" and item.identifier != "rna_type"]


def skinning_armatures(item: Any) -> list[Any]:
    """Hair counts as skinned to the armatures of the surface that it grows on."""
    if item.type == "CURVES" and item.data.surface:
        return skinning_armatures(item.data.surface)
    by_modifier = [
        modifier.object
        for modifier in item.modifiers
        if modifier.type == "ARMATURE" and modifier.object and (modifier.show_viewport or modifier.show_render)
    ]
    return by_modifier + ([item.parent] if item.parent and item.parent_type == "ARMATURE" else [])
