"""Starting and stopping the watch, and opening its preview."""

import webbrowser
from typing import Any
from urllib.parse import quote, urlencode

from . import session
from .refusal import Operator, RefusalError
from .subject import find_subject


class StartWatch(Operator):
    """Build this file's project now, and again at every save"""

    bl_idname = "clipwright.start"
    bl_label = "Start Watching"

    def run(self, context: Any) -> None:
        session.start()


class StopWatch(Operator):
    """Stop building at every save, and close the preview's server"""

    bl_idname = "clipwright.stop"
    bl_label = "Stop"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return session.is_running()

    def run(self, context: Any) -> None:
        session.close()


class OpenPreview(Operator):
    """Show this action and frame in the browser, as the game gets them"""

    bl_idname = "clipwright.open_preview"
    bl_label = "Open Preview"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return session.is_running()

    def run(self, context: Any) -> None:
        url = session.current.board.preview_url if session.current else None
        if url is None:
            raise RefusalError("The preview is not being served yet. Try again in a moment.")
        address = f"{url}#{urlencode(_place(context), quote_via=quote)}".removesuffix("#")
        if not webbrowser.open(address):
            raise RefusalError(f"No browser was found. Open {address} yourself.")


def _place(context: Any) -> dict[str, str | int]:
    subject = find_subject(context)
    if subject is None:
        return {}
    place: dict[str, str | int] = {"character": subject.character.id}
    if shown := subject.clip or subject.state:
        place["state"] = shown["name"]
    if subject.clip:
        place["frame"] = max(1, min(subject.game_frame(context.scene.frame_current), subject.clip["frames"]))
    return place


CLASSES = (StartWatch, StopWatch, OpenPreview)
