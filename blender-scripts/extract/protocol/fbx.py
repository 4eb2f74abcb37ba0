"""The `fbx` job. `src/blender/fbx-job.ts` is the other side."""

from typing import Literal, TypedDict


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
    textures: dict[Literal["color", "alpha", "normal", "emission", "metallic", "roughness"], Texture]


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


class Property(TypedDict):
    node: int
    name: str
    isCustom: bool
    stepped: bool
    rest: float
    values: str


class Scene(TypedDict):
    name: str
    fps: float
    up: Literal["Y", "Z"]
    unitsPerMetre: float
    nodes: list[Node]
    properties: list[Property]
    materials: list[Material]
    images: list[Image]
    frameCount: int
    transforms: str
    weights: str


class FbxJob(TypedDict):
    kind: Literal["fbx"]
    scene: Scene
