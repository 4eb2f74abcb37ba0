"""Runs jobs, and keeps a file open between the jobs that can share it."""

from .character import PreparedCharacter
from .document import OpenFile, open_document
from .inspection import inspect
from .materials import export_materials
from .meshes import read_mesh
from .model import RestingModel, choose_modifiers
from .protocol.answers import RefusalError, Result
from .protocol.fbx import FbxJob
from .protocol.jobs import FileJob, InspectJob, Job, MaterialsJob, ObjectJob, SampleJob, SkinJob, SurveyJob, TextureJob
from .pruning import drop_nla, prune
from .sampling import sample, skin
from .shape_keys import read_shape_key
from .source_copies import SourceCopies
from .survey import survey
from .textures import encode_texture

# A job's result, and the bytes that follow it.
Output = tuple[Result, bytes]


class JobRunner:
    """A file goes through up to three steps: it is opened, its character is prepared, and it is altered for a job.

    No step can be undone. A job that needs the file as it was at an earlier step, or altered in another way, opens the
    file again.
    """

    def __init__(self) -> None:
        # The inputs of each step that the open file has been through. It is empty if the file cannot be used again.
        self._steps: list[object] = []
        self._opened: OpenFile | None = None
        self._character: PreparedCharacter | None = None
        self._model: RestingModel | None = None

    def run(self, job: Job) -> Output:
        kind: str = job["kind"]
        match job["kind"]:
            case "survey":
                return self._survey(job)
            case "inspect":
                return self._inspect(job)
            case "mesh":
                return read_mesh(self._prepare_model(job), job)
            case "shapeKey":
                return read_shape_key(self._prepare_model(job), job)
            case "materials":
                return self._export_materials(job)
            case "texture":
                return self._encode_texture(job)
            case "sample":
                return self._sample(job)
            case "skin":
                return self._skin(job)
            case "fbx":
                return self._export_fbx(job)
        raise RefusalError({"kind": "unknown-job", "job": str(kind)})

    def _survey(self, job: SurveyJob) -> Output:
        steps: list[object] = [job["document"]]
        opened = self._open(job, self._take_steps_done(steps))
        self._steps = steps
        return survey(opened), b""

    def _inspect(self, job: InspectJob) -> Output:
        steps: list[object] = [job["document"], job["members"]]
        character = self._prepare(job, self._take_steps_done(steps))
        self._steps = steps
        return inspect(character, job["withModel"]), b""

    def _export_materials(self, job: MaterialsJob) -> Output:
        """The export changes the materials and the images, so no later job can use the open file."""
        return export_materials(self._prepare(job, self._take_steps_done([job["document"], job["members"]])), job)

    def _encode_texture(self, job: TextureJob) -> Output:
        steps: list[object] = [job["document"]]
        self._open(job, self._take_steps_done(steps))
        self._steps = steps
        return encode_texture(job)

    def _sample(self, job: SampleJob) -> Output:
        return sample(self._prepare_to_play(job, [job["bones"], job["objects"], job["morphs"]]), job)

    def _skin(self, job: SkinJob) -> Output:
        return skin(self._prepare_to_play(job, job["modifiers"]), job)

    def _export_fbx(self, job: FbxJob) -> Output:
        from .fbx_export import export_fbx  # The FBX exporter is slow to load, and most builds do not use it.

        self._steps = []
        return None, export_fbx(job["scene"])

    def _take_steps_done(self, wanted: list[object]) -> int:
        """Returns how many of the wanted steps are already done, and forgets them until the job records its own."""
        done = len(self._steps) if self._steps == wanted[: len(self._steps)] else 0
        self._steps = []
        return done

    def _open(self, job: FileJob, steps_done: int) -> OpenFile:
        if steps_done < 1 or self._opened is None:
            self._opened = open_document(job["document"], SourceCopies(job["copies"]))
        return self._opened

    def _prepare(
        self, job: InspectJob | ObjectJob | MaterialsJob | SampleJob | SkinJob, steps_done: int
    ) -> PreparedCharacter:
        opened = self._open(job, steps_done)
        if steps_done < 2 or self._character is None:
            self._character = PreparedCharacter(opened, job["members"])
        return self._character

    def _prepare_model(self, job: ObjectJob) -> RestingModel:
        steps: list[object] = [job["document"], job["members"], job["options"]]
        steps_done = self._take_steps_done(steps)
        character = self._prepare(job, steps_done)
        if steps_done < 3 or self._model is None:
            self._model = RestingModel(character, job["options"])
        # A script can keep state from one evaluation to the next, so the next job must open the file again.
        self._steps = [] if job["document"]["scripts"] else steps
        return self._model

    def _prepare_to_play(self, job: SampleJob | SkinJob, altered_for: object) -> PreparedCharacter:
        """`altered_for` holds the fields of the job that `_alter` reads."""
        alteration = (job["kind"], job["take"]["kind"] == "actions", altered_for)
        steps: list[object] = [job["document"], job["members"], alteration]
        steps_done = self._take_steps_done(steps)
        character = self._prepare(job, steps_done)
        if steps_done < 3:
            _alter(character, job)
        # With scripts on, playing a take writes back to the file's data, so the next job must open the file again.
        self._steps = [] if job["document"]["scripts"] else steps
        return character


def _alter(character: PreparedCharacter, job: SampleJob | SkinJob) -> None:
    if job["take"]["kind"] == "actions":
        drop_nla(character)
    if job["kind"] == "skin":
        choose_modifiers(character, job["modifiers"], with_armature=True)
    elif not job["document"]["scripts"]:  # A script can read anything, so with scripts on nothing is safe to remove.
        prune(character, job["bones"], {*job["objects"], *(name for name, _ in job["morphs"])})
