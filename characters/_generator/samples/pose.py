"""Poses and clips as plain numbers, apart from any rig."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import Any

Triple = tuple[float, float, float]
Foot = tuple[float, float, float, float]


@dataclass(frozen=True)
class Pose:
    """Offsets are (left, forward, up) in metres. Angles are (lean forward, lean left, turn left) in degrees.

    `move` and `spin` carry the whole body, feet included. The fields after them are in that carried space.
    """

    turn: float = 0  # the root, about the vertical
    travel: Triple = (0, 0, 0)  # the root, for root motion; knight only
    grab: Triple = (0, 0, 0)  # the grab bone, from its rest position
    move: Triple = (0, 0, 0)
    spin: Triple = (0, 0, 0)
    hips: Triple = (0, 0, 0)
    pelvis: Triple = (0, 0, 0)
    torso: Triple = (0, 0, 0)  # on top of the pelvis
    head: Triple = (0, 0, 0)  # not on top of the torso, so that the gaze holds while the body leans
    # (outward, forward, up) from the shoulder, in arm lengths.
    hand_l: Triple = (0.3, 0.15, -0.85)
    hand_r: Triple = (0.3, 0.15, -0.85)
    # (outward, forward, up, toe down): metres from the floor under the body, then degrees.
    foot_l: Foot = (0.13, 0, 0, 0)
    foot_r: Foot = (0.13, 0, 0, 0)
    leaf: float = 0  # degrees forward; sprout only
    blink: float = 0  # 0 open, 1 shut; sprout only
    # Knight only: where the blade points and the shield faces, as (left, forward, up), and how far the wrists obey.
    blade: Triple = (0, 1, 0)
    shield: Triple = (0, 1, 0)
    aim: float = 0

    def but(self, **changes: Any) -> Pose:
        return replace(self, **changes)

    def hands(self, outward: float, forward: float, up: float) -> Pose:
        return self.but(hand_l=(outward, forward, up), hand_r=(outward, forward, up))

    def feet(self, outward: float, forward: float, up: float, toe_down: float) -> Pose:
        return self.but(foot_l=(outward, forward, up, toe_down), foot_r=(outward, forward, up, toe_down))

    def flipped(self, degrees: float) -> Pose:
        """Further round a forward somersault. Whole turns look the same, and tell the curves which way to go."""
        return self.but(spin=(self.spin[0] + degrees, self.spin[1], self.spin[2]))

    def backward(self) -> Pose:
        """Turned round. The sign makes the way back to the front pass the character's final right-hand side."""
        return self.but(turn=-180)

    def swapped(self) -> Pose:
        """Left limbs doing what the right ones did, and the reverse."""
        return self.but(hand_l=self.hand_r, hand_r=self.hand_l, foot_l=self.foot_r, foot_r=self.foot_l)

    def toward(self, other: Pose, share: float) -> Pose:
        """A blend. A share below 0 or above 1 gives anticipation or overshoot."""
        blended: dict[str, Any] = {}
        for item in fields(self):
            start, end = getattr(self, item.name), getattr(other, item.name)
            if isinstance(start, tuple):
                blended[item.name] = tuple(a + (b - a) * share for a, b in zip(start, end, strict=True))
            else:
                blended[item.name] = start + (end - start) * share
        return Pose(**blended)


Keys = dict[int, Pose]


@dataclass(frozen=True)
class Clip:
    name: str
    keys: Keys
    # The frame that the last key repeats. The curves have the same slope at both.
    loop_from: int | None = None
    # Frames that another clip must match. Nothing lags or moves there, so later keys cannot bend earlier frames.
    pinned: tuple[int, ...] = ()
    # Keep moving through the last key, for a clip that hands over to a spin.
    runs_on: bool = False
    markers: dict[int, str] = field(default_factory=dict)
