"""The results of the jobs that play a take. `src/blender/results/sampling.ts` is the other side."""

from typing import TypedDict


class InvalidDriver(TypedDict):
    ownerName: str
    path: str
    expression: str
    needsPython: bool
    isCosmetic: bool
    onlyShows: bool


class SampleResult(TypedDict):
    unsettled: list[str]
    failedDrivers: list[InvalidDriver]
    clippedMaterials: list[str]


class SkinResult(TypedDict):
    vertexCounts: list[list[int]]
    faceChecksums: list[list[int]]
    segmentCounts: list[int]


class ColorsResult(TypedDict):
    probeCount: int


class ActionMiss(TypedDict):
    bone: str
    distance: float


class ActionsResult(TypedDict):
    misses: list[ActionMiss]
