"""Standing, walking, running, crouching and landing."""

from ..library import CHEER, CROUCH, DIP, IDLE, RUN, RUNNING, SQUAT, TAKE_OFF, TALL, WALK, WALKING
from ..pose import Clip

LUNGE = RUN.but(
    hips=(0, 0.06, -0.14),
    pelvis=(30, 0, 8),
    torso=(16, 0, -24),
    hand_l=(0.15, 0.7, 0),
    hand_r=(0.3, -0.8, -0.15),
    foot_l=(0.11, -0.42, 0.14, 55),
    foot_r=(0.11, 0.32, 0.16, -5),
)
PUSH = RUN.toward(LUNGE, 0.4).but(foot_l=(0.11, -0.12, 0.3, 50), foot_r=(0.11, 0, 0, 0))
SKID = IDLE.but(
    hips=(0, -0.08, -0.2),
    pelvis=(-14, 0, -18),
    torso=(6, 0, -8),
    hand_l=(0.4, 0.7, 0.05),
    hand_r=(0.65, -0.4, -0.2),
    foot_l=(0.14, 0.33, 0.02, -25),
)
IMPACT = IDLE.toward(CROUCH, 0.8).hands(0.55, 0.35, -0.5)
SLIDE = CROUCH.but(hand_l=(0.3, 0.7, -0.3), hand_r=(0.65, -0.55, -0.1), foot_l=(0.15, 0.36, 0, 0))
PEER = IDLE.but(
    hips=(0, -0.04, -0.05),
    pelvis=(18, 0, 0),
    torso=(18, 0, 0),
    head=(40, 0, 0),
    hand_l=(0.75, -0.3, 0.45),
    hand_r=(0.75, -0.4, -0.35),
    foot_l=(0.12, 0.03, 0, 0),
    foot_r=(0.13, -0.3, 0.16, 45),
)
GLOVES_APART = TALL.but(head=(14, 0, 0), torso=(2, 0, 10)).hands(0.4, 0.55, -0.25)
GLOVES_TOGETHER = DIP.but(head=(16, 0, 0), torso=(8, 0, 10)).hands(-0.2, 0.58, -0.25)
STRETCH = TALL.but(torso=(-14, 0, 6), head=(-25, 0, 0)).hands(0.45, 0, 0.88)

CLIPS = [
    Clip("Idle", {1: IDLE, 16: IDLE.toward(DIP, 0.55), 31: IDLE, 46: IDLE.toward(DIP, 0.4), 61: IDLE}, loop_from=1),
    Clip(
        "Fidget1",
        {1: IDLE, 14: GLOVES_APART, 20: GLOVES_TOGETHER, 30: GLOVES_APART, 36: GLOVES_TOGETHER, 50: TALL, 64: IDLE},
    ),
    Clip(
        "Fidget2",
        {
            1: IDLE,
            10: DIP,
            28: STRETCH,
            44: STRETCH.but(torso=(-8, 16, 6), head=(-15, 20, 0)),
            62: STRETCH.but(torso=(-8, -16, 6), head=(-15, -20, 0)),
            80: DIP,
            92: IDLE,
        },
    ),
    Clip(
        "Intro",
        {1: CROUCH.but(head=(45, 0, 0)), 16: CROUCH, 30: GLOVES_APART, 36: GLOVES_TOGETHER, 50: CHEER}
        | {68: CHEER.toward(IDLE, 0.08), 80: DIP, 90: IDLE},
        markers={1: "window:entrance", 36: "event:glove_tap", 69: "window:ready"},
    ),
    Clip("Walk", WALKING.keys(), loop_from=1, markers=WALKING.footsteps()),
    Clip("WalkStop", {1: WALK, 6: IDLE}),
    Clip(
        "WalkTurn", {1: IDLE.backward(), 5: DIP.but(turn=-100, head=(4, 0, 30), foot_r=(0.14, 0, 0.08, 10)), 10: IDLE}
    ),
    Clip("Run", RUNNING.keys(), loop_from=1, markers=RUNNING.footsteps()),
    # Starts and ends on Run's first pose, which is also where DashStop starts.
    Clip("Dash", {1: RUN, 5: LUNGE, 9: PUSH, 14: RUN}),
    Clip("DashStop", {1: RUN, 5: SKID, 11: SKID.toward(DIP, 0.8), 16: IDLE}),
    Clip("RunStop", {1: RUN, 5: SKID, 8: SKID.toward(CROUCH, 0.2), 12: DIP, 16: IDLE}),
    Clip(
        "RunTurn",
        {1: RUN.backward(), 6: SKID.but(turn=-140), 11: SLIDE.but(turn=-72), 16: PUSH.but(turn=-10), 20: RUN},
    ),
    Clip("CrouchStart", {1: IDLE, 6: CROUCH}),
    Clip("Crouch", {1: CROUCH, 31: CROUCH.but(hips=(0, -0.09, -0.38), torso=(28, 0, -4)), 61: CROUCH}, loop_from=1),
    Clip("CrouchStand", {1: CROUCH, 6: IDLE}),
    Clip("JumpSquat", {1: SQUAT, 4: TAKE_OFF}, runs_on=True),
    Clip("Land", {1: IDLE.toward(IMPACT, 0.6), 4: IMPACT, 16: IDLE.toward(TALL, 0.5), 24: IDLE}),
    Clip("LandingLag", {1: IMPACT, 4: CROUCH.hands(0.5, 0.45, -0.6), 10: IMPACT, 20: IDLE}),
    Clip("WaveLand", {1: IDLE.toward(SLIDE, 0.7), 4: SLIDE, 9: SLIDE.toward(DIP, 0.2), 20: IDLE}),
    Clip("TeeterStart", {1: IDLE, 8: PEER.but(torso=(30, 0, 0)).hands(0.8, 0.2, 0.3), 16: PEER}),
    Clip(
        "Teeter",
        {
            1: PEER,
            11: PEER.but(torso=(24, 4, 0), hand_l=(0.75, 0.4, 0.1), hand_r=(0.7, -0.6, 0.1)),
            21: PEER.but(hand_l=PEER.hand_r, hand_r=PEER.hand_l, foot_r=(0.13, -0.36, 0.24, 60)),
            31: PEER.but(torso=(10, -4, 0), hand_l=(0.7, -0.6, 0.1), hand_r=(0.75, 0.4, 0.1)),
            41: PEER,
        },
        loop_from=1,
    ),
]
