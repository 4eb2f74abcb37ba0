"""Being hit. Frame 1 is the hit itself, because the game freezes on it."""

from ..library import ARCHED, CRUSHED, DIP, FALL, FOLDED, IDLE, KNOCKDOWN, TUMBLE
from ..pose import Clip, Pose

STUNG = IDLE.but(hips=(0, -0.05, -0.09), torso=(-16, 0, -12), head=(-28, 0, -15)).hands(0.45, 0.5, -0.2)
WINDED = IDLE.but(hips=(0, -0.14, -0.17), pelvis=(14, 0, -8), torso=(34, 0, 0), head=(42, 0, 0)).hands(0.3, 0.5, -0.6)
CLUTCH = WINDED.but(hips=(0, -0.1, -0.22)).hands(-0.1, 0.05, -0.6)
JOLTED = KNOCKDOWN.but(torso=(26, 0, 0), head=(-40, 0, 0)).hands(0.7, 0.3, 0.4).feet(0.18, 0.62, 0.3, -55)
FLAT_OUT = KNOCKDOWN.toward(JOLTED, 0.6)
BOUNCED = JOLTED.but(move=(0, 0, 0.25))


def _launched(name: str, hit: Pose, lean: float, frames: int) -> Clip:
    """Holds the hit's shape while flying, then loosens into Tumble's backward spin."""
    keys = {1: hit, 6: hit.flipped(lean), frames // 2: hit.toward(TUMBLE, 0.3).flipped(lean - 40)}
    return Clip(name, {**keys, frames: TUMBLE.flipped(-360)}, runs_on=True)


CLIPS = [
    Clip("FlinchLight", {1: STUNG, 4: IDLE.toward(STUNG, 1.2), 14: IDLE.toward(DIP, 0.6), 24: IDLE}),
    Clip("FlinchHeavy", {1: WINDED, 5: IDLE.toward(WINDED, 1.15), 16: CLUTCH, 30: DIP, 46: IDLE}),
    Clip("HitstunLight", {1: FALL.toward(FOLDED, 0.6), 4: FALL.toward(FOLDED, 0.7), 15: FALL}),
    Clip("HitstunMedium", {1: FOLDED, 6: FOLDED.flipped(-15), 18: TUMBLE, 30: FALL}),
    _launched("HitstunHeavy", FOLDED, -25, 48),
    _launched("HitstunUp", ARCHED, -10, 48),
    _launched("HitstunDown", CRUSHED, 20, 48),
    Clip(
        "HitstunBounce",
        {1: FLAT_OUT, 7: BOUNCED, 20: TUMBLE.flipped(-170), 40: TUMBLE.flipped(-360)},
        runs_on=True,
    ),
    Clip("HitstunLand", {1: IDLE.toward(WINDED, 0.2), 5: IDLE.toward(CLUTCH, 0.25), 24: IDLE}),
    Clip("HitstunLandLight", {1: IDLE.toward(DIP, 0.5), 4: IDLE.toward(DIP, 0.8), 12: IDLE}),
    Clip(
        "KnockdownStart",
        {1: FLAT_OUT, 7: JOLTED.but(move=(0, 0, 0.1)), 14: KNOCKDOWN, 19: KNOCKDOWN.toward(JOLTED, 0.2), 26: KNOCKDOWN},
    ),
    Clip(
        "Knockdown", {1: KNOCKDOWN, 36: KNOCKDOWN.but(torso=(8, 0, 0), head=(-72, 0, -8)), 71: KNOCKDOWN}, loop_from=1
    ),
    Clip("KnockdownHurt", {1: FLAT_OUT, 4: JOLTED, 14: KNOCKDOWN}),
]
