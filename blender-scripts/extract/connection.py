"""Connects the worker to the builder. Jobs arrive as lines of JSON. An answer is two lengths, JSON, then bytes."""

import json
import os
import queue
import shutil
import struct
import threading

from .protocol.answers import Answer, ProgressReport
from .protocol.jobs import Job

# Blender prints a banner before any script runs, so the builder skips to this mark.
START_MARK = b"\0clipwright\0"
# This line cancels the job that was sent last. It does nothing if that job has been answered.
CANCEL_LINE = b"cancel\n"


class Connection:
    def __init__(self, scratch_folders: list[str]) -> None:
        # The worker uses private copies of the pipes, and Blender's own output is sent to stderr.
        # On Windows, a thread that waited on the real stdin would block the loading of DLLs.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._scratch_folders = scratch_folders
        self._jobs: queue.SimpleQueue[tuple[bytes, threading.Event]] = queue.SimpleQueue()
        self._output.write(START_MARK)
        threading.Thread(target=self._listen, daemon=True).start()

    def receive(self) -> tuple[Job, threading.Event]:
        """Returns the next job, and an event that is set if the builder cancels it."""
        line, cancelled = self._jobs.get()
        return json.loads(line), cancelled

    def send(self, message: Answer | ProgressReport, payload: bytes = b"") -> None:
        text = json.dumps(message, allow_nan=False).encode()
        self._output.write(struct.pack("<II", len(text), len(payload)) + text)
        self._output.write(payload)
        self._output.flush()

    def _listen(self) -> None:
        """Queues the jobs. When the builder is gone, it ends the process, even in the middle of a job."""
        cancelled = threading.Event()
        for line in self._input:
            if line == CANCEL_LINE:
                cancelled.set()
            else:
                cancelled = threading.Event()
                self._jobs.put((line, cancelled))
        for folder in self._scratch_folders:
            # If Blender could not make its own temporary folder, it reports the system's, which must not be removed.
            if os.path.basename(os.path.normpath(folder)).startswith(("blender_", "clipwright-")):
                shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)
