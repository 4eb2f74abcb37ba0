"""The result of the `inspect` job. `src/blender/results/inspection.ts` is the other side."""

from typing import Any, Literal, TypedDict

from .model import SkinFact
from .sampling import InvalidDriver
from .survey import NamedFrame


class LinkedFile(TypedDict):
    name: str
    stored: str
    library: str | None
    form: Literal["file", "sequence", "bake"]


class Fingerprint(TypedDict):
    digest: str
    unsure: bool
    shapingFiles: list[LinkedFile]
    textures: list[LinkedFile]


class ShapeKeyFingerprint(TypedDict):
    name: str
    digest: str


class MeshFingerprint(TypedDict):
    object: str
    mesh: Fingerprint
    shapeKeys: list[ShapeKeyFingerprint]
    shapeKeyValues: Fingerprint | None


class ImageFingerprint(TypedDict):
    id: str
    isUsed: bool
    canGoUnread: bool
    content: Fingerprint


class ModelFingerprints(TypedDict):
    meshes: list[MeshFingerprint]
    materials: Fingerprint
    images: list[ImageFingerprint]


class InspectedBone(TypedDict):
    name: str
    parent: str | None
    deforms: bool
    segments: int
    length: float
    rest: list[float]
    carrier: str | None


class MorphValue(TypedDict):
    name: str
    value: float


class SimulationFacts(TypedDict):
    name: str
    type: str


class BoxFacts(TypedDict):
    size: float
    data: dict[str, Any]


class ObjectFacts(TypedDict):
    id: str
    name: str
    world: list[float]
    skinned: bool
    hasUnweighted: bool
    isKeyed: bool
    drivenPaths: list[str]
    hasConstraints: bool
    hasVertexParent: bool
    hasDeformers: bool
    skinFacts: list[SkinFact]
    simulations: list[SimulationFacts]
    shape: str | None
    placement: Fingerprint | None
    morphs: list[MorphValue]
    hasDrivenMorphs: bool
    box: BoxFacts | None


class NlaStrip(TypedDict):
    action: str
    slot: str | None
    start: float
    end: float
    actionStart: float
    actionEnd: float
    scale: float
    repeat: float
    reversed: bool
    shaped: bool


class NlaTrack(TypedDict):
    name: str
    audible: bool
    digest: str
    strips: list[NlaStrip]


class ActiveAction(TypedDict):
    action: str
    slot: str | None


class OwnerFacts(TypedDict):
    id: str
    name: str
    isAttacker: bool
    onlyDeforms: bool
    onlyShades: bool
    skinsObjects: bool
    followsFrame: bool
    active: ActiveAction | None
    mixing: str
    tracks: list[NlaTrack]


class KeyEdge(TypedDict):
    frame: float
    neighbour: float
    paths: list[str]
    neighbourPaths: list[str]
    keyedFrames: int


class KeyTiming(TypedDict):
    first: KeyEdge
    last: KeyEdge
    steps: list[float]


class ChannelFacts(TypedDict):
    path: str
    owner: str
    target: Literal["value", "absent", "visibility", "other-rotation-mode"]
    savedValue: str | None


class PartFacts(TypedDict):
    slot: str | None
    slotName: str | None
    owners: list[str]
    assigned: bool
    elsewhere: str | None
    curveCount: int
    digest: str
    timing: KeyTiming | None
    channelSet: int


class ChannelSet(TypedDict):
    unusual: list[ChannelFacts]
    rotationModePaths: list[str]


class ActionFacts(TypedDict):
    id: str
    name: str
    library: str | None
    manualRange: tuple[float, float] | None
    cyclic: bool
    inConstraint: bool
    markers: list[NamedFrame]
    parts: list[PartFacts]


class LiveValue(TypedDict):
    kind: Literal["visibility", "material", "custom", "size"]
    holder: str
    name: str
    width: int


class LostChannel(TypedDict):
    kind: Literal["material", "custom", "uv-warp", "placement", "instance", "switch", "setting"]
    owner: str
    path: str
    holder: str | None
    name: str | None
    actions: list[str] | None


class InspectionFacts(TypedDict):
    world: list[float]
    bones: list[InspectedBone]
    objects: list[ObjectFacts]
    owners: list[OwnerFacts]
    actions: list[ActionFacts]
    channelSets: list[ChannelSet]
    savedValues: dict[str, float]
    values: list[LiveValue]
    lostChannels: list[LostChannel]
    failedDrivers: list[InvalidDriver]
    motion: Fingerprint
    model: ModelFingerprints | None
