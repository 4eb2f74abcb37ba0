"""The knight's clips: an action game's set, with root motion."""

from dataclasses import replace

from ..gait import Gait
from ..pose import Clip, Keys, Pose, Triple

GUARD = Pose(
    hips=(0, 0, -0.1),
    pelvis=(4, 0, -14),
    torso=(5, 0, -4),
    head=(2, 0, 0),
    hand_l=(0.15, 0.55, -0.45),
    hand_r=(0.35, 0.45, -0.5),
    foot_l=(0.15, 0.16, 0, 0),
    foot_r=(0.16, -0.17, 0, 0),
    blade=(-0.15, 0.7, 0.7),
    shield=(0.6, 0.8, 0),
    aim=1,
)
HIGH_GUARD = GUARD.but(
    hips=(0, -0.02, -0.15),
    torso=(0, 0, -18),
    hand_l=(0, 0.7, -0.3),
    hand_r=(0.65, 0.05, 0.4),
    blade=(0.05, 0.9, 0.4),
    shield=(0.25, 1, 0),
)


def _breathing(name: str, pose: Pose) -> Clip:
    out = pose.but(hips=(*pose.hips[:2], pose.hips[2] - 0.022), torso=(pose.torso[0] + 4, *pose.torso[1:]))
    return Clip(name, {1: pose, 46: out, 91: pose}, loop_from=1)


# Both arms move alike and the wrists stay straight, so the mirror image of a sidestep still holds its gear well.
WALK = Gait(40, 22, 0.02, 0.1, 16, 0.08, 0.014, 5, (0.35, 0.3, -0.68), (0.14, 0.06))
RUN = Gait(28, 8, 0.06, 0.24, 45, 0.125, -0.025, 16, (0.4, 0.25, -0.6), (0.26, 0.14))
GAITS = {
    "WalkForward": WALK,
    "WalkBack": replace(WALK, speed=0.015, lean=0, heading=(0, -1)),
    "WalkLeft": replace(WALK, speed=0.012, crouch=0.11, toe_down=6, heading=(1, 0), width=0.22),
    "RunForward": RUN,
    "RunBack": replace(RUN, speed=0.04, lift=0.16, toe_down=20, lean=2, heading=(0, -1)),
    "RunLeft": replace(RUN, speed=0.035, lift=0.15, toe_down=12, lean=8, crouch=0.14, heading=(1, 0), width=0.24),
}


def _swing(twist: float, lean: float, hand: Triple, blade: Triple) -> Pose:
    """The trunk turns left by `twist` and leans forward by `lean`, and the shield gets out of the way."""
    opened = min(max(twist / 40, 0), 1)
    return GUARD.but(
        hips=(0, lean * 0.004, -0.11 - abs(lean) * 0.002),
        pelvis=(4 + lean * 0.3, 0, -14 + twist * 0.4),
        torso=(lean * 0.7, 0, twist * 0.75),
        hand_l=(0.2 + 0.35 * opened, 0.55 - 0.6 * opened, -0.48),
        shield=(0.6 + 0.4 * opened, 0.8 - 0.8 * opened, 0),
        hand_r=hand,
        blade=blade,
    )


def _attack(
    name: str, frames: tuple[int, int, int, int], poses: tuple[Pose, Pose, Pose], active_frames: int = 3
) -> Clip:
    """`frames` are those of the wind-up, the blow, the follow-through and the end."""
    wind, blow, through, end = frames
    wound, struck, spent = poses
    keys = {1: GUARD, wind: wound, blow: struck, through: spent, through + 6: spent.toward(GUARD, 0.08), end: GUARD}
    markers = {1: "startup", blow - 1: "active", blow: "event:strike", blow - 1 + active_frames: "recovery"}
    return Clip(name, keys, markers=markers)


