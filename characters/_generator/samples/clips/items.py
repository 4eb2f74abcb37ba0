"""Picking up and throwing items, with the right hand."""

from ..library import CROUCH, IDLE, RUN, TALL
from ..pose import Clip, Pose

REACH = IDLE.toward(CROUCH, 0.7).but(torso=(26, 0, 20), head=(30, 0, 0), hand_r=(0, 0.5, -0.8))
OVERHEAD = TALL.but(torso=(-10, 0, -28), hand_l=(0.1, 0.75, 0), hand_r=(0.55, -0.25, 0.55))
UNDERARM = IDLE.but(hips=(0, -0.03, -0.17), torso=(16, 0, -24), hand_r=(0.3, -0.35, -0.75))
FORWARD = IDLE.but(hips=(0, 0.07, -0.13), torso=(16, 0, 38), hand_l=(0.3, -0.1, -0.5), hand_r=(-0.05, 0.95, 0.1))
UPWARD = TALL.but(torso=(-12, 0, 18), head=(-32, 0, 0), hand_l=(0.3, 0.1, -0.6), hand_r=(0.3, 0.35, 0.88))
DOWNWARD = REACH.but(hand_l=(0.45, -0.2, -0.3))


def _throw(name: str, wind_up: Pose, release: Pose, effort: float) -> Clip:
    """The item leaves on frame 7, the active frame."""
    back, through = IDLE.toward(wind_up, effort), IDLE.toward(release, effort)
    return Clip(name, {1: IDLE.toward(back, 0.7), 3: back, 8: through, 12: IDLE.toward(through, 1.06), 24: IDLE})


CLIPS = [
    Clip("ItemPickup", {1: IDLE.toward(REACH, 0.8), 3: REACH, 12: IDLE}),
    Clip("ItemThrowDash", {1: RUN.but(hand_r=(0.55, 0.1, 0.4)), 5: FORWARD, 10: IDLE.toward(FORWARD, 1.15), 24: IDLE}),
    _throw("ItemThrowForward", OVERHEAD, FORWARD, 0.85),
    _throw("ItemThrowForwardHard", OVERHEAD, FORWARD, 1.1),
    _throw("ItemThrowUp", UNDERARM, UPWARD, 0.85),
    _throw("ItemThrowUpHard", UNDERARM, UPWARD, 1.05),
    _throw("ItemThrowDown", OVERHEAD, DOWNWARD, 0.85),
    _throw("ItemThrowDownHard", OVERHEAD, DOWNWARD, 1.1),
    _throw("ItemToss", UNDERARM, FORWARD, 0.6),
]
