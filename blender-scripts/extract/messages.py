"""What jobs hold. `src/blender/jobs.ts` is the other side, and documents each field."""

from typing import Any, Literal, TypedDict

Json = dict[str, Any]


class Document(TypedDict):
    path: str
    digest: str
    libraries: dict[str, str]
    files: dict[str, str]
    borrowFrom: str | None
    scripts: bool


class Patch(TypedDict):
    at: int
    path: str


class SourceCopy(TypedDict):
    path: str
    copy: str
    stored: str
    patches: list[Patch]


class LinkedFile(TypedDict):
    name: str
    stored: str
    library: str | None
    form: Literal["file", "sequence", "bake"]


class Origin(TypedDict):
    armature: str
    bone: str


class Cast(TypedDict):
    armature: str
    objects: list[str]
    origin: Origin | None


class Binding(TypedDict):
    owner: str
    action: str
    slot: str | None


class Take(TypedDict):
    kind: Literal["actions", "tracks", "timeline"]
    bindings: list[Binding]
    tracks: list[str]
    held: dict[str, float]


class ModelOptions(TypedDict):
    modifiers: bool
    morphs: bool
    exporter: dict[str, Any]


class Refusal(Exception):  # noqa: N818
    """A fault in the file or the settings, worded for the person who has to mend it."""

    def __init__(self, code: str, message: str, fix: str) -> None:
        super().__init__(message)
        self.code = code
        self.fix = fix

    def to_json(self) -> Json:
        return {"code": self.code, "message": str(self), "fix": self.fix}
