"""Gets the bytes of what Blender can only write to a file."""

import os
from pathlib import Path

import bpy


def temporary_path(name: str) -> str:
    return os.path.join(bpy.app.tempdir, name)


def take_bytes(path: str) -> bytes:
    """Reads the file and removes it."""
    content = Path(path).read_bytes()
    os.remove(path)
    return content
