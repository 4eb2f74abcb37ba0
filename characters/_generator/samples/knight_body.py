"""The knight's proportions and mesh: plate armour, a plumed helm, a sword and a round shield."""

import math
from typing import Any

from mathutils import Vector

from .palette import Palette
from .rig import Build, Gear, on_side
from .shapes import BAND, RIBBON, SPIKE, Model, chain, sized

GEAR = Gear(
    grip=(0.574, 0, 0.74),
    blade=(0, -1, 0),
    shield=(1, 0, 0),
    sockets={
        "blade_middle": ("sword", (-0.574, -0.5, 0.74)),
        "blade_tip": ("sword", (-0.574, -0.86, 0.74)),
        "shield_boss": ("shield", (0.72, 0, 0.74)),
        "target_front": ("chest", (0, -0.16, 1.0)),
        "target_rear": ("chest", (0, 0.15, 1.0)),
        "target_high": ("chest", (0.2, -0.09, 1.14)),
        "target_low": ("thigh.L", (0.11, -0.1, 0.56)),
    },
)

BUILD = Build(
    spine=(0.74, 0.84, 0.96, 1.13, 1.19, 1.53),
    centre=0.8,
    shoulder=(0.2, 0, 1.08),
    wrist=(0.53, 0, 0.78),
    hip=(0.1, 0, 0.72),
    ankle=(0.1, 0, 0.11),
    toe=(0.1, -0.18, 0.03),
    gear=GEAR,
    travels=True,
)

PALETTE: Palette = {
    "steel": (0x8E9BB3, 0xE4EBF5),
    "mail": (0x4A5368, 0x626D85),
    "dark": (0x14151F, 0x1F2130),
    "glow": (0x6FE6FF, 0xE6FDFF),
    "blue": (0x1F46A8, 0x3A7BEA),
    "gold": (0xE39A16, 0xFFD84D),
    "plume": (0xB81A30, 0xFF5A45),
    "leather": (0x5A341F, 0x85502C),
    "blade": (0xC4D2E6, 0xFFFFFF),
    "white": (0xE9ECF2, 0xFFFFFF),
}


def make_body(rig: Any) -> Any:
    model = Model(PALETTE)
    for part in (_helm, _trunk, _arms, _legs, _sword, _shield):
        part(model)
    return model.finish("KnightBody", rig)


def _helm(model: Model) -> None:
    dome = ((0, 0.15), (0.06, 0.178), (0.3, 0.19), (0.55, 0.19), (0.72, 0.172), (0.86, 0.13), (0.96, 0.07), (1, 0))
    model.tube("steel", "head", (0, 0, 1.17), (0, 0, 1.56), dome, sides=20)
    # The opening, two eyes in it, and a beaked guard below.
    model.ball("dark", "head", (0, -0.07, 1.36), (0.17, 0.135, 0.07), sides=20)
    model.ball("glow", "head", (0.062, -0.19, 1.358), (0.03, 0.012, 0.024), (0, -14, 20), pair=True)
    guard = ((0, 0.12), (0.12, 0.155), (0.8, 0.182), (0.95, 0.18), (1, 0.165))
    model.tube("steel", "head", (0, -0.025, 1.175), (0, -0.045, 1.318), guard, (1, 1.05), sides=20)
    for x, y in ((0.03, -0.219), (0.08, -0.203)):
        model.ball("dark", "head", (x, y, 1.255), (0.008, 0.008, 0.032), (12, 0, 0), sides=8, pair=True)
    model.tube("gold", "head", (0, -0.008, 1.395), (0, -0.006, 1.43), sized(BAND, 0.198), (1, 1.04), sides=20)
    model.tube("gold", "head", (0, -0.208, 1.46), (0, -0.222, 1.3), sized(SPIKE, 0.022), (1, 0.6), sides=8)
    model.ball("gold", "head", (0.19, 0, 1.33), (0.022, 0.05, 0.05), pair=True)

    root = (0, 0.01, 1.57)
    model.tube("gold", "head", (0, 0, 1.54), (0, 0.01, 1.6), sized(BAND, 0.04))
    for tip, radius in (
        ((0, 0.04, 1.8), 0.055),
        ((0, 0.2, 1.77), 0.07),
        ((0, 0.32, 1.63), 0.07),
        ((0, 0.33, 1.47), 0.055),
    ):
        model.tube("plume", "head", root, tip, sized(RIBBON, radius), (0.7, 1), sides=8)


def _trunk(model: Model) -> None:
    skin = chain((0, 0, 1), ("hips", "spine", "chest"), [(0, 0, height) for height in BUILD.spine[1:3]], 0.06)
    tabard = ((0, 0.145), (0.2, 0.148), (0.4, 0.158), (0.6, 0.165), (0.8, 0.16), (1, 0.1))
    model.tube("blue", skin, (0, 0, 0.78), (0, 0, 1.12), tabard, (1, 0.82), sides=16)
    plate = ((0, 0.16), (0.1, 0.175), (0.4, 0.198), (0.65, 0.195), (0.85, 0.16), (1, 0.08))
    model.tube("steel", "chest", (0, -0.005, 0.92), (0, -0.005, 1.16), plate, (1, 0.82), sides=20)
    model.ball("gold", "chest", (0, -0.16, 1.03), (0.05, 0.018, 0.058))
    model.ball("blue", "chest", (0, -0.172, 1.03), (0.028, 0.014, 0.034))
    model.tube("plume", "neck", (0, 0, 1.12), (0, 0, 1.2), ((0, 0.11), (0.3, 0.145), (0.7, 0.14), (1, 0.1)), sides=16)

    model.tube("leather", "hips", (0, 0, 0.785), (0, 0, 0.84), sized(BAND, 0.168), (1, 0.84), sides=20)
    model.ball("gold", "hips", (0, -0.142, 0.812), (0.042, 0.018, 0.036))
    model.tube("blue", "hips", (0, 0, 0.64), (0, 0, 0.8), ((0, 0.22), (0.5, 0.198), (1, 0.155)), (1, 0.86), sides=20)
    model.tube("gold", "hips", (0, 0, 0.625), (0, 0, 0.655), sized(BAND, 0.226), (1, 0.86), sides=20)


