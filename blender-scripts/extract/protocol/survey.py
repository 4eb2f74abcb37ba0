"""The result of the `survey` job. `src/blender/results/survey.ts` is the other side."""

from typing import TypedDict

from .importing import ImportedTake


class NamedFrame(TypedDict):
    name: str
    frame: float


class Library(TypedDict):
    name: str
    stored: str
    path: str


class ConstraintTarget(TypedDict):
    object: str
    bone: str | None


class SurveyedArmature(TypedDict):
    id: str
    name: str
    inScene: bool
    parent: str | None
    parentBone: str | None
    follows: list[ConstraintTarget]
    bones: list[str]


class SurveyedObject(TypedDict):
    id: str
    name: str
    type: str
    isEmpty: bool
    linked: bool
    vertices: int
    inScene: bool
    inViewLayer: bool
    rendered: bool
    isAnimated: bool
    hasArmatureModifier: bool
    parent: str | None
    parentBone: str | None
    skinnedTo: list[str]
    follows: list[ConstraintTarget]
    deformedBy: list[str]
    isInstanced: bool
    shapedBy: list[str]
    collections: list[str]


class SurveyedMaterial(TypedDict):
    id: str
    name: str


class Survey(TypedDict):
    fps: float
    timeStretch: float
    metresPerUnit: float
    markers: list[NamedFrame]
    actionCount: int
    takes: list[ImportedTake] | None
    libraries: list[Library]
    placeholders: list[str]
    armatures: list[SurveyedArmature]
    objects: list[SurveyedObject]
    materials: list[SurveyedMaterial]
