"""How an FBX file counts time."""

from typing import NamedTuple

from .fbx_tree import FbxTree, child_of, element, properties_of, value_of
from .limits import FASTEST_RATE, SLOWEST_RATE
from .takes import whole_rate

TICKS_PER_SECOND = 46_186_158_000
# From FBX 2019.5, a file may count in these instead.
NEWER_TICKS_PER_SECOND = 141_120_000
KEEPS_OLDER_TICKS = 127
USUAL_RATE = 30
RATE_OF_TIME_MODE = {
    **{1: 120, 2: 100, 3: 60, 4: 50, 5: 48, 6: 30, 7: 30, 10: 25, 11: 24, 15: 96, 16: 72},
    **{8: 30 / 1.001, 9: 30 / 1.001, 13: 24 / 1.001, 17: 60 / 1.001, 18: 120 / 1.001},
}
CUSTOM_TIME_MODE = 14


class Clock(NamedTuple):
    fps: float
    ticks_per_frame: float


def read_clock(tree: FbxTree) -> Clock:
    settings = properties_of(child_of(tree.root, b"GlobalSettings"))
    [mode], [custom] = settings.get(b"TimeMode", [0]), settings.get(b"CustomFrameRate", [0])
    fps = RATE_OF_TIME_MODE.get(mode, custom if custom > 0 else USUAL_RATE)
    if not SLOWEST_RATE <= fps <= FASTEST_RATE:
        raise ValueError(f"it states {fps:g} frames a second")
    header = child_of(tree.root, b"FBXHeaderExtension")
    definition = value_of(child_of(header, b"OtherFlags"), b"TCDefinition")
    is_stated = definition is not None and (value_of(header, b"FBXHeaderVersion") or 0) >= 1004
    is_newer = definition != KEEPS_OLDER_TICKS if is_stated else tree.version >= 8000
    return Clock(fps, (NEWER_TICKS_PER_SECOND if is_newer else TICKS_PER_SECOND) / fps)


def set_plain_clock(tree: FbxTree, fps: float) -> Clock:
    """Gives the file a whole rate and the older ticks, since no other clock is read rightly by every importer."""
    rate = whole_rate(fps)
    tree.root.elems[:] = [part for part in tree.root.elems if part.id != b"FBXHeaderExtension"]
    tree.version = min(tree.version, 7500)
    child_of(child_of(tree.root, b"GlobalSettings"), b"Properties70").elems[:0] = [
        element(b"P", b"SSSSI", b"TimeMode", b"enum", b"", b"", CUSTOM_TIME_MODE),
        element(b"P", b"SSSSD", b"CustomFrameRate", b"double", b"Number", b"", float(rate)),
    ]
    return Clock(rate, TICKS_PER_SECOND / rate)