def _arms(model: Model) -> None:
    shoulder, wrist = Vector(BUILD.shoulder), Vector(BUILD.wrist)
    along, elbow = (wrist - shoulder).normalized(), shoulder.lerp(wrist, 0.5)
    model.tube("mail", "upper_arm.L", shoulder, elbow, ((0, 0.06), (0.5, 0.06), (1, 0.052)))
    model.ball("steel", "forearm.L", elbow, (0.062, 0.062, 0.062))
    model.tube("steel", "forearm.L", elbow, wrist, ((0, 0.048), (0.3, 0.056), (0.85, 0.07), (1, 0.06)))
    model.tube("gold", "forearm.L", wrist - along * 0.04, wrist - along * 0.01, sized(BAND, 0.076))
    model.ball("leather", "hand.L", GEAR.grip, (0.07, 0.07, 0.07))

    rim, top = shoulder + Vector((0.035, 0, -0.025)), shoulder + Vector((0.085, 0, 0.085))
    pauldron = ((0, 0.115), (0.35, 0.11), (0.65, 0.088), (0.9, 0.048), (1, 0))
    model.tube("steel", "shoulder.L", rim, top, pauldron, sides=16)
    model.tube("gold", "shoulder.L", rim.lerp(top, -0.1), rim.lerp(top, 0.12), sized(BAND, 0.122), sides=16)


def _legs(model: Model) -> None:
    x = BUILD.hip[0]
    hip, knee = Vector(BUILD.hip), Vector((x, -0.037, 0.415))
    model.tube("mail", "thigh.L", hip, knee, ((-0.1, 0.07), (0.2, 0.088), (0.6, 0.082), (1, 0.064)))
    model.ball("steel", "shin.L", knee + Vector((0, -0.012, 0)), (0.074, 0.078, 0.074))
    model.ball("gold", "shin.L", knee + Vector((0, -0.08, 0)), (0.03, 0.018, 0.03), sides=8)
    greave = chain((0, 0, -1), ("shin.L", "foot.L"), [BUILD.ankle], 0.04)
    shin = ((0, 0.068), (0.15, 0.064), (0.3, 0.062), (0.7, 0.078), (1, 0.066))
    model.tube("steel", greave, (x, 0, 0.05), (x, -0.032, 0.38), shin)
    upper = ((0, 0.082), (0.3, 0.082), (0.6, 0.07), (0.85, 0.046), (1, 0))
    model.tube("steel", "foot.L", (x, -0.06, 0.025), (x, -0.06, 0.14), upper, (1, 1.7), sides=16)
    model.tube("leather", "foot.L", (x, -0.06, 0), (x, -0.06, 0.032), sized(BAND, 0.088), (1, 1.66), sides=16)


def _sword(model: Model) -> None:
    grip, along, across = on_side(GEAR.grip, -1), Vector(GEAR.blade), Vector((0, 0, 0.12))
    guard = grip + along * 0.085
    model.tube("leather", "sword", grip - along * 0.1, guard, sized(BAND, 0.022), sides=8)
    model.ball("gold", "sword", grip - along * 0.115, (0.034, 0.034, 0.034), sides=8)
    bar = ((0, 0.016), (0.06, 0.03), (0.16, 0.018), (0.5, 0.03), (0.84, 0.018), (0.94, 0.03), (1, 0.016))
    model.tube("gold", "sword", guard - across, guard + across, bar, sides=8)
    blade = ((0, 0.046), (0.05, 0.048), (0.8, 0.052), (0.86, 0.046), (1, 0))
    model.tube("blade", "sword", guard, GEAR.sockets["blade_tip"][1], blade, (0.28, 1), sides=6)


def _shield(model: Model) -> None:
    out = Vector(GEAR.shield)
    back = Vector(GEAR.grip) + out * 0.055
    model.tube("gold", "shield", back, back + out * 0.036, sized(BAND, 0.26), sides=24)
    model.tube("leather", "shield", back - out * 0.004, back, sized(BAND, 0.235), sides=24)
    model.tube("blue", "shield", back, back + out * 0.062, ((0.55, 0.228), (0.8, 0.17), (0.95, 0.09), (1, 0)), sides=24)
    centre = back + out * 0.058
    for ray in range(8):
        angle, length = math.tau * ray / 8, 0.15 if ray % 2 else 0.21
        tip = centre + Vector((-0.008, math.cos(angle) * length, math.sin(angle) * length))
        model.tube("white", "shield", centre, tip, sized(SPIKE, 0.028), (0.3, 1), sides=6)
    model.ball("gold", "shield", centre, (0.036, 0.062, 0.062))
