"""The sprout's few clips. Their names are untidy on purpose, to show how actions are matched to states."""

from ..gait import Gait
from ..pose import Clip, Keys, Pose

STAND = Pose(hips=(0, 0, -0.04)).hands(0.65, 0.15, -0.65).feet(0.2, 0, 0, 0)
BOB = STAND.but(hips=(0, 0, -0.09), head=(4, 4, 0), leaf=10).hands(0.75, 0.15, -0.5)
HIDE = STAND.but(hips=(0, -0.05, -0.3), pelvis=(12, 0, 0), head=(16, 0, 0), leaf=35).hands(0.4, 0.7, -0.1)
SPRING = Pose(head=(-14, 0, 0), leaf=-30).hands(0.9, 0.2, 0.3).feet(0.16, -0.05, 0.1, 40)
FLOAT = SPRING.but(head=(8, 0, 0), leaf=-5, foot_l=(0.22, 0.15, 0.22, 10)).hands(0.95, 0, 0.1)
FLAP = FLOAT.swapped().but(leaf=8).hands(0.9, 0, -0.3)
CURL = FLOAT.but(head=(22, 0, 0), leaf=25, blink=1).hands(0.4, 0.7, -0.3).feet(0.2, 0.2, 0.3, 0)
HOORAY = STAND.but(
    hips=(0.08, 0, -0.04),
    torso=(0, 8, 0),
    head=(-8, 12, 0),
    hand_r=(0.9, 0.25, 0.35),
    foot_r=(0.32, 0.1, 0.2, -15),
    leaf=-12,
)
HOORAY_OTHER_WAY = HOORAY.swapped().but(hips=(-0.08, 0, -0.04), torso=(0, -8, 0), head=(-8, -12, 0))

WADDLE = Gait(28, 16, 0.026, 0.16, 14, 0.08, 0.02, 3, (0.65, 0.1, -0.6), (0.35, 0.1))
SCURRY = Gait(16, 4, 0.1, 0.3, 40, 0.11, -0.04, 16, (0.6, -0.3, -0.35), (0.3, 0.1))

BLINK: Keys = {55: BOB.toward(STAND, 0.3), 59: BOB.but(blink=1), 65: BOB.toward(STAND, 0.15)}

CLIPS = [
    Clip("sprout_idle", {1: STAND, 21: BOB, 41: STAND, **BLINK, 81: STAND}, loop_from=1),
    Clip("AN_Walk", WADDLE.keys(), loop_from=1),
    Clip("Armature|run", SCURRY.keys(), loop_from=1),
    Clip("full_hop", {1: SPRING, 10: SPRING.but(leaf=-45), 22: CURL, 34: FLOAT}),
    Clip("Jump Backward", {1: SPRING, 10: CURL.flipped(-90), 22: CURL.flipped(-290), 34: FLOAT.flipped(-360)}),
    Clip("short-hop", {1: SPRING, 9: FLAP, 20: FLOAT}),
    Clip("crouch start", {1: STAND, 6: HIDE}),
    Clip("CROUCH", {1: HIDE, 25: HIDE.but(head=(19, 0, 0), leaf=42), 49: HIDE}, loop_from=1),
    Clip("fall", {1: FLOAT, 11: FLAP, 21: FLOAT}, loop_from=1),
    Clip("land", {1: BOB, 5: HIDE.but(blink=1), 15: STAND.but(leaf=-15), 24: STAND}),
    # Misspelt, so it matches no state and gets a suggestion.
    Clip("Tumbel", {1: FLOAT, 16: FLAP.flipped(-180), 31: FLOAT.flipped(-360)}, loop_from=1),
    # No state at all, so it stays a clip under its own name.
    Clip(
        "victory dance", {1: STAND, 8: BOB, 18: HOORAY, 28: BOB.but(blink=1), 38: HOORAY_OTHER_WAY, 48: BOB, 56: STAND}
    ),
]
