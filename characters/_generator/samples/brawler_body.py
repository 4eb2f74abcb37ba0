"""The brawler's proportions and mesh: a lynx in boxing gloves."""

from itertools import pairwise
from typing import Any

from mathutils import Vector

from .palette import Palette
from .rig import Build
from .shapes import BAND, RIBBON, SPIKE, Model, chain, sized

BUILD = Build(
    spine=(0.74, 0.84, 0.96, 1.13, 1.19, 1.53),
    centre=0.8,
    shoulder=(0.2, 0, 1.08),
    wrist=(0.53, 0, 0.78),
    hip=(0.1, 0, 0.72),
    ankle=(0.1, 0, 0.11),
    toe=(0.1, -0.18, 0.03),
    grab=(0, -0.75, 0),
)

PALETTE: Palette = {
    "fur": (0xE8802A, 0xFFAE45),
    "cream": (0xF7DDB5, 0xFFF6E3),
    "dark": (0x2B1D26, 0x3A2630),
    "white": (0xE9ECF2, 0xFFFFFF),
    "iris": (0x3FD6A4, 0x0B7A6B),
    "pink": (0xE0676F, 0xF7A9A0),
    "red": (0xC21F35, 0xF5453F),
    "teal": (0x0E7F8C, 0x22BFB5),
    "navy": (0x35448C, 0x232C61),
    "gold": (0xF0A81E, 0xFFD84D),
}


def make_body(rig: Any) -> Any:
    model = Model(PALETTE)
    _head(model)
    _face(model)
    _trunk(model)
    _arms(model)
    _legs(model)
    return model.finish("BrawlerBody", rig)


def _head(model: Model) -> None:
    model.ball("fur", "head", (0, 0, 1.345), (0.215, 0.195, 0.185), sides=24)
    model.ball("cream", "head", (0, -0.035, 1.262), (0.195, 0.165, 0.1), sides=20)
    for start, end in (((0.14, -0.03, 1.29), (0.285, 0.08, 1.3)), ((0.12, -0.03, 1.26), (0.255, 0.07, 1.2))):
        model.tube("cream", "head", start, end, sized(SPIKE, 0.055), sides=8, pair=True)

    ear_tip = (0.185, 0.02, 1.63)
    model.tube("fur", "head", (0.11, 0.01, 1.44), ear_tip, sized(SPIKE, 0.082), (1, 0.65), pair=True)
    model.tube("pink", "head", (0.12, -0.022, 1.47), (0.176, 0, 1.605), sized(SPIKE, 0.05), (1, 0.6), pair=True)
    model.tube("dark", "head", (0.174, 0.018, 1.6), (0.2, 0.025, 1.66), sized(SPIKE, 0.02), sides=8, pair=True)
    for tip in ((0, -0.16, 1.585), (0.02, -0.06, 1.605), (-0.015, 0.04, 1.585)):
        model.tube("fur", "head", (0, tip[1] * 0.4 - 0.02, 1.48), tip, sized(SPIKE, 0.045), sides=8)

    headband = ((0, 0.195), (0.12, 0.208), (0.88, 0.186), (1, 0.168))
    model.tube("red", "head", (0, 0.012, 1.41), (0, 0.022, 1.468), headband, (1, 0.95), sides=24)
    model.ball("gold", "head", (0, -0.171, 1.464), (0.032, 0.012, 0.026), (-28, 0, 0))
    model.ball("red", "head", (0, 0.21, 1.405), (0.04, 0.032, 0.036))
    for tip in ((0.12, 0.37, 1.39), (-0.09, 0.33, 1.24)):
        model.tube("red", "head", (0, 0.21, 1.405), tip, sized(RIBBON, 0.042), (0.4, 1), sides=8)


def _face(model: Model) -> None:
    # The eyes sit well round the head, because a platform fighter is seen from the side.
    eye, facing = Vector((0.094, -0.16, 1.36)), (0, 0, 30)
    for colour, offset, radii in (
        ("dark", (0, 0.002, 0.003), (0.057, 0.024, 0.061)),
        ("white", (0.001, -0.002, 0), (0.051, 0.025, 0.055)),
        ("iris", (-0.002, -0.019, -0.002), (0.033, 0.014, 0.042)),
        ("dark", (-0.001, -0.027, -0.002), (0.019, 0.009, 0.028)),
        ("white", (0.012, -0.03, 0.014), (0.01, 0.006, 0.011)),
    ):
        model.ball(colour, "head", eye + Vector(offset), radii, facing, pair=True)
    model.ball("dark", "head", (0.092, -0.174, 1.411), (0.062, 0.017, 0.015), (0, -16, 28), pair=True)

    model.ball("cream", "head", (0.034, -0.192, 1.278), (0.052, 0.052, 0.036), (0, -12, 0), pair=True)
    model.ball("dark", "head", (0, -0.232, 1.306), (0.029, 0.02, 0.018))
    model.ball("dark", "head", (0, -0.178, 1.249), (0.056, 0.04, 0.024))
    model.ball("cream", "head", (0, -0.165, 1.226), (0.055, 0.048, 0.024))
    model.tube("white", "head", (0.03, -0.211, 1.255), (0.03, -0.212, 1.228), sized(SPIKE, 0.01), sides=6, pair=True)


