"""The sprout's proportions and mesh: a walking radish that can blink."""

from typing import Any

from mathutils import Vector

from .palette import Palette
from .rig import Build
from .shapes import Model, chain

BUILD = Build(
    spine=(0.27, 0.32, 0.37, 0.44, 0.48, 0.9),
    centre=0.45,
    shoulder=(0.11, 0, 0.41),
    wrist=(0.26, 0, 0.3),
    hip=(0.06, 0, 0.26),
    ankle=(0.06, 0, 0.05),
    toe=(0.06, -0.09, 0.015),
    pose_scale=0.345,
    leaf=(0, 0, 1.15),
)

PALETTE: Palette = {
    "bulb": (0xFFF8DC, 0xC3E36B),
    "body": (0x4E9E3A, 0x8CCF4D),
    "leaf": (0x23863F, 0x7FDB4F),
    "root": (0x7A4A2B, 0xB57C48),
    "dark": (0x2A1E24, 0x2A1E24),
    "white": (0xFFFFFF, 0xFFFFFF),
    "blush": (0xFF8E94, 0xFFB0A8),
    "petal": (0xFFD84D, 0xFF9A3D),
}

LEAF = ((0, 0.012), (0.15, 0.04), (0.35, 0.08), (0.55, 0.088), (0.8, 0.055), (1, 0))
EYE = (0.098, -0.212, 0.635)


def make_body(rig: Any) -> Any:
    model = Model(PALETTE)
    _head(model)
    _trunk_and_limbs(model)
    first_eye_point = len(model.points)
    model.ball("dark", "head", EYE, (0.036, 0.02, 0.05), (0, 0, 25), pair=True)
    model.ball("white", "head", Vector(EYE) + Vector((0.012, -0.012, 0.018)), (0.012, 0.008, 0.014), pair=True)
    body = model.finish("SproutBody", rig)
    _add_blink(rig, body, first_eye_point)
    return body


def _head(model: Model) -> None:
    bulb = (
        *((0, 0.06), (0.04, 0.135), (0.12, 0.196), (0.23, 0.233), (0.36, 0.245), (0.5, 0.23)),
        *((0.63, 0.19), (0.74, 0.135), (0.83, 0.08), (0.91, 0.042), (1, 0.024)),
    )
    model.tube("bulb", "head", (0, 0, 0.45), (0, 0, 0.93), bulb, sides=24)
    model.ball("blush", "head", (0.152, -0.172, 0.572), (0.036, 0.012, 0.022), (12, 0, 42), pair=True)
    model.ball("dark", "head", (0, -0.228, 0.57), (0.028, 0.012, 0.021), (14, 0, 0))
    model.ball("blush", "head", (0, -0.232, 0.56), (0.017, 0.008, 0.01), (14, 0, 0))

    skin = chain((0, 0, 1), ("head", "leaf"), [(0, 0, 0.92)], 0.05)
    model.tube("leaf", skin, (0, 0, 0.88), (0, 0, 1), ((0, 0.03), (0.3, 0.024), (0.6, 0.02), (1, 0.018)), sides=8)
    for tip in ((0.25, -0.1, 1.13), (-0.22, -0.08, 1.17), (0.02, 0.24, 1.2)):
        model.tube("leaf", "leaf", (0, 0, 0.98), tip, LEAF, (1, 0.3), sides=10)
    model.ball("petal", "leaf", (0, -0.005, 1.03), (0.036, 0.036, 0.048))


def _trunk_and_limbs(model: Model) -> None:
    joints = [(0, 0, height) for height in BUILD.spine[1:4]]
    skin = chain((0, 0, 1), ("hips", "spine", "chest", "neck"), joints, 0.04)
    model.ball("body", skin, (0, 0, 0.345), (0.13, 0.118, 0.145), sides=16)
    for tip in ((0.07, -0.17, 0.39), (0.11, 0.14, 0.39)):
        collar = [(share, radius * 0.6) for share, radius in LEAF]
        model.tube("leaf", "chest", (0, 0, 0.48), tip, collar, (1, 0.5), sides=8, pair=True)

    limb = ((-0.15, 0.02), (0, 0.036), (0.3, 0.033), (0.5, 0.031), (0.7, 0.031), (1, 0.032))
    shoulder, wrist = Vector(BUILD.shoulder), Vector(BUILD.wrist)
    arm = chain(wrist - shoulder, ("upper_arm.L", "forearm.L"), [shoulder.lerp(wrist, 0.5)], 0.04)
    model.tube("body", arm, shoulder, wrist, limb, sides=10)
    model.ball("bulb", "hand.L", shoulder.lerp(wrist, 1.1), (0.046, 0.046, 0.046))

    hip, ankle = Vector(BUILD.hip), Vector(BUILD.ankle)
    model.tube("body", chain((0, 0, -1), ("thigh.L", "shin.L"), [hip.lerp(ankle, 0.5)], 0.04), hip, ankle, limb)
    clog = ((0, 0.044), (0.15, 0.052), (0.5, 0.05), (0.85, 0.032), (1, 0))
    model.tube("root", "foot.L", (ankle.x, -0.025, 0), (ankle.x, -0.025, 0.08), clog, (1, 1.5))


def _add_blink(rig: Any, body: Any, first_eye_point: int) -> None:
    """Driven from a bone, so that one action holds both the body and the face."""
    body.shape_key_add(name="Basis")
    shut = body.shape_key_add(name="Blink")
    for point in shut.data[first_eye_point:]:
        point.co.z = EYE[2] + (point.co.z - EYE[2]) * 0.12

    head = rig.pose.bones["head"]
    head["blink"] = 0.0
    head.id_properties_ui("blink").update(min=0.0, max=1.0, default=0.0, description="0 is open, 1 is shut")
    driver = shut.driver_add("value").driver
    variable = driver.variables.new()
    variable.name = "blink"
    variable.targets[0].id = rig
    variable.targets[0].data_path = 'pose.bones["head"]["blink"]'
    # Blender works out an expression this simple without Python, so it runs with scripts turned off.
    driver.expression = "min(max(blink, 0), 1)"
