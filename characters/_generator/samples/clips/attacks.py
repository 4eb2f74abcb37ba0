"""Attacks. Those without markers take their windows from character.yaml."""

from ..library import CROUCH, DIP, FALL, IDLE, KNOCKDOWN, SIT, SQUAT, TALL, TUCK
from ..pose import Clip

JAB = IDLE.but(
    hips=(0, 0.07, -0.11),
    pelvis=(8, 0, -22),
    torso=(8, 0, -26),
    hand_l=(-0.05, 1, 0.08),
    hand_r=(0.05, 0.45, -0.1),
)
WIND_UP = DIP.but(hips=(0, -0.07, -0.15), torso=(4, 0, -32), hand_l=(0, 0.8, 0), hand_r=(0.35, -0.15, -0.2))
CROSS = IDLE.but(
    hips=(0, 0.13, -0.15),
    pelvis=(14, 0, 18),
    torso=(10, 0, 34),
    hand_l=(0.2, 0.1, -0.4),
    hand_r=(-0.1, 1, 0.08),
    foot_r=(0.16, -0.17, 0.07, 25),
)
COIL = CROUCH.but(torso=(22, 0, -30), hand_r=(0.3, -0.2, -0.6))
UPPERCUT = TALL.but(
    hips=(0, 0.06, -0.02),
    pelvis=(0, 0, 14),
    torso=(-10, 12, 22),
    head=(-28, 8, 0),
    hand_l=(0.3, -0.15, -0.55),
    hand_r=(0.2, 0.3, 0.93),
    foot_r=(0.16, -0.15, 0.1, 35),
)
SWEEP = CROUCH.but(
    hips=(0, 0, -0.42),
    pelvis=(-14, 0, -25),
    torso=(20, 0, 0),
    hand_r=(0.5, -0.35, -0.75),
    foot_l=(0.1, 0.6, 0.1, -50),
    foot_r=(0.16, -0.05, 0, 0),
)
FLYING_KICK = FALL.but(
    pelvis=(-24, 0, -25),
    torso=(14, 0, 5),
    head=(4, 0, 0),
    hand_l=(0.2, 0.55, -0.1),
    hand_r=(0.55, -0.6, -0.1),
    foot_l=(0.08, 0.62, 0.52, -60),
    foot_r=(0.12, 0, 0.34, 55),
)
BURST = TALL.but(torso=(-14, 0, 0), head=(-20, 0, 0), hand_l=(0.4, 0.85, 0.3), hand_r=(0.5, -0.8, 0.3))

CLIPS = [
    Clip("Jab", {1: IDLE, 4: JAB, 7: JAB.toward(IDLE, 0.08), 17: IDLE}),
    Clip(
        "ForwardTilt",
        {1: IDLE, 4: IDLE.toward(WIND_UP, 0.85), 9: CROSS, 14: CROSS.toward(DIP, 0.08), 23: DIP, 30: IDLE},
        markers={1: "startup", 6: "event:whoosh", 8: "active", 12: "recovery", 27: "iasa"},
    ),
    Clip(
        "UpStrong",
        {
            1: IDLE,
            7: COIL,
            10: IDLE.toward(COIL, 1.08),
            16: UPPERCUT,
            26: UPPERCUT.toward(IDLE, 0.08),
            38: DIP,
            46: IDLE,
        },
        markers={1: "startup", 7: "window:charge", 11: "window:swing", 14: "active", 19: "recovery", 43: "iasa"},
    ),
    Clip(
        "NeutralAir", {1: FALL, 3: FALL.toward(TUCK, 0.7), 7: FLYING_KICK, 18: FLYING_KICK.toward(TUCK, 0.12), 32: FALL}
    ),
    Clip("NeutralAir_Land", {1: IDLE.toward(CROUCH, 0.6), 4: IDLE.toward(CROUCH, 0.8), 14: IDLE}),
    Clip(
        "GetupAttack",
        {1: KNOCKDOWN, 7: SIT, 12: CROUCH, 17: SWEEP, 23: SWEEP.but(spin=(0, 0, -180))}
        | {
            31: CROUCH.but(spin=(0, 0, -350)),
            42: DIP.but(spin=(0, 0, -360)),
            52: IDLE.but(spin=(0, 0, -360)),
        },
    ),
    Clip(
        "GetupSpecial",
        {
            1: KNOCKDOWN,
            8: SIT,
            16: SQUAT.hands(-0.1, 0.5, -0.2),
            22: BURST,
            31: BURST.toward(IDLE, 0.1),
            44: DIP,
            54: IDLE,
        },
        markers={1: "startup", 21: "active", 26: "recovery", 52: "iasa"},
    ),
]
