"""Imports damaged FBX and BVH files, and lists those that are neither imported nor refused, or that cost too much."""

import resource
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "blender-scripts"))

from extract.importing.scene import import_source
from extract.protocol.answers import RefusalError

MOST_SECONDS = 10
MOST_MORE_BYTES = 2**30


def faults_in(folder: str) -> list[str]:
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + MOST_MORE_BYTES, used + MOST_MORE_BYTES))
    faults: list[str] = []
    for path in sorted(Path(folder).iterdir()):
        began = time.process_time()
        try:
            kind = "bvh" if path.suffix == ".bvh" else "fbx"
            import_source(str(path), {"format": kind, "mostBones": 100, "mostFrames": 2000, "fps": 60})
        except RefusalError:
            pass
        except MemoryError:
            faults.append(f"{path.name}: too much memory")
        if time.process_time() - began > MOST_SECONDS:
            faults.append(f"{path.name}: too slow")
    return faults
