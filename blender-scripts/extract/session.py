"""Runs jobs, and keeps a file open between those that can share it."""

from typing import Any

from .copies import Copies
from .document import OpenFile, open_document
from .inspection import inspect
from .messages import Json
from .model import choose_modifiers, export_model
from .pruning import drop_nla, prune
from .sampling import sample, skin
from .stage import Stage
from .survey import survey

# The fields of a job that decide how the staged file is altered.
ALTERED_FOR = ("bones", "objects", "morphs", "modifiers")


class Session:
    """A file goes through up to three steps: opened, staged, then altered for one kind of job.

    None can be undone, so a job that needs an earlier step, or another alteration, opens the file again.
    """

    def __init__(self) -> None:
        self._steps: list[Any] = []
        self._opened: OpenFile | None = None
        self._stage: Stage | None = None

    def run(self, job: Json) -> tuple[Json | None, bytes]:
        kind = job["kind"]
        if kind == "fbx":
            from .fbx_export import export_fbx  # Slow to load, and most builds have no use for it.

            self._steps = []
            return None, export_fbx(job["scene"])
        steps = [job["document"]] if kind == "survey" else [job["document"], job["cast"]]
        if kind in ("sample", "skin"):
            steps.append((kind, job["take"]["kind"] == "actions", [job.get(key) for key in ALTERED_FOR]))
        done = len(self._steps) if self._steps == steps[: len(self._steps)] else 0
        self._steps = []

        if done < 1 or self._opened is None:
            self._opened = open_document(job["document"], Copies(job["copies"]))
        if kind == "survey":
            self._steps = steps
            return survey(self._opened), b""
        if done < 2 or self._stage is None:
            self._stage = Stage(self._opened, job["cast"])
        if kind == "inspect":
            self._steps = steps
            return inspect(self._stage, job["withModel"]), b""
        if kind == "model":
            return export_model(self._stage, job["options"])

        scripts = job["document"]["scripts"]
        if done < 3:
            _alter(self._stage, job, scripts)
        self._steps = [] if scripts else steps
        return sample(self._stage, job) if kind == "sample" else skin(self._stage, job)


def _alter(stage: Stage, job: Json, scripts: bool) -> None:
    if job["take"]["kind"] == "actions":
        drop_nla(stage)
    if job["kind"] == "skin":
        choose_modifiers(stage, job["modifiers"], with_armature=True)
    elif not scripts:  # A script can read anything, so nothing is known to be idle.
        prune(stage, job["bones"], {*job["objects"], *(name for name, _ in job["morphs"])})