SLASH = (
    _swing(-35, -4, (0.75, -0.1, 0.3), (-0.55, -0.35, 0.75)),
    _swing(22, 14, (0.05, 0.85, -0.05), (0.05, 1, 0.2)),
    _swing(50, 18, (-0.45, 0.7, -0.35), (0.85, 0.45, -0.25)),
)
WILD_SLASH = (
    _swing(-62, -16, (0.7, -0.45, 0.45), (-0.35, -0.85, 0.4)),
    _swing(22, 22, (0.1, 0.88, 0), (0, 1, 0.2)),
    _swing(75, 36, (-0.6, 0.5, -0.5), (0.85, 0.05, -0.45)),
)
BACKHAND = (
    _swing(52, 6, (-0.5, 0.6, 0), (0.9, 0.05, 0.45)),
    _swing(18, 14, (0, 0.86, -0.1), (0.1, 1, 0.15)),
    _swing(-30, 8, (0.85, 0.35, 0), (-0.9, 0.35, 0.2)),
)
CHOP = (
    _swing(-15, -18, (0.4, 0.05, 0.85), (-0.1, -0.75, 0.6)),
    _swing(24, 22, (-0.05, 0.86, 0.15), (0.1, 0.95, 0.3)),
    _swing(30, 42, (-0.1, 0.75, -0.5), (0.1, 0.9, -0.35)),
)
STAB = (
    _swing(-40, -6, (0.5, -0.35, -0.4), (0.05, 1, 0.08)),
    _swing(34, 18, (-0.1, 0.82, -0.12), (0.05, 1, 0.05)),
    _swing(38, 22, (-0.1, 0.9, -0.12), (0.05, 1, 0.05)),
)

RAISED = _swing(0, -14, (0.4, 0.15, 0.85), (0, 0.05, 1)).but(head=(-22, 0, 0))
POINTED = _swing(36, 10, (0, 0.95, 0.1), (0, 1, 0.1))
SALUTE = GUARD.but(hips=(0, 0, -0.06), torso=(-3, 0, 12), hand_r=(-0.25, 0.65, -0.15), blade=(0, 0.05, 1))
SALUTE = SALUTE.but(hand_l=(0.4, 0.1, -0.75), shield=(1, 0.2, 0))
BOW = SALUTE.but(hips=(0, -0.06, -0.13), pelvis=(16, 0, -10), torso=(26, 0, 8), head=(48, 0, 0))
BOW = BOW.but(hand_r=(0.7, 0.1, -0.55), blade=(-0.8, 0.55, -0.2))

BLOCK = GUARD.but(
    hips=(0, -0.03, -0.16),
    torso=(10, 0, -16),
    head=(8, 0, 0),
    hand_l=(-0.25, 0.62, -0.08),
    hand_r=(0.5, 0.05, -0.5),
    blade=(-0.4, 0.6, 0.7),
    shield=(0, 1, 0.12),
)
PARRY = _swing(18, 2, (-0.05, 0.62, -0.42), (0.7, 0.35, 0.62))
JOLTED = BLOCK.but(hips=(0, -0.08, -0.18), torso=(-4, 0, -10), hand_l=(-0.2, 0.42, 0), shield=(0, 1, 0.4))
BROKEN = JOLTED.but(torso=(-24, 0, 14), head=(-18, 0, 0), hand_l=(0.75, 0.1, 0.35), shield=(0.8, 0.2, 0.6))

WINCE = GUARD.but(hips=(0, -0.04, -0.13), torso=(16, 0, 2), head=(20, 0, 8))
THROWN = GUARD.but(
    pelvis=(-8, 0, -10),
    torso=(-20, 0, 6),
    head=(-28, 0, 10),
    hand_l=(0.7, 0.3, -0.2),
    hand_r=(0.75, 0.2, -0.1),
    blade=(-0.6, 0.3, 0.75),
    shield=(0.9, 0.3, 0.3),
)
KNEELING = GUARD.but(
    hips=(0, -0.04, -0.37),
    pelvis=(14, 0, -8),
    torso=(26, 0, 0),
    head=(55, 0, 0),
    hand_l=(0.5, 0.3, -0.5),
    hand_r=(0.4, 0.55, -0.35),
    foot_r=(0.14, -0.36, 0.08, 60),
    blade=(-0.3, 0.85, -0.4),
    shield=(1, 0.3, 0.2),
)


