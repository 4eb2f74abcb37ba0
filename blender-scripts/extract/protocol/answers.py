"""Everything that a worker can send to the builder. `src/blender/answers.ts` is the other side."""

from typing import Literal, TypedDict

from .importing import ImportRefusal
from .inspection import InspectionFacts
from .model import BakeResult, MaterialsResult, MeshResult, ShapeKeyResult, TextureResult
from .sampling import ActionsResult, ColorsResult, SampleResult, SkinResult
from .survey import Survey


class FailedAddon(TypedDict):
    name: str
    modules: list[str]
    error: str | None


class Greeting(TypedDict):
    version: str
    build: str
    binary: str
    hasNumpy: bool
    hasExporter: bool
    failedAddons: list[FailedAddon]
    tempFolder: str


class UnknownJob(TypedDict):
    kind: Literal["unknown-job"]
    job: str


class UnreadableFile(TypedDict):
    kind: Literal["unreadable-file"]
    path: str
    error: str


class UnknownExporterOptions(TypedDict):
    kind: Literal["unknown-exporter-options"]
    options: list[str]
    blenderVersion: str


class WrongExporterValue(TypedDict):
    kind: Literal["wrong-exporter-value"]
    error: str


Refusal = UnknownJob | UnreadableFile | UnknownExporterOptions | WrongExporterValue | ImportRefusal


class RefusalError(Exception):
    """Ends a job that cannot be done. It carries the facts, and the builder words the message."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal)
        self.refusal: Refusal = refusal


# The result is None for the `fbx` job, which has only a payload, and for a job that lacks the copies that it needs.
Result = (
    Survey
    | InspectionFacts
    | MeshResult
    | ShapeKeyResult
    | MaterialsResult
    | TextureResult
    | BakeResult
    | ColorsResult
    | SampleResult
    | SkinResult
    | ActionsResult
    | None
)


class ResultAnswer(TypedDict):
    result: Greeting | Result


class RefusalAnswer(TypedDict):
    refusal: Refusal


class ExceptionAnswer(TypedDict):
    exception: str
    diskFull: bool


class CancelledAnswer(TypedDict):
    cancelled: Literal[True]


Answer = ResultAnswer | RefusalAnswer | ExceptionAnswer | CancelledAnswer


class Progress(TypedDict):
    done: int
    total: int


class ProgressReport(TypedDict):
    """A job may send any number of these before its answer."""

    progress: Progress