def _trunk(model: Model) -> None:
    joints = [(0, 0, height) for height in BUILD.spine[1:5]]
    skin = chain((0, 0, 1), ("hips", "spine", "chest", "neck", "head"), joints, 0.05)
    vest = ((0, 0.14), (0.15, 0.145), (0.3, 0.156), (0.45, 0.172), (0.6, 0.184), (0.75, 0.187), (0.88, 0.165))
    vest_skin = chain((0, 0, 1), ("hips", "spine", "chest"), joints[:2], 0.06)
    model.tube("teal", vest_skin, (0, 0, 0.79), (0, 0, 1.15), (*vest, (0.97, 0.115), (1, 0.06)), (1, 0.8), sides=20)
    model.tube("fur", skin, (0, 0, 1.1), (0, 0, 1.24), ((0, 0.08), (0.33, 0.07), (0.66, 0.07), (1, 0.08)))
    model.tube("cream", "chest", (0, -0.07, 1.15), (0, -0.152, 0.96), sized(SPIKE, 0.085), (1, 0.7))
    lapel = ((0.075, 0.05, 1.15), (0.09, -0.05, 1.142), (0.075, -0.122, 1.09), (0.04, -0.148, 1.01), (0, -0.14, 0.93))
    for start, end in pairwise(lapel):
        model.tube("white", vest_skin, start, end, ((-0.12, 0), (0, 0.018), (1, 0.018), (1.12, 0)), sides=8, pair=True)

    model.ball("navy", "hips", (0, 0, 0.745), (0.172, 0.135, 0.115), (180, 0, 0), sides=16)
    model.tube("gold", "hips", (0, 0, 0.775), (0, 0, 0.84), sized(BAND, 0.172), (1, 0.82), sides=20)
    model.ball("gold", "hips", (0, -0.142, 0.805), (0.036, 0.026, 0.032))
    model.tube("gold", "hips", (0, -0.145, 0.8), (0.07, -0.175, 0.67), sized(RIBBON, 0.028), (1, 0.4), 8, pair=True)
    model.tube("fur", "hips", (0, 0.1, 0.73), (0, 0.2, 0.77), ((0, 0.03), (0.4, 0.05), (0.8, 0.058), (1, 0.05)))
    model.tube("dark", "hips", (0, 0.186, 0.763), (0, 0.26, 0.83), sized(SPIKE, 0.057))


def _arms(model: Model) -> None:
    shoulder, wrist = Vector(BUILD.shoulder), Vector(BUILD.wrist)
    along = (wrist - shoulder).normalized()
    skin = chain(along, ("upper_arm.L", "forearm.L"), [shoulder.lerp(wrist, 0.5)], 0.045)
    arm = ((0, 0.06), (0.2, 0.066), (0.38, 0.058), (0.45, 0.054), (0.55, 0.054), (0.62, 0.058), (0.8, 0.06), (1, 0.05))
    model.tube("fur", skin, shoulder, wrist, arm)
    # Linear skinning pinches a joint that bends far; a ball inside keeps it round.
    model.ball("fur", "forearm.L", shoulder.lerp(wrist, 0.5), (0.051, 0.051, 0.051))
    model.ball("teal", "shoulder.L", shoulder - along * 0.025, (0.085, 0.088, 0.08))
    model.tube("teal", "upper_arm.L", shoulder, shoulder + along * 0.09, ((-0.6, 0.05), (0, 0.078), (1, 0.08)))
    model.tube("white", "upper_arm.L", shoulder + along * 0.08, shoulder + along * 0.11, sized(BAND, 0.083))

    model.tube("white", "forearm.L", wrist - along * 0.065, wrist + along * 0.005, sized(BAND, 0.077))
    glove = ((0, 0.06), (0.12, 0.083), (0.35, 0.102), (0.6, 0.108), (0.8, 0.094), (0.94, 0.058), (1, 0))
    model.tube("red", "hand.L", wrist - along * 0.01, wrist + along * 0.19, glove, sides=16)
    model.ball("red", "hand.L", wrist + along * 0.075 + Vector((0, -0.088, 0)), (0.043, 0.04, 0.06), (0, 132, 0))


def _legs(model: Model) -> None:
    x = BUILD.hip[0]
    hip, knee, ankle = Vector(BUILD.hip), Vector((x, -0.037, 0.415)), Vector(BUILD.ankle)
    skin = chain((0, 0, -1), ("thigh.L", "shin.L"), [knee], 0.05)
    shorts = ((-0.25, 0.05), (-0.1, 0.085), (0.15, 0.098), (0.5, 0.104), (0.76, 0.104))
    model.tube("navy", "thigh.L", hip, knee, shorts, sides=14)
    model.tube("white", "thigh.L", hip.lerp(knee, 0.72), hip.lerp(knee, 0.83), sized(BAND, 0.108), sides=14)
    leg = ((0, 0.07), (0.2, 0.066), (0.3, 0.063), (0.4, 0.062), (0.5, 0.064), (0.7, 0.064), (1, 0.05))
    model.tube("fur", skin, (x, -0.038, 0.52), (x, -0.018, 0.22), leg)
    model.ball("fur", "shin.L", knee, (0.06, 0.06, 0.06))

    boot = chain((0, 0, -1), ("shin.L", "foot.L"), [ankle], 0.04)
    model.tube("red", boot, (x, 0, 0.05), (x, -0.02, 0.27), ((0, 0.07), (0.25, 0.068), (0.5, 0.067), (1, 0.078)))
    model.tube("white", "shin.L", (x, -0.018, 0.25), (x, -0.022, 0.295), sized(BAND, 0.087))
    upper = ((0, 0.085), (0.3, 0.085), (0.6, 0.073), (0.85, 0.048), (1, 0))
    model.tube("red", "foot.L", (x, -0.06, 0.025), (x, -0.06, 0.145), upper, (1, 1.7), sides=16)
    model.tube("white", "foot.L", (x, -0.06, 0), (x, -0.06, 0.036), sized(BAND, 0.092), (1, 1.66), sides=16)
