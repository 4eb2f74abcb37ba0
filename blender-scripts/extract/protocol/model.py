"""The result of the `model` job. `src/blender/results/model.ts` is the other side."""

from typing import Literal, TypedDict


class PlainSkinFact(TypedDict):
    kind: Literal["preserve-volume", "bone-envelopes", "second-armature", "parented-to-bone", "moves-as-object"]


class ArmatureVertexGroup(TypedDict):
    kind: Literal["armature-vertex-group"]
    modifier: str


class OtherModifier(TypedDict):
    kind: Literal["modifier-before-armature", "modifier-after-armature"]
    modifier: str
    type: str
    isAnimated: bool


class NotParentedToArmature(TypedDict):
    kind: Literal["not-parented-to-armature"]
    hasSavedValues: bool


SkinFact = PlainSkinFact | ArmatureVertexGroup | OtherModifier | NotParentedToArmature


class ExportedMorph(TypedDict):
    name: str
    reach: float


class UnrepeatableModifier(TypedDict):
    modifier: str
    cause: Literal["bevel", "noise"]


class ExportedMesh(TypedDict):
    id: str
    node: str
    vertexCount: int
    weightCount: int
    groups: list[str]
    morphs: list[ExportedMorph]
    lostMorphs: list[str]
    skinFacts: list[SkinFact]
    unrepeatable: list[UnrepeatableModifier]


class ExportedModel(TypedDict):
    meshes: list[ExportedMesh]
    glbBytes: int
