"""What an `fbx` job holds. `src/blender/fbx-job.ts` is the other side, and documents each field."""

from base64 import b64decode
from typing import Any, TypedDict

import numpy as np


class Texture(TypedDict):
    image: int
    repeats: bool
    offset: list[float]
    rotation: float
    scale: list[float]


class Material(TypedDict):
    name: str
    color: list[float]
    emission: list[float]
    metallic: float
    roughness: float
    textures: dict[str, Texture]


class Image(TypedDict):
    name: str
    bytes: str


class Morph(TypedDict):
    name: str
    positions: str


class Influence(TypedDict):
    node: int
    vertices: list[int]
    weights: list[float]


class Mesh(TypedDict):
    positions: str
    triangles: str
    normals: str | None
    uvs: list[str]
    colors: str | None
    materials: list[int | None]
    slots: str
    influences: list[Influence]
    morphs: list[Morph]


class Node(TypedDict):
    name: str
    parent: int
    isJoint: bool
    bind: list[float]
    mesh: Mesh | None


class Scene(TypedDict):
    name: str
    fps: float
    up: str
    unitsPerMetre: float
    nodes: list[Node]
    materials: list[Material]
    images: list[Image]
    frameCount: int
    transforms: str
    weights: str


def numbers(text: str, kind: str = "<f4") -> Any:
    return np.frombuffer(b64decode(text), kind).copy()
