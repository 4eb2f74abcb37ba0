"""Keeps the last few imports as .blend files. A build opens a source several times, and importing is far slower."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

import bpy

from ..protocol.importing import ImportedTake, Importing
from .scene import import_source

MOST_KEPT = 32


class KeptImport(NamedTuple):
    blend: str
    takes: list[ImportedTake]


# By the digest of the source, from the one that was used longest ago.
_kept: dict[str, KeptImport] = {}


def imported(path: str, importing: Importing) -> KeptImport:
    """Every job opens the saved file, even the first, so that none can tell whether the import was fresh."""
    digest = hashlib.sha256(repr(importing).encode() + Path(path).read_bytes()).hexdigest()
    kept = _kept.pop(digest, None)
    # The operating system may clear old temporary files, even while a watch is running.
    if kept is None or not os.path.exists(kept.blend):
        kept = KeptImport(os.path.join(bpy.app.tempdir, f"{digest[:16]}.blend"), import_source(path, importing))
        os.makedirs(bpy.app.tempdir, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=kept.blend, copy=True, compress=False, relative_remap=False)
    _kept[digest] = kept
    if len(_kept) > MOST_KEPT:
        Path(_kept.pop(next(iter(_kept))).blend).unlink(missing_ok=True)
    return kept
