"""Grabbing, and being held."""

from ..library import DIP, FALL, FOLDED, GRABBED, HOLD, IDLE, RISE, RUN, TUCK
from ..pose import Clip, Keys, Pose

READY = DIP.but(torso=(6, 0, -22), hand_r=(0.5, 0.1, -0.15))
SNATCH = HOLD.but(hips=(0, 0.1, -0.15), pelvis=(12, 0, 8), torso=(12, 0, 24), hand_r=(-0.05, 0.99, 0))
MISSED = SNATCH.but(torso=(20, 0, 28), head=(10, 0, 0), hand_r=(-0.3, 0.7, -0.2))
STRAIN = HOLD.but(hips=(0, 0, -0.13), torso=(-2, 0, 18), hand_r=(-0.15, 0.8, 0.22))
SHOVED_OFF = IDLE.but(hips=(0, -0.1, -0.14), pelvis=(-8, 0, -10), torso=(-8, 0, 0)).hands(0.55, 0.6, 0.15)
COCKED = HOLD.but(torso=(0, 0, 28), hand_l=(0.3, -0.15, -0.35))
BODY_BLOW = HOLD.but(hips=(0, 0.06, -0.14), torso=(10, 0, -14), hand_l=(-0.1, 0.9, -0.25), hand_r=(0, 0.9, 0.2))
REAR_BACK = HOLD.but(torso=(-18, 0, 10), head=(-30, 0, 0), hand_r=(-0.1, 0.97, 0.15))
HEADBUTT = HOLD.but(hips=(0, 0.1, -0.12), torso=(28, 0, 8), head=(42, 0, 0), hand_r=(0.1, 0.5, 0.1))
HEAVE = STRAIN.but(hips=(0, -0.08, -0.2), torso=(-10, 0, -20), hand_r=(0.1, 0.5, 0.3), grab=(0, -0.2, 0.2))
HURL = SNATCH.but(hand_l=(0.4, -0.5, -0.3), hand_r=(-0.05, 0.9, 0.4), grab=(0, 0.45, 0.45))

KICK = GRABBED.but(
    torso=(-10, 0, 14), head=(-10, 0, -18), foot_l=(0.13, -0.14, 0.16, 50), foot_r=(0.13, 0.16, 0.24, 15)
)
SAG = GRABBED.but(hips=(0, -0.05, 0), head=(10, 0, 0)).feet(0.14, -0.06, 0.08, 28)
CURL = GRABBED.but(pelvis=(-6, 0, 0), torso=(4, 0, 0)).feet(0.14, 0.14, 0.36, 20)
STRUCK = GRABBED.toward(FOLDED, 0.6)
BREAK_FREE = TUCK.but(torso=(-8, 0, 0), head=(-5, 0, 0)).hands(0.2, 0.95, 0)


def _struggle(name: str, slump: Pose) -> Clip:
    """Frames 1, 40 and 120 are one pose, so a hit or an escape joins on at any of them."""
    keys = {1: GRABBED, 10: slump, 20: GRABBED, 30: KICK, 40: GRABBED, 54: slump, 68: KICK, 80: GRABBED}
    return Clip(name, {**keys, 92: KICK, 106: slump, 120: GRABBED}, pinned=(40,))


def _whiff(active: int, end: int) -> Keys:
    return {active: SNATCH, active + 8: MISSED, end - 8: DIP, end: IDLE}


CLIPS = [
    Clip(
        "Grab",
        {1: IDLE, 5: READY, **_whiff(9, 36)}
        | {42: HOLD, 57: STRAIN, 73: HOLD, 85: STRAIN, 96: HOLD}
        | {103: SHOVED_OFF, 116: DIP, 128: IDLE},
        pinned=(36, 73),
    ),
    Clip("DashGrab", {1: RUN, 5: READY, **_whiff(10, 38)}),
    Clip("PivotGrab", {1: IDLE.backward(), 5: DIP.but(turn=-100), **_whiff(10, 41)}),
    Clip(
        "Pummel",
        {1: HOLD, 4: COCKED, 8: BODY_BLOW, 11: BODY_BLOW.toward(HOLD, 0.1), 20: HOLD},
        markers={1: "startup", 7: "active", 9: "recovery"},
    ),
    Clip(
        "PummelSpecial",
        {1: HOLD, 8: REAR_BACK, 13: HEADBUTT, 17: HEADBUTT.toward(HOLD, 0.1), 30: HOLD},
        markers={1: "startup", 12: "active", 15: "recovery"},
    ),
    Clip(
        "ThrowForward",
        {1: HOLD, 9: HEAVE, 15: HURL, 21: HURL.toward(MISSED, 0.3), 36: IDLE},
        markers={1: "startup", 14: "active", 15: "event:release", 16: "recovery", 33: "iasa"},
    ),
    _struggle("Grabbed", SAG),
    _struggle("Grabbed_Air", CURL),
    Clip("GrabbedHurt", {1: STRUCK, 4: GRABBED.toward(FOLDED, 0.75), 13: SAG, 20: GRABBED}),
    Clip("GrabbedHurt_Air", {1: STRUCK, 4: FOLDED, 13: CURL, 20: GRABBED}),
    Clip("GrabbedEscape", {1: GRABBED, 6: BREAK_FREE, 14: SHOVED_OFF, 23: DIP, 32: IDLE}),
    Clip("GrabbedEscape_Air", {1: GRABBED, 6: CURL, 12: BREAK_FREE, 20: FALL, 27: DIP, 34: IDLE}),
    Clip("GrabbedEscapeJump", {1: GRABBED, 5: CURL, 11: BREAK_FREE.flipped(-25), 20: RISE.toward(TUCK, 0.5), 34: FALL}),
]
