"""The result of the `survey` job. `src/blender/results/survey.ts` is the other side."""

from typing import TypedDict


class NamedFrame(TypedDict):
    name: str
    frame: float


class Library(TypedDict):
    name: str
    stored: str
    path: str


class SurveyedArmature(TypedDict):
    id: str
    name: str
    inScene: bool
    parent: str | None
    bones: list[str]


class ConstraintTarget(TypedDict):
    object: str
    bone: str | None


class SurveyedObject(TypedDict):
    id: str
    name: str
    isEmpty: bool
    linked: bool
    vertices: int
    inScene: bool
    rendered: bool
    parent: str | None
    parentBone: str | None
    skinnedTo: list[str]
    follows: list[ConstraintTarget]
    deformedBy: list[str]
    instances: bool
    shapedBy: list[str]


class Survey(TypedDict):
    fps: float
    metresPerUnit: float
    markers: list[NamedFrame]
    actionCount: int
    libraries: list[Library]
    placeholders: list[str]
    armatures: list[SurveyedArmature]
    objects: list[SurveyedObject]
