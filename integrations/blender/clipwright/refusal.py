"""What the operators share, and how they say no."""

from typing import Any

import bpy

UNDOABLE = {"UNDO"}


class RefusalError(Exception):
    """Its text is for the animator: the cause, then the way out."""


class Operator(bpy.types.Operator):
    """Shows a refusal as a message, not as a traceback."""

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.run(context)
        except RefusalError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        return {"FINISHED"}
