"""The sprout's costumes, each in a collection of its own, and the material of its other palette."""

from typing import Any

import bpy

from .palette import Palette, make_material
from .shapes import BAND, RIBBON, Model, sized
from .sprout_body import PALETTE

BEET: Palette = PALETTE | {"bulb": (0xD8327F, 0x7A1650), "body": (0x6B1D5C, 0xA8327F), "leaf": (0x1F5E45, 0x4FA35A)}
STRAW: Palette = {"straw": (0xD9A441, 0xF7DE8B), "band": (0xC62828, 0xE5533D)}
WOOL: Palette = {"wool": (0x1D4ED8, 0x4C8DF6), "fur": (0xE8EEF8, 0xFFFFFF)}


def make_costumes(rig: Any) -> None:
    _set_aside(_straw_hat().finish("StrawHat", rig), "Gardener")
    _set_aside(_woollens().finish("Woollens", rig), "Winter")
    # No mesh uses it, so only a fake user keeps it in the file.
    make_material("SproutBeet", BEET).use_fake_user = True


def _straw_hat() -> Model:
    model = Model(STRAW)
    hat = ((0, 0.37), (0.1, 0.36), (0.28, 0.2), (0.75, 0.165), (1, 0.1))
    model.tube("straw", "head", (0, 0, 0.76), (0, 0, 0.92), hat, sides=20)
    model.tube("band", "head", (0, 0, 0.8), (0, 0, 0.845), sized(BAND, 0.205), sides=20)
    return model


def _woollens() -> Model:
    model = Model(WOOL)
    model.tube("wool", "neck", (0, 0, 0.42), (0, 0, 0.5), sized(BAND, 0.175), sides=16)
    model.tube("wool", "chest", (0.08, -0.15, 0.46), (0.11, -0.18, 0.26), sized(RIBBON, 0.045), (1, 0.4), sides=8)
    model.ball("fur", "head", (0.245, 0, 0.66), (0.06, 0.09, 0.09), pair=True)
    return model


def _set_aside(item: Any, name: str) -> None:
    """Moves the object to a new collection, which is hidden as an artist would leave it."""
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(item)
    collection.objects.link(item)
    collection.hide_render = collection.hide_viewport = True
