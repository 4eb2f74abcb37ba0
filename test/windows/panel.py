"""Drives the panel's session in Python for Windows: `panel.py ADDON BLEND BLENDER`. It prints a line of JSON for each
change of the board, and takes the commands `stop` and `crash` on its input. There is no Blender for Windows here, so
`bpy` is a stand-in with only what the session reads."""

import json
import os
import queue
import sys
import threading
import time
from types import ModuleType, SimpleNamespace

addon, blend, blender = sys.argv[1:]
timers = set()
sys.modules["bpy"] = SimpleNamespace(
    types=SimpleNamespace(Operator=object),
    data=SimpleNamespace(filepath=blend, window_managers=[]),
    app=SimpleNamespace(
        binary_path=blender,
        handlers=SimpleNamespace(persistent=lambda handler: handler),
        timers=SimpleNamespace(
            register=lambda timer, persistent: timers.add(timer),
            unregister=timers.remove,
            is_registered=timers.__contains__,
        ),
    ),
)
# The package's own __init__ would load the panels, which need the real bpy.
sys.modules["clipwright"] = ModuleType("clipwright")
sys.modules["clipwright"].__path__ = [addon]

from clipwright import session  # noqa: E402
from clipwright.refusal import RefusalError  # noqa: E402


def say(**facts):
    print(json.dumps(facts), flush=True)


def describe(character):
    return {
        "status": character.status,
        "hasOpenFile": session.open_file() in character.files,
        "clips": sorted(character.clips),
        "findings": [finding["code"] for finding in character.findings],
    }


def main():
    commands = queue.SimpleQueue()
    try:
        session.start()
    except RefusalError as refusal:
        return say(refusal=str(refusal))
    threading.Thread(target=lambda: commands.put(sys.stdin.readline().strip()), daemon=True).start()
    process, board, said = session.current.process, session.current.board, None
    while commands.empty():
        for timer in list(timers):
            timer()
        characters = {name: describe(character) for name, character in board.characters.items()}
        seen = {"url": board.preview_url, "characters": characters, "problems": list(board.problems)}
        if seen != said:
            say(**seen)
        said = seen
        time.sleep(session.POLL_SECONDS)
    if commands.get() == "crash":
        os._exit(1)
    session.close()
    while not (ended := [event for event in process.events() if event["event"] == "ended"]):
        time.sleep(session.POLL_SECONDS)
    say(**ended[0])


main()