def _driven_back(metres: float, struck: Pose, landed: Pose, frames: int) -> Keys:
    """Two steps back, the rear foot first. Each foot stays where it is on the ground while the other moves."""

    def at(pose: Pose, root: float, left: float, right: float) -> Pose:
        feet = [
            (foot[0], foot[1] + (root - share) * metres, 0.09 if 0 < share < 1 else 0, 0)
            for foot, share in ((GUARD.foot_l, left), (GUARD.foot_r, right))
        ]
        return pose.but(travel=(0, -root * metres, 0), foot_l=feet[0], foot_r=feet[1])

    return {
        1: GUARD,
        6: at(struck, 0.25, 0, 0.5),
        11: at(struck.but(hips=(0, 0, -0.17)), 0.5, 0, 1),
        17: at(struck.toward(landed, 0.5), 0.8, 0.5, 1),
        23: at(landed, 1, 1, 1),
        frames: at(GUARD, 1, 1, 1),
    }


def _hit(name: str, forward: float, left: float) -> Clip:
    """Pushed this way. It is made additive against its first frame."""
    pushed = GUARD.but(
        hips=(0.05 * left, 0.05 * forward, -0.13),
        pelvis=(4 + 8 * forward, 8 * left, -14),
        torso=(5 + 22 * forward, 20 * left, -4),
        head=(2 + 38 * forward, 34 * left, 0),
        hand_l=(0.35, 0.5, -0.35),
        hand_r=(0.5, 0.4, -0.4),
    )
    return Clip(name, {1: GUARD, 6: pushed, 30: pushed.toward(GUARD, 0.1)})


LEANING = GUARD.but(pelvis=(8, 0, -14), torso=(17, 0, -4), head=(6, 0, 0))

CLIPS = [
    _breathing("Idle", GUARD),
    _breathing("IdleHigh", HIGH_GUARD),
    *(Clip(name, gait.travelling(), loop_from=1) for name, gait in GAITS.items()),
    _attack("Slash", (9, 15, 21, 42), SLASH),
    _attack("SlashWild", (14, 22, 31, 60), WILD_SLASH),
    _attack("Backhand", (9, 15, 21, 42), BACKHAND),
    _attack("Chop", (15, 23, 29, 56), CHOP, active_frames=6),
    _attack("Stab", (12, 19, 25, 48), STAB, active_frames=6),
    Clip(
        "Cast",
        {1: GUARD, 16: RAISED, 28: RAISED.toward(GUARD, -0.05), 37: POINTED, 48: POINTED, 66: GUARD},
        markers={37: "event:spell"},
    ),
    Clip("CastQuick", {1: GUARD, 9: SALUTE, 18: POINTED, 26: POINTED, 42: GUARD}, markers={18: "event:spell"}),
    _breathing("Block", BLOCK),
    _breathing("Parry", PARRY),
    Clip("BlockJolt", {1: BLOCK, 5: JOLTED, 20: BLOCK}),
    Clip("BlockBreak", {1: BLOCK, 7: BROKEN, 18: BROKEN.toward(JOLTED, 0.2), 40: BLOCK}),
    Clip("ParryJolt", {1: PARRY, 6: PARRY.but(hips=(0, -0.04, -0.14), torso=(-5, 0, 12)), 20: PARRY}),
    _hit("HitFront", -1, 0),
    _hit("HitBack", 1, 0),
    _hit("HitLeft", 0, -1),
    _hit("HitRight", 0, 1),
    Clip("Shrug", {1: GUARD, 8: GUARD.but(torso=(-4, 0, 4), head=(-8, 12, 0)), 24: GUARD}),
    Clip("Flinch", {1: GUARD, 6: GUARD.toward(WINCE, 0.6), 24: GUARD}),
    Clip("Wince", {1: GUARD, 6: WINCE, 14: WINCE.toward(GUARD, 0.15), 32: GUARD}),
    Clip("Stagger", _driven_back(0.3, THROWN, WINCE, 44)),
    Clip(
        "Collapse",
        {1: GUARD, 8: THROWN, 26: KNEELING, 62: KNEELING.but(torso=(32, 0, 0)), 82: WINCE, 98: GUARD},
    ),
    Clip("Lean", {1: LEANING, 2: LEANING}),
    Clip("Salute", {1: GUARD, 20: SALUTE, 56: SALUTE, 80: GUARD}),
    Clip("Bow", {1: GUARD, 24: BOW, 48: BOW, 80: GUARD}),
]
