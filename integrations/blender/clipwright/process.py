"""The running `clipwright watch`. Nothing here touches bpy, which threads must not."""

import json
import os
import queue
import subprocess
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .refusal import RefusalError

STOP_SECONDS = 10
LAST_LINES = 6


class WatchProcess:
    def __init__(self, command: list[str], folder: Path, blender: Path) -> None:
        # On PATH, this Blender is found wherever it is installed, and a project's own choice still wins.
        path = os.pathsep.join([str(blender.parent), *os.get_exec_path()])
        try:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, "PATH": path, "NO_COLOR": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            message = f'Clipwright did not start: {error}. Run "npx clipwright addon" in the project again.'
            raise RefusalError(message) from error
        self._events: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._read, name="clipwright", daemon=True).start()

    def events(self) -> Iterator[dict[str, Any]]:
        """Those that have arrived. The last of all is `ended`, which is ours and not Clipwright's."""
        while not self._events.empty():
            yield self._events.get()

    def stop(self) -> None:
        """The watch ends when its input does, as it also will if Blender crashes."""
        if self._process.stdin:
            self._process.stdin.close()
        deadline = threading.Timer(STOP_SECONDS, self._process.kill)
        deadline.daemon = True
        deadline.start()

    def _read(self) -> None:
        other_lines: deque[str] = deque(maxlen=LAST_LINES)
        for line in self._process.stdout or ():
            if event := _parse(line):
                self._events.put(event)
            elif line.strip():
                other_lines.append(line.strip())
        self._events.put({"event": "ended", "status": self._process.wait(), "output": "\n".join(other_lines)})


def _parse(line: str) -> dict[str, Any] | None:
    """A project's config may print anything."""
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) and "event" in value else None
