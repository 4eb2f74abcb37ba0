"""The jobs that the builder sends. `src/blender/jobs.ts` is the other side."""

from typing import Literal, TypedDict

from .fbx import FbxJob
from .importing import Importing
from .inspection import LiveValue
from .model import MeshLayout, TextureRecipe
from .survey import NamedFrame


class Document(TypedDict):
    path: str
    digest: str
    libraries: dict[str, str]
    files: dict[str, str]
    borrowFrom: str | None
    scripts: bool
    importing: Importing | None


class Patch(TypedDict):
    at: int
    path: str


class SourceCopy(TypedDict):
    path: str
    copy: str
    stored: str
    patches: list[Patch]


class KeyEdit(TypedDict):
    action: str
    curve: int
    path: str
    index: int
    before: str
    keys: str


class ValueEdit(TypedDict):
    owner: str
    path: str
    index: int
    value: float | None


class Revision(TypedDict):
    since: str
    curves: list[KeyEdit]
    values: list[ValueEdit]


class Origin(TypedDict):
    armature: str
    bone: str


class JoinedArmature(TypedDict):
    id: str
    parent: str | None
    names: list[str]


class CharacterMembers(TypedDict):
    armature: str | None
    joined: list[JoinedArmature]
    objects: list[str]
    origin: Origin | None
    # Pairs of a material, and another that a palette shows in its place.
    swaps: list[tuple[str, str]]


class Binding(TypedDict):
    owner: str
    action: str
    slot: str | None


class Take(TypedDict):
    kind: Literal["actions", "tracks", "timeline"]
    bindings: list[Binding]
    tracks: list[str]
    held: dict[str, float]


class GivenPoses(TypedDict):
    frames: list[float]
    bones: list[str]
    leaders: dict[str, str]
    carriers: dict[str, str]
    objects: list[str]
    morphs: list[list[str]]
    numbers: str


class GivenTake(TypedDict):
    kind: Literal["given"]
    poses: GivenPoses
    held: dict[str, float]


ExporterOptions = dict[str, bool | float | str]


class ModelOptions(TypedDict):
    modifiers: bool
    morphs: bool


class FileJob(TypedDict):
    """The fields of every job that opens a file."""

    document: Document
    copies: list[SourceCopy] | None
    revision: Revision | None


class SurveyJob(FileJob):
    kind: Literal["survey"]


class InspectJob(FileJob):
    kind: Literal["inspect"]
    members: CharacterMembers
    withModel: bool


class ObjectJob(FileJob):
    """The fields of every job that evaluates one of the model's objects."""

    members: CharacterMembers
    options: ModelOptions
    object: str


class MeshJob(ObjectJob):
    kind: Literal["mesh"]
    withTangents: bool
    withLooseParts: bool


class ShapeKeyJob(ObjectJob):
    kind: Literal["shapeKey"]
    name: str


class MaterialsJob(FileJob):
    kind: Literal["materials"]
    members: CharacterMembers
    meshes: list[MeshLayout]
    exporter: ExporterOptions
    unreadImages: list[str]
    defersTextures: bool


class TextureJob(FileJob):
    kind: Literal["texture"]
    recipe: TextureRecipe


class BakeJob(FileJob):
    kind: Literal["bake"]
    members: CharacterMembers
    options: ModelOptions
    material: str
    objects: list[str]
    # As the exporter's `export_image_format`.
    format: str


class PlayingJob(FileJob):
    """The fields of every job that plays a take."""

    members: CharacterMembers
    take: Take | GivenTake
    frames: list[float]
    probeFrame: float


class SampleJob(PlayingJob):
    kind: Literal["sample"]
    bones: list[str]
    objects: list[str]
    # Each item is a pair: an object's id and the name of one of its shape keys.
    morphs: list[list[str]]
    values: list[LiveValue]
    carriers: dict[str, str]


class Simulation(TypedDict):
    first: float
    last: float
    loopStart: float | None


class SkinJob(PlayingJob):
    kind: Literal["skin"]
    meshes: list[str]
    modifiers: bool
    morphs: bool
    bendyBones: list[str]
    simulation: Simulation | None


class ColorProbes(TypedDict):
    object: str
    # Each three of these are the corners of one triangle.
    corners: list[int]


class ColorsJob(PlayingJob):
    kind: Literal["colors"]
    options: ModelOptions
    probes: list[ColorProbes]


class GivenAction(TypedDict):
    name: str
    poses: GivenPoses
    cyclic: bool
    markers: list[NamedFrame]


class ActionsJob(FileJob):
    kind: Literal["actions"]
    members: CharacterMembers
    held: dict[str, float]
    actions: list[GivenAction]
    tolerance: float
    path: str


Job = (
    SurveyJob
    | InspectJob
    | MeshJob
    | ShapeKeyJob
    | MaterialsJob
    | TextureJob
    | BakeJob
    | SampleJob
    | SkinJob
    | ColorsJob
    | ActionsJob
    | FbxJob
)
