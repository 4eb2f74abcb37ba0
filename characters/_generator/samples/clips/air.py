"""Jumping, falling, and meeting walls and ceilings."""

from ..library import ARCHED, BALL, FALL, FOLDED, IDLE, RISE, TAKE_OFF, TUCK, TUMBLE
from ..pose import Clip, Pose

DRIFT = FALL.but(
    torso=(3, 0, 0),
    hand_l=(0.66, 0.36, 0.28),
    hand_r=(0.7, -0.2, 0.24),
    foot_l=(0.14, 0.08, 0.18, 32),
    foot_r=(0.14, -0.1, 0.15, 34),
)
HELPLESS = FALL.but(pelvis=(16, 0, 0), torso=(18, 0, 0), head=(42, 0, 0)).hands(0.75, -0.25, 0.4)
DROP = FALL.but(head=(30, 0, 0)).hands(0.45, 0.15, 0.8).feet(0.1, 0, 0.11, 40)
# The wall is behind the character, 0.3 m from the centre: half the ECB's width in character.yaml.
ON_WALL = Pose(
    hips=(0, 0.1, -0.02),
    pelvis=(16, 0, -20),
    torso=(-2, 0, -22),
    head=(-8, 0, -5),
    hand_l=(0.1, 0.6, -0.2),
    hand_r=(0.6, -0.3, 0.35),
    foot_l=(0.14, -0.19, 0.22, 90),
    foot_r=(0.14, -0.19, 0.42, 90),
)
OFF_WALL = RISE.but(
    hand_l=(0.3, 0.3, -0.5),
    hand_r=(0.6, 0.2, 0.55),
    hips=(0, 0.16, 0.02),
    pelvis=(18, 0, 0),
    foot_l=(0.13, -0.06, 0.16, 70),
    foot_r=(0.13, -0.08, 0.2, 70),
)
SPLAT = ARCHED.but(hips=(0, -0.12, 0), pelvis=(0, 0, 0), torso=(-4, 0, 0), head=(12, 0, 0))
SPLAT = SPLAT.hands(0.9, -0.12, 0.3).feet(0.27, -0.16, 0.12, 30)
# The gloves meet the top of the ECB, 1.5 m up, with the head leaning back out of its way.
ON_CEILING = TUCK.but(hips=(0, 0.05, 0), pelvis=(-28, 0, 0), torso=(-14, 0, 0), head=(-55, 0, 0)).hands(0.4, 0.35, 0.68)

CLIPS = [
    Clip("Fall", {1: FALL, 17: DRIFT, 33: FALL}, loop_from=1),
    Clip("FallStart", {1: IDLE, 9: DRIFT, 18: FALL}),
    Clip("Jump", {1: TAKE_OFF, 7: RISE, 15: RISE.toward(TUCK, 0.15), 26: TUCK, 40: FALL}),
    Clip(
        "DoubleJump",
        {
            1: TUCK,
            5: TUCK.toward(RISE, 0.7),
            12: BALL.flipped(70),
            18: BALL.flipped(220),
            26: TUCK.flipped(345),
            38: FALL.flipped(360),
        },
    ),
    Clip("PlatDrop", {1: IDLE.toward(TUCK, 0.6), 8: DROP, 18: DROP.toward(DRIFT, 0.5), 30: FALL}),
    Clip(
        "ParryFall",
        {1: FALL, 6: HELPLESS, 21: HELPLESS.swapped().but(head=(36, 8, 0)).hands(0.8, -0.1, 0.25), 36: HELPLESS},
        loop_from=6,
    ),
    Clip(
        "Tumble",
        {1: TUMBLE, 19: TUMBLE.toward(TUMBLE.swapped(), 0.7).flipped(-180), 37: TUMBLE.flipped(-360)},
        loop_from=1,
    ),
    Clip("WallJumpSquat", {1: ON_WALL, 2: ON_WALL.but(hips=(0, 0.09, -0.02)), 5: OFF_WALL}, runs_on=True),
    Clip("WallJump", {1: OFF_WALL, 8: RISE, 20: TUCK, 32: FALL}),
    Clip("TechWall", {1: ON_WALL, 6: ON_WALL.but(hips=(0, 0.06, -0.02)), 13: OFF_WALL, 26: FALL}),
    Clip("TechCeiling", {1: ON_CEILING, 6: ON_CEILING.but(torso=(-6, 0, 0)).hands(0.5, 0.35, 0.5), 16: TUCK, 27: FALL}),
    Clip("WallBounce", {1: SPLAT, 5: SPLAT.but(head=(25, 0, 0)), 16: FOLDED.flipped(20), 30: TUMBLE}, runs_on=True),
]
