"""The ledge is the origin: the stage is in front of it and below, and the character hangs behind it."""

from ..library import CROUCH, DIP, FALL, IDLE, RISE, SQUAT, TALL, TUCK, TUMBLE
from ..pose import Clip, Keys, Pose
from .attacks import SWEEP, UPPERCUT
from .defence import roll

HANG = Pose(
    move=(0, -0.27, -1.55),
    pelvis=(4, 0, 0),
    torso=(-4, 0, 0),
    head=(-25, 0, 0),
    foot_l=(0.12, 0.03, 0.2, 35),
    foot_r=(0.12, -0.08, 0.05, 45),
).hands(0.2, 0.45, 0.85)
PULL = HANG.but(move=(0, -0.27, -1.04), pelvis=(12, 0, 0), torso=(14, 0, 0), head=(0, 0, 0)).hands(0.25, 0.45, -0.05)
VAULT = CROUCH.but(move=(0, -0.22, -0.12), foot_l=(0.15, 0.14, 0.16, 10), foot_r=(0.16, -0.2, 0.06, 50))
VAULT = VAULT.hands(0.3, 0.2, -0.85)
FLAIL = TUMBLE.but(
    hand_l=(0.6, -0.2, 0.7), hand_r=(0.6, 0.7, 0.2), foot_l=(0.15, 0.05, 0.12, 30), foot_r=(0.15, 0.35, 0.3, 0)
)

# Every way of climbing up opens with these frames, so an opponent cannot tell which one is coming.
CLIMB: Keys = {1: HANG, 6: PULL, 11: VAULT, 15: CROUCH}

CLIPS = [
    Clip("LedgeGrab", {1: HANG.but(hips=(0, -0.07, 0.04)).feet(0.14, -0.3, 0.2, 60), 7: HANG}),
    Clip(
        "LedgeHang",
        {
            1: HANG,
            31: HANG.but(head=(-20, 0, -10), foot_l=(0.12, 0, 0.15, 40), foot_r=(0.12, -0.03, 0.09, 38)),
            61: HANG,
        },
        loop_from=1,
    ),
    Clip("LedgeStand", {**CLIMB, 22: DIP.but(foot_r=(0.16, -0.1, 0.08, 15)), 29: TALL, 35: IDLE}, pinned=(15,)),
    Clip("LedgeRoll", {**CLIMB, **roll(20, 35, 1), 48: IDLE.flipped(360)}, pinned=(15,)),
    Clip("LedgeJumpStart", {1: HANG, 6: PULL, 10: VAULT, 14: SQUAT}),
    Clip("LedgeJump", {1: SQUAT, 7: RISE, 14: RISE.toward(TUCK, 0.15), 24: TUCK, 36: FALL}),
    Clip("LedgeSlip", {1: FLAIL, 7: TUMBLE, 13: FLAIL, 19: FLAIL.swapped(), 26: TUMBLE}),
    Clip(
        "LedgeAttack",
        {**CLIMB, 20: CROUCH.but(torso=(24, 0, -30)), 25: SWEEP, 31: SWEEP.toward(CROUCH, 0.1), 42: CROUCH, 56: IDLE},
        pinned=(15,),
    ),
    Clip(
        "LedgeSpecial",
        {**CLIMB, 21: SQUAT, 27: UPPERCUT, 36: UPPERCUT.toward(IDLE, 0.1), 48: DIP, 60: IDLE},
        pinned=(15,),
    ),
]
