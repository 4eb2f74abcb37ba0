"""Reactions to other characters' throws. The origin follows the attacker's grab bone."""

from ..library import ARCHED, BALL, CROUCH, FOLDED, GRABBED, IDLE, PRONE, SHIELD, TUCK
from ..pose import Clip, Pose
from .grabs import CURL, KICK, STRUCK
from .hurt import CLUTCH, WINDED

# Moved so that the chest, or the back, lies on the origin.
CHEST_FIRST = ARCHED.but(move=(0, -0.12, -1.04))
BACK_FIRST = FOLDED.but(move=(0, 0.17, -1.04))
STUMBLE = IDLE.but(
    hips=(0, 0.08, -0.12),
    pelvis=(22, 0, 0),
    torso=(18, 0, 0),
    head=(10, 0, 0),
    hand_l=(0.6, 0.6, 0.1),
    hand_r=(0.7, -0.5, 0.1),
    foot_r=(0.14, -0.3, 0.2, 50),
)
YANKED = ARCHED.but(spin=(28, 0, 0)).hands(0.4, -0.7, -0.45)
DIG_IN = SHIELD.but(hips=(0, -0.14, -0.2), pelvis=(-10, 0, -10), head=(-8, 0, 20)).hands(0, 0.85, -0.05)
PRONE_JOLT = PRONE.but(torso=(-18, 0, 0), head=(35, 0, 10)).hands(0.75, 0.5, 0).feet(0.18, -0.68, 0.24, 130)
CURLED = BALL.but(move=(0, 0, -0.5))


def _sway(name: str, first: Pose, second: Pose) -> Clip:
    return Clip(name, {1: first, 11: second, 21: first, 31: second, 41: first})


CLIPS = [
    _sway("ThrownChestFirst", CHEST_FIRST, CHEST_FIRST.swapped()),
    _sway("ThrownBackFirst", BACK_FIRST, BACK_FIRST.swapped()),
    Clip("ThrownStumbleForward", {1: GRABBED, 8: STUMBLE, 18: STUMBLE.swapped(), 30: WINDED}),
    Clip("ThrownGrabbedLand", {1: GRABBED, 6: CROUCH.hands(0.5, 0.3, -0.5), 14: WINDED, 24: GRABBED}),
    # A negative turn is to the character's right.
    Clip(
        "ThrownSpin",
        {1: GRABBED, 13: GRABBED.but(spin=(0, 0, -180)).hands(0.9, 0, -0.1), 26: GRABBED.but(spin=(0, 0, -360))},
    ),
    Clip("ThrownPulledForward", {1: GRABBED, 7: YANKED, 20: YANKED.swapped().flipped(8)}),
    Clip("ThrownLaunchedUpward", {1: FOLDED, 8: ARCHED.hands(0.3, 0, -0.92), 20: ARCHED}),
    Clip("ThrownSlamFront", {1: YANKED, 7: PRONE, 12: PRONE_JOLT, 22: PRONE}),
    Clip("ThrownSlamHurt", {1: PRONE, 4: PRONE.toward(PRONE_JOLT, 0.6), 16: PRONE}),
    _sway("ThrownGroundedResist", DIG_IN, DIG_IN.but(torso=(6, 0, -16), head=(-8, 0, -20))),
    _sway("ThrownAerialResist", CURL, KICK),
    Clip("ThrownGroundedHurt", {1: WINDED, 6: CLUTCH, 20: DIG_IN}),
    Clip("ThrownAerialHurt", {1: STRUCK, 5: FOLDED, 20: CURL}),
    Clip("ThrownBubbled", {1: CURLED.toward(TUCK.but(move=CURLED.move), 0.1).flipped(-45)}),
    Clip("ThrownWrapped", {1: CURLED.hands(-0.25, 0.2, -0.45).flipped(-20)}),
    Clip("ThrownCubed", {1: CURLED.but(head=(85, 0, 25)).hands(0.4, 0.3, -0.3).flipped(-30)}),
]
