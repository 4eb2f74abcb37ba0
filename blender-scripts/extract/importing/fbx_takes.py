"""Reads the takes of an FBX file."""

import math
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .fbx_clock import Clock
from .fbx_curves import Curve, frames_of, read_curve
from .fbx_tree import FbxTree, properties_of

AXES = (b"d|X", b"d|Y", b"d|Z")
TRANSFORMS = {b"Lcl Translation": 0.0, b"Lcl Rotation": 0.0, b"Lcl Scaling": 1.0}
SHAPE_WEIGHT, VISIBILITY = b"DeformPercent", b"Visibility"
IGNORES_SCALE = 2
# Keys that are baked from a value that never changes differ from it by rounding.
ROUNDING, RELATIVE_ROUNDING = 1e-4, 1e-5


class Channel(NamedTuple):
    owner: int
    property: bytes
    component: bytes


@dataclass
class Take:
    name: str
    # The frames that the file says the take covers. Its curves may be longer or shorter.
    span: tuple[float, float]
    curves: dict[Channel, Curve] = field(default_factory=dict)
    # The values that the take gives to channels that have no curve.
    constants: dict[Channel, float] = field(default_factory=dict)
    # The owners whose curves a further layer would change.
    layered: set[int] = field(default_factory=set)

    def changing(self) -> list[Channel]:
        return [channel for channel, curve in self.curves.items() if not _all_near(curve.values, curve.values[0])]


def read_takes(tree: FbxTree, clock: Clock) -> list[Take]:
    return [_read_take(tree, stack, clock) for stack in tree.all(b"AnimationStack")]


def changed_nodes(tree: FbxTree, takes: list[Take], properties: Container[bytes]) -> set[int]:
    """Finds the nodes on which some take changes one of the properties. Exporters also key those that never change."""
    changed: set[int] = set()
    for channel, curve in (each for take in takes for each in take.curves.items()):
        is_new = channel.property in properties and channel.owner not in changed
        if is_new and not _all_near(curve.values, unkeyed_value(tree, channel)):
            changed.add(channel.owner)
    return changed


def unscaled_nodes(tree: FbxTree, take: Take) -> set[int]:
    """Finds the nodes that ignore their parent's scale, if it has one. The importer would let them grow with it."""

    def is_scaled(channel: Channel) -> bool:
        curve = take.curves.get(channel)
        return not _all_near(curve.values if curve else unkeyed_value(tree, channel), 1)

    nodes = tree.all(b"Model")
    scaled = (node for node in nodes if any(is_scaled(Channel(node, b"Lcl Scaling", axis)) for axis in AXES))
    children = (child for node in scaled for child in tree.child_nodes(node))
    return {node for node in children if properties_of(tree.objects[node]).get(b"InheritType") == [IGNORES_SCALE]}


def unkeyed_value(tree: FbxTree, channel: Channel) -> float:
    stated = properties_of(tree.objects[channel.owner]).get(channel.property)
    if channel.property in TRANSFORMS:
        return stated[AXES.index(channel.component)] if stated else TRANSFORMS[channel.property]
    return stated[0] if stated else float(channel.property == VISIBILITY)


def _read_take(tree: FbxTree, stack: int, clock: Clock) -> Take:
    stated = properties_of(tree.objects[stack])
    first, last = frames_of([stated.get(name, [0])[0] for name in (b"LocalStart", b"LocalStop")], clock).tolist()
    take = Take(tree.name(stack), (first, last) if first < last else (-math.inf, math.inf))
    for layer in tree.children(stack, b"AnimationLayer"):
        settings = properties_of(tree.objects[layer])
        if settings.get(b"Mute") != [1] and settings.get(b"Weight") != [0]:
            _read_layer(tree, layer, clock, take)
    return take


def _read_layer(tree: FbxTree, layer: int, clock: Clock, take: Take) -> None:
    for group in tree.children(layer, b"AnimationCurveNode"):
        links = tree.links_to(group, b"AnimationCurve")
        curves = {link.property: read_curve(tree.objects[link.child], clock) for link in links if link.property}
        constants = properties_of(tree.objects[group])
        for _, owner, name in tree.links_from(group):
            if name is None:
                continue
            for component in AXES if name in TRANSFORMS else curves:
                channel, curve = Channel(owner, name, component), curves.get(component)
                if curve and channel not in take.curves:
                    take.curves[channel] = curve
                elif curve and not _all_near(curve.values, TRANSFORMS.get(name, 0)):
                    take.layered.add(owner)
                elif constants.get(component):
                    take.constants.setdefault(channel, constants[component][0])


def _all_near(values: NDArray[Any] | float, value: float) -> bool:
    return bool(np.max(np.abs(values - value)) <= ROUNDING + RELATIVE_ROUNDING * abs(value))
