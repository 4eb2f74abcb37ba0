"""Shields, dodges, rolls, techs and getting up."""

import math

from ..library import ARCHED, BALL, CROUCH, DIP, FALL, IDLE, KNOCKDOWN, SHIELD, SIT, TALL, TUCK
from ..pose import Clip, Keys, Pose

BRACED = SHIELD.but(hips=(0, -0.12, -0.2), pelvis=(-6, 0, -12), head=(26, 0, 0))
PUSH_OFF = IDLE.but(hips=(0, 0.03, -0.1), torso=(-2, 0, 0)).hands(0.6, 0.65, -0.05)
DEFLECT = IDLE.but(
    hips=(0, 0.04, -0.15),
    torso=(2, 0, -26),
    hand_l=(0.1, 0.75, 0.45),
    hand_r=(0.3, -0.2, -0.5),
)
SWAY = SHIELD.but(hips=(0.1, -0.06, -0.2), pelvis=(-14, 10, -35), torso=(-12, 12, -20), head=(-6, 12, -20))
DAZED = TALL.but(torso=(-10, 8, 0), head=(-18, 16, 10)).hands(0.35, 0.05, -0.88)
DAZED_OTHER_WAY = DAZED.but(torso=(2, -8, 0), head=(14, -16, -10))
DODGE = TUCK.but(spin=(0, 0, -40), head=(25, 0, 0)).hands(-0.15, 0.55, 0.1)
SLAP = SIT.but(pelvis=(-42, 0, 0), hips=(0, -0.06, -0.52)).hands(0.85, 0, -0.4).feet(0.15, 0.38, 0.1, -25)

# All three ground techs open with these frames.
TECH_OPENING: Keys = {1: SLAP, 6: CROUCH.hands(0.4, 0.4, -0.55)}


def _rolling(degrees: float) -> Pose:
    """A ball on the floor. It rocks against the hips' orbit, so that neither hips nor head stray from the spot."""
    angle = math.radians(degrees)
    return BALL.but(move=(0, 0.12 * math.cos(angle) + 0.09 * math.sin(angle), -0.25)).flipped(degrees)


def roll(start: int, end: int, direction: int) -> Keys:
    """One somersault on the spot, from a ball to a crouch. `direction` is 1 for forward and -1 for backward."""
    first, last = (50, 285) if direction > 0 else (-75, -320)
    frames = end - 4 - start
    keys = {
        start + step: _rolling(first + (last - first) * step / frames) for step in (*range(0, frames - 1, 3), frames)
    }
    return {**keys, end: CROUCH.flipped(360 * direction)}


CLIPS = [
    Clip("ShieldStart", {1: IDLE.toward(SHIELD, 0.8), 4: SHIELD}),
    Clip("Shield", {1: SHIELD, 25: SHIELD.but(hips=(0, -0.05, -0.185), torso=(16, 0, 4)), 49: SHIELD}, loop_from=1),
    Clip("ShieldStun", {1: BRACED, 4: SHIELD.toward(BRACED, 1.25), 20: SHIELD}),
    Clip("ShieldRelease", {1: SHIELD, 3: SHIELD.toward(BRACED, 0.3), 9: PUSH_OFF, 22: IDLE}),
    Clip("ShieldBreak", {1: ARCHED.hands(0.8, 0.1, 0.55)}),
    Clip("Parry", {1: SHIELD, 3: SHIELD.toward(BRACED, 0.4), 7: DEFLECT, 15: DEFLECT.toward(IDLE, 0.1), 35: IDLE}),
    Clip("ParryStun", {1: DAZED.hands(0.7, 0.2, 0.4), 12: DAZED, 28: DAZED_OTHER_WAY, 44: DAZED, 60: IDLE}),
    Clip("SpotDodge", {1: SHIELD, 5: SWAY, 17: SHIELD.toward(SWAY, 1.1), 24: DIP, 28: IDLE}),
    Clip(
        "AirDodge",
        {1: FALL, 5: DODGE, 18: DODGE.toward(BALL, 0.3), 28: TUCK, 38: FALL},
    ),
    Clip("RollBackward", {1: SHIELD, **roll(7, 23, -1), 32: IDLE.flipped(-360)}),
    Clip(
        "RollForward",
        {
            1: SHIELD.backward(),
            6: _rolling(50).backward(),
            10: _rolling(135).backward(),
            14: _rolling(220).backward(),
            17: _rolling(285).but(turn=-150),
            22: CROUCH.flipped(360).but(turn=-65),
            32: IDLE.flipped(360),
        },
    ),
    Clip("TechGround", {**TECH_OPENING, 13: TUCK.but(move=(0, 0, -0.1)), 20: DIP, 26: IDLE}, pinned=(6,)),
    Clip("TechRollForward", {**TECH_OPENING, **roll(11, 26, 1), 40: IDLE.flipped(360)}, pinned=(6,)),
    Clip("TechRollBackward", {**TECH_OPENING, **roll(11, 26, -1), 40: IDLE.flipped(-360)}, pinned=(6,)),
    Clip("GetupNeutral", {1: KNOCKDOWN, 9: SIT, 18: CROUCH, 26: IDLE.toward(TALL, 0.5), 30: IDLE}),
    Clip("GetupRollForward", {1: KNOCKDOWN, 6: SIT, **roll(12, 26, 1), 36: IDLE.flipped(360)}),
    Clip("GetupRollBackward", {1: KNOCKDOWN, 6: SLAP, **roll(11, 25, -1), 36: IDLE.flipped(-360)}),
]
