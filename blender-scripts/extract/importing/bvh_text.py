"""Reads BVH as programs write it, and writes it in the one layout that Blender's importer reads rightly.

The importer goes by line numbers and checks nothing, so it would take a file that is cut off for a shorter one.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..protocol.answers import RefusalError
from ..protocol.importing import Importing
from .limits import FASTEST_RATE, SLOWEST_RATE, check_bones, check_length
from .words import Words, read_text

WORD = re.compile(r"\s*([{}:]|[^\s{}:]+)")
NAME = re.compile(r"[ \t]*([^\n{]*)")
POSITIONS = ("xposition", "yposition", "zposition")
ROTATIONS = ("xrotation", "yrotation", "zrotation")
COMMON_RATES = (12, 15, 24, 30, 48, 60, 72, 90, 96, 120, 144, 180, 240, 24 / 1.001, 30 / 1.001, 60 / 1.001, 120 / 1.001)


@dataclass
class Joint:
    name: str
    depth: int
    offset: NDArray[Any]
    # The column of each channel, in the file's order.
    columns: dict[str, int]


@dataclass
class Capture:
    # Each joint follows its parent. An End Site is a joint with no channels.
    joints: list[Joint]
    fps: float
    # A row for each frame.
    values: NDArray[Any]


def read_capture(path: str, limits: Importing) -> Capture:
    words = Words(read_text(path), WORD)
    joints = _read_joints(words)
    check_bones(len(joints), limits)
    words.expect("MOTION", "Frames", ":")
    frames = int(words.number())
    words.expect("Frame", "Time", ":")
    fps = _read_rate(words)
    check_length("", frames - 1, fps, limits)

    width = sum(len(joint.columns) for joint in joints)
    values = _read_values(words)
    if width == 0 or len(values) == frames == 0:
        return Capture(joints, fps, np.empty((0, width)))
    # Some programs count the steps between the frames, and so write one frame more than they state.
    if len(values) not in (frames * width, (frames + 1) * width):
        raise RefusalError({"kind": "wrong-frame-count", "stated": frames, "found": len(values) / width})
    return Capture(joints, fps, values.reshape(-1, width))


def _read_joints(words: Words) -> list[Joint]:
    words.expect("HIERARCHY")
    joints: list[Joint] = []
    above: list[Joint] = []
    width = 0
    while above or not joints or (words.peek() or "").upper() == "ROOT":
        if above and words.skip("}"):
            above.pop()
            continue
        if above and words.skip("End"):
            words.take(NAME)
            name = f"{above[-1].name}_end"
        else:
            words.expect("JOINT" if above else "ROOT")
            name = words.take(NAME).strip() or "Joint"
        words.expect("{", "OFFSET")
        joint = Joint(name, len(above), np.array([words.number() for _ in range(3)]), {})
        for _ in range(int(words.number()) if words.skip("CHANNELS") else 0):
            channel = (words.peek() or "").lower()
            if channel not in (*POSITIONS, *ROTATIONS) or channel in joint.columns:
                raise words.unexpected()
            joint.columns[words.take().lower()] = width
            width += 1
        joints.append(joint)
        above.append(joint)
    return joints


def _read_rate(words: Words) -> float:
    """A frame's time is written to a few digits, so 0.008333 stands for 120 frames a second."""
    refusal, decimals = words.unexpected(), len((words.peek() or "").partition(".")[2].rstrip("0"))
    seconds = words.number()
    if not 1 / FASTEST_RATE <= seconds <= 1 / SLOWEST_RATE:
        raise refusal
    nearest = min(COMMON_RATES, key=lambda rate: abs(1 / rate - seconds))
    is_rounded = abs(1 / nearest - seconds) < min(max(10**-decimals, 1e-8), seconds / 40)
    return nearest if is_rounded else 1 / seconds


def _read_values(words: Words) -> NDArray[Any]:
    try:
        values = np.array(words.rest().split(), dtype=float)
        if np.isfinite(values).all():
            return values
    except ValueError:
        pass
    # The slow way finds the line that is at fault.
    return np.array([words.number() for _ in iter(words.peek, None)])


def plain_text(capture: Capture, scale: float) -> str:
    """Joints are named by their index. One that moves or turns has all three channels for that."""
    lines = ["HIERARCHY"]
    columns: list[NDArray[Any]] = []
    depth = 0
    for index, joint in enumerate(capture.joints):
        channels = _whole_channels(joint, capture.values, scale)
        columns += channels.values()
        offset = " ".join(map(str, (joint.offset * scale).tolist()))
        lines += ["}"] * (depth - joint.depth)
        lines += [f"JOINT #{index}", "{", f"OFFSET {offset}", " ".join(("CHANNELS", str(len(channels)), *channels))]
        depth = joint.depth + 1
    lines += ["}"] * depth + ["MOTION", f"Frames: {len(capture.values)}", f"Frame Time: {1 / capture.fps}"]
    return "\n".join(lines + [" ".join(map(str, row)) for row in np.transpose(columns).tolist()])


def _whole_channels(joint: Joint, values: NDArray[Any], scale: float) -> dict[str, NDArray[Any]]:
    channels = {name: values[:, column] for name, column in joint.columns.items()}
    if any(name in channels for name in POSITIONS):
        for name, offset in zip(POSITIONS, joint.offset, strict=True):
            channels[name] = channels.get(name, np.full(len(values), offset)) * scale
    if any(name in channels for name in ROTATIONS):
        for name in ROTATIONS:
            channels.setdefault(name, np.zeros(len(values)))
    return channels
