"""What is said about a file that Blender imports. `src/blender/results/importing.ts` is the other side."""

from typing import Literal, TypedDict


class Importing(TypedDict):
    format: Literal["fbx", "bvh", "gltf"]
    mostBones: int
    mostFrames: int
    fps: float | None


class ImportedTake(TypedDict):
    name: str
    first: float
    last: float
    actions: list[str]
    unread: list[str]
    layered: list[str]
    unscaled: list[str]


class ImportFailed(TypedDict):
    kind: Literal["import-failed"]
    error: str


class UnexpectedText(TypedDict):
    kind: Literal["unexpected-text"]
    line: int
    found: str | None


class WrongFrameCount(TypedDict):
    kind: Literal["wrong-frame-count"]
    stated: int
    found: float


class TooManyBones(TypedDict):
    kind: Literal["too-many-bones"]
    bones: int
    limit: int


class TakeTooLong(TypedDict):
    kind: Literal["take-too-long"]
    take: str
    frames: int
    limit: int


ImportRefusal = ImportFailed | UnexpectedText | WrongFrameCount | TooManyBones | TakeTooLong
