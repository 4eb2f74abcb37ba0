"""Walk and run cycles."""

import math
from dataclasses import dataclass

from .pose import Foot, Keys, Pose, Triple


@dataclass(frozen=True)
class Gait:
    frames: int  # for two steps
    planted_frames: int  # for each foot
    speed: float  # metres a frame
    lift: float  # metres
    toe_down: float  # degrees, early in the swing
    crouch: float  # metres
    bounce: float  # metres. A walk is highest over the planted foot; a run is lowest there, so its bounce is negative
    lean: float  # degrees
    hand: Triple  # the middle of the arm's swing
    swing: tuple[float, float]  # forward and up, in arm lengths
    heading: tuple[float, float] = (0, 1)  # left and forward
    width: float = 0.11  # metres from the middle to each foot

    def keys(self) -> Keys:
        """A key on every frame, since a planted foot must move at exactly one speed.

        Frame 1 is halfway through the left foot's stance, so that no footfall lands on the loop's seam.
        """
        return {frame + 1: self._pose(frame % self.frames) for frame in range(self.frames + 1)}

    def travelling(self) -> Keys:
        """The same, with the root carried over the ground."""
        left, forward = (part * self.speed for part in self.heading)
        return {
            frame: pose.but(travel=(left * (frame - 1), forward * (frame - 1), 0))
            for frame, pose in self.keys().items()
        }

    def footsteps(self) -> dict[int, str]:
        left = self.frames - self.planted_frames // 2 + 1
        return {left - self.frames // 2: "event:footstep right", left: "event:footstep left"}

    def _pose(self, time: int) -> Pose:
        phase = math.tau * time / self.frames
        stride, step = math.sin(phase) * self.heading[1], math.cos(2 * phase)
        out, forward, up = self.hand
        return Pose(
            hips=(0.012 * math.cos(phase), 0, self.bounce * step - self.crouch),
            pelvis=(self.lean * 0.6, 0, 8 * stride),
            torso=(self.lean * 0.4, 0, -20 * stride),
            head=(self.lean * 0.25 + 2 * math.sin(2 * phase), 0, 0),
            hand_l=(out, forward + self.swing[0] * stride, up + self.swing[1] * (stride + stride**2) / 2),
            hand_r=(out, forward - self.swing[0] * stride, up + self.swing[1] * (stride**2 - stride) / 2),
            foot_l=self._foot(time, 1),
            foot_r=self._foot(time + self.frames // 2, -1),
            leaf=-self.lean + 10 * math.sin(2 * phase),
        )

    def _foot(self, time: int, sign: int) -> Foot:
        since_contact = (time + self.planted_frames / 2) % self.frames
        forward = self.speed * (self.planted_frames / 2 - since_contact)
        swing = max(since_contact - self.planted_frames, 0) / (self.frames - self.planted_frames)
        # The foot wins back a whole cycle's travel in the air, leaving and meeting the floor at the floor's speed.
        forward += self.speed * self.frames * swing * swing * (3 - 2 * swing)
        arc = math.sin(math.pi * swing)
        outward = self.width + sign * self.heading[0] * forward
        return (
            outward,
            self.heading[1] * forward,
            self.lift * arc * (1.2 - 0.4 * swing),
            self.toe_down * arc * (1.6 - 2 * swing),
        )
