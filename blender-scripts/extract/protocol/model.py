"""The results of the jobs that read the model. `src/blender/results/model.ts` is the other side."""

from typing import Literal, TypedDict


class PlainSkinFact(TypedDict):
    kind: Literal[
        "preserve-volume",
        "bone-envelopes",
        "second-armature",
        "unusual-armature",
        "parented-to-bone",
        "moves-as-object",
        "not-parented-to-armature",
        "animated-data",
        "animated-shape-keys",
        "instances",
    ]


class ArmatureVertexGroup(TypedDict):
    kind: Literal["armature-vertex-group"]
    modifier: str


class OtherModifier(TypedDict):
    kind: Literal["modifier-before-armature", "modifier-after-armature"]
    modifier: str
    type: str
    isAnimated: bool
    readsOthers: bool


SkinFact = PlainSkinFact | ArmatureVertexGroup | OtherModifier


class UnrepeatableModifier(TypedDict):
    modifier: str
    cause: Literal["bevel", "noise"]


class Layer(TypedDict):
    name: str
    type: str
    perVertex: bool
    width: int


class MeshLayout(TypedDict):
    object: str
    materials: list[str | None]
    usedSlots: list[int]
    onMovedInstances: list[str]
    layers: list[Layer]
    activeUv: str | None
    renderedUv: str | None
    activeColor: str | None
    renderedColor: str | None
    hasLooseEdges: bool
    hasLooseVertices: bool


class MeshCounts(TypedDict):
    vertices: int
    weights: int
    corners: int
    triangles: int
    looseEdges: int
    looseVertices: int


class MeshResult(TypedDict):
    counts: MeshCounts
    layout: MeshLayout
    hasTangents: bool
    groups: list[str]
    hasTooManyPieces: bool
    unrepeatable: list[UnrepeatableModifier]


class ShapeKeyResult(TypedDict):
    isLost: bool
    reach: float
    vertexCount: int
    cornerCount: int


class Tile(TypedDict):
    layer: int
    u: int
    v: int


class AttributeSource(TypedDict):
    name: str
    layers: list[int | None]


class PrimitivePlan(TypedDict):
    primitive: int
    slots: list[int]
    tile: Tile | None
    attributes: list[AttributeSource]


class MeshPlan(TypedDict):
    mesh: int
    primitives: list[PrimitivePlan]


class ChannelFill(TypedDict):
    channel: int
    kind: Literal["FillImage", "FillImageRGB2BW", "FillWhite", "FillWith"]
    image: str | None
    sourceChannel: int | None
    value: float | None


class TextureRecipe(TypedDict):
    fills: list[ChannelFill]
    mimeType: str
    quality: int | None


class Approximation(TypedDict):
    kind: Literal["view", "shader", "input", "pattern", "sequence", "instance"]
    name: str
    unlessExtension: str | None


class BakePlan(TypedDict):
    digest: str
    images: list[str]
    readsMeshes: bool


class LookFacts(TypedDict):
    material: str
    name: str
    values: dict[str, list[float]]
    alphaMode: str | None
    isUnlit: bool
    approximations: list[Approximation]
    bake: BakePlan | None


class MaterialsResult(TypedDict):
    meshes: list[MeshPlan]
    looks: list[LookFacts]
    recipes: list[TextureRecipe | None]
    neededImages: list[str]


class TextureResult(TypedDict):
    unreadableImages: list[str]


class BakedTexture(TypedDict):
    pointer: str
    bytes: int
    mimeType: str
    uvMap: str | None
    extension: str
    interpolation: str


class BakeResult(TypedDict):
    textures: list[BakedTexture]
    values: dict[str, list[float]]
    atlasCorners: list[int]
