"""Makes Blender read the builder's copies of the sources, while it believes that they are the originals.

On Windows an artist cannot save a file that Blender has open. Every relative path, and every script, still starts from
the original's folder.
"""

import os

import bpy

from .protocol.jobs import SourceCopy


class SourceCopies:
    def __init__(self, copies: list[SourceCopy]) -> None:
        self._by_original = {item["path"]: item["copy"] for item in copies}
        self._stored_by_copy = {os.path.normpath(item["copy"]): item["stored"] for item in copies}
        for item in copies:
            _patch(item)

    def path_of(self, original: str) -> str:
        return self._by_original.get(original, original)

    def open(self, original: str, scripts: bool) -> None:
        if original not in self._by_original:
            bpy.ops.wm.open_mainfile(filepath=original, load_ui=False, use_scripts=scripts)
            return
        # A recovered file takes the path that is stored in it, which has been patched to the original's.
        bpy.context.preferences.filepaths.use_load_ui = False
        bpy.ops.wm.recover_auto_save(filepath=self.path_of(original), use_scripts=scripts)

    def restore_library_paths(self) -> None:
        """Call this after each load of a library, because Blender looks beside a library for what it links."""
        for library in bpy.data.libraries:
            stored = self._stored_by_copy.get(os.path.normpath(bpy.path.abspath(library.filepath)))
            if stored is not None:
                library.filepath = stored


def _patch(item: SourceCopy) -> None:
    if item["patches"]:
        with open(item["copy"], "r+b") as file:
            for patch in item["patches"]:
                file.seek(patch["at"])
                file.write(patch["path"].encode() + b"\0")
