"""The results of the `sample` and `skin` jobs. `src/blender/results/sampling.ts` is the other side."""

from typing import TypedDict


class InvalidDriver(TypedDict):
    ownerName: str
    path: str
    expression: str
    needsPython: bool
    isCosmetic: bool


class SampleResult(TypedDict):
    unsettled: list[str]
    failedDrivers: list[InvalidDriver]


class SkinResult(TypedDict):
    vertexCounts: list[list[int]]
    faceChecksums: list[list[int]]
    segmentCounts: list[int]
