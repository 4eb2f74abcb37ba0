"""The worker's line to the builder: jobs as JSON lines in, framed JSON and bytes out."""

import json
import os
import queue
import shutil
import struct
import threading

from .protocol.answers import Answer
from .protocol.jobs import Job

# Blender prints a banner before any script runs, so the builder skips to this mark.
START_MARK = b"\0clipwright\0"


class Connection:
    def __init__(self, scratch_folders: list[str]) -> None:
        # Private copies of the pipes. Blender's own output joins its log on stderr, and on Windows
        # a thread that waits on the real stdin would block the loading of DLLs.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._scratch_folders = scratch_folders
        self._jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output.write(START_MARK)
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> Job:
        return json.loads(self._jobs.get())

    def send(self, answer: Answer, payload: bytes = b"") -> None:
        text = json.dumps(answer, allow_nan=False).encode()
        self._output.write(struct.pack("<II", len(text), len(payload)) + text)
        self._output.write(payload)
        self._output.flush()

    def _listen(self) -> None:
        """Ends the process, even in the middle of a job, when the builder is gone for whatever reason."""
        for line in self._input:
            self._jobs.put(line)
        for folder in self._scratch_folders:
            # A Blender that could not make a folder of its own reports the system's.
            if os.path.basename(os.path.normpath(folder)).startswith(("blender_", "clipwright-")):
                shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
