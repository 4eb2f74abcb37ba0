"""Runs jobs, and keeps a file open between the jobs that can share it."""

from .character import PreparedCharacter
from .deforming import deform
from .description import Description
from .document import OpenFile, open_document
from .materials import export_materials
from .meshes import read_mesh
from .model import RestingModel
from .polishing.saving import save_actions
from .protocol.answers import RefusalError, Result
from .protocol.fbx import FbxJob
from .protocol.jobs import (
    ActionsJob,
    BakeJob,
    ColorsJob,
    Document,
    FileJob,
    GivenTake,
    InspectJob,
    Job,
    MaterialsJob,
    ObjectJob,
    PlayingJob,
    Revision,
    SampleJob,
    SkinJob,
    SurveyJob,
    Take,
    TextureJob,
)
from .sampling import sample
from .shading.baking import bake
from .shading.probing import probe_colors
from .shape_keys import read_shape_key
from .source_copies import SourceCopies
from .stage import Stage
from .survey import survey
from .textures import encode_texture

# A job's result, and the bytes that follow it.
Output = tuple[Result, bytes]
ModelJob = ObjectJob | BakeJob | ColorsJob


class CopiesNeededError(Exception):
    """The file has to be opened, and the job came without its copies."""


class JobRunner:
    """A file goes through up to three steps: it is opened, its character is prepared, and it is altered for a job.

    No step can be undone. A job that needs the file as it was at an earlier step, or altered in another way, opens the
    file again. A later save of the file can take the place of the open one, if a revision says how the two differ.
    """

    def __init__(self) -> None:
        # The inputs of each step that the open file has been through. It is empty if the file cannot be used again.
        self._steps: list[object] = []
        self._opened: OpenFile | None = None
        self._character: PreparedCharacter | None = None
        self._model: RestingModel | None = None
        self._stage: Stage | None = None
        self._description: Description | None = None
        # The open file is an earlier save with the document's keys. Only playing is known not to tell the difference.
        self._is_revised = False

    def run(self, job: Job) -> Output:
        if job["kind"] != "fbx":
            if job["revision"]:
                self._revise(job["document"], job["revision"])
            # This drops the description of any other document, whose files may change before it comes again.
            self._description_of(job)
        try:
            return self._dispatch(job)
        except CopiesNeededError:
            return None, b""

    def _dispatch(self, job: Job) -> Output:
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
            case "bake":
                return bake(self._spend_model(job), job)
            case "colors":
                return probe_colors(self._spend_model(job), job)
            case "sample":
                return self._sample(job)
            case "skin":
                return self._skin(job)
            case "actions":
                return self._save_actions(job)
            case "fbx":
                return self._export_fbx(job)
        raise RefusalError({"kind": "unknown-job", "job": str(kind)})

    def _revise(self, document: Document, revision: Revision) -> None:
        """Turns the open file and its description into those of `document`, if the revision allows it."""
        steps, self._steps = self._steps, []
        description, self._description = self._description, None
        if description is None or description.inspected is None or self._character is None:
            return
        earlier: Document = {**document, "digest": revision["since"]}
        is_open = description.document == earlier and steps[:2] == [earlier, description.inspected.members]
        if is_open and description.revise(self._character, revision):
            description.document = document
            self._steps, self._description, self._is_revised = [document, *steps[1:]], description, True

    def _description_of(self, job: FileJob) -> Description:
        if self._description is None or self._description.document != job["document"]:
            self._description = Description(job["document"])
        return self._description

    def _survey(self, job: SurveyJob) -> Output:
        description = self._description_of(job)
        if description.survey is None:
            steps: list[object] = [job["document"]]
            description.survey = survey(self._open(job, self._take_steps_done(steps)))
            self._steps = steps
        return description.survey, b""

    def _inspect(self, job: InspectJob) -> Output:
        description = self._description_of(job)
        facts = description.inspection_for(job)
        if facts is None:
            steps: list[object] = [job["document"], job["members"]]
            facts = description.inspect(self._prepare(job, self._take_steps_done(steps)), job)
            self._steps = steps
        return facts, b""

    def _export_materials(self, job: MaterialsJob) -> Output:
        """The export changes the materials and the images, so no later job can use the open file."""
        return export_materials(self._prepare(job, self._take_steps_done([job["document"], job["members"]])), job)

    def _encode_texture(self, job: TextureJob) -> Output:
        steps: list[object] = [job["document"]]
        self._open(job, self._take_steps_done(steps))
        self._steps = steps
        return encode_texture(job)

    def _sample(self, job: SampleJob) -> Output:
        stage = self._prepare_to_play(job, may_be_revised=True)
        live = stage.values if job["values"] else None
        holders = live.objects_behind(job["values"]) if live else ()
        stage.show_poses({*job["objects"], *(name for name, _ in job["morphs"]), *holders})
        return sample(stage.character, job, live)

    def _skin(self, job: SkinJob) -> Output:
        stage = self._prepare_to_play(job, may_be_revised=self._description_of(job).knows_meshes())
        stage.show_meshes(job)
        if job["simulation"]:
            self._steps = []
        return deform(stage, job)

    def _save_actions(self, job: ActionsJob) -> Output:
        """It opens the file a second time, so it always needs the copies, and leaves nothing for a later job."""
        self._steps = []
        return save_actions(self._prepare(job, 0), job), b""

    def _export_fbx(self, job: FbxJob) -> Output:
        from .fbx_export import export_fbx  # The FBX exporter is slow to load, and most builds do not use it.

        self._steps = []
        return None, export_fbx(job["scene"])

    def _take_steps_done(self, wanted: list[object], may_be_revised: bool = False) -> int:
        """Returns how many of the wanted steps are already done, and forgets them until the job records its own."""
        fits = self._steps == wanted[: len(self._steps)] and (may_be_revised or not self._is_revised)
        done = len(self._steps) if fits else 0
        self._steps = []
        return done

    def _open(self, job: FileJob, steps_done: int) -> OpenFile:
        if steps_done < 1 or self._opened is None:
            if job["copies"] is None:
                raise CopiesNeededError
            self._opened = open_document(job["document"], SourceCopies(job["copies"]))
            self._is_revised = False
        return self._opened

    def _prepare(
        self, job: InspectJob | ModelJob | MaterialsJob | PlayingJob | ActionsJob, steps_done: int
    ) -> PreparedCharacter:
        opened = self._open(job, steps_done)
        if steps_done < 2 or self._character is None:
            self._character = PreparedCharacter(opened, job["members"])
        return self._character

    def _prepare_model(self, job: ModelJob) -> RestingModel:
        steps: list[object] = [job["document"], job["members"], job["options"]]
        steps_done = self._take_steps_done(steps)
        character = self._prepare(job, steps_done)
        if steps_done < 3 or self._model is None:
            self._model = RestingModel(character, job["options"])
        # A script can keep state from one evaluation to the next, so the next job must open the file again.
        self._steps = [] if job["document"]["scripts"] else steps
        return self._model

    def _spend_model(self, job: ModelJob) -> RestingModel:
        """Such a job changes the materials, so no later job can use the open file."""
        model = self._prepare_model(job)
        self._steps = []
        return model

    def _prepare_to_play(self, job: SampleJob | SkinJob, may_be_revised: bool) -> Stage:
        steps: list[object] = [job["document"], job["members"], _alteration_for(job["take"])]
        # If this file's meshes were deformed last time, they are likely to be again, so the rig is not pruned.
        is_deforming = self._stage is not None and self._stage.deformed_file == job["document"]["path"]
        if job["kind"] == "sample" and job["take"]["kind"] != "given" and not is_deforming:
            steps.append([*job["bones"], *job["carriers"].values()])
        steps_done = self._take_steps_done(steps, may_be_revised)
        character = self._prepare(job, steps_done)
        if steps_done < 3 or self._stage is None:
            self._stage = Stage(character, job)
        if job["kind"] == "sample" and steps_done < len(steps) == 4:
            self._stage.keep_only([*job["bones"], *job["carriers"].values()])
        # With scripts on, playing a take writes back to the file's data, so the next job must open the file again.
        self._steps = [] if job["document"]["scripts"] else steps
        return self._stage


def _alteration_for(take: Take | GivenTake) -> object:
    """Takes for which this is equal can be played on one stage."""
    if take["kind"] == "given":
        return {**take["poses"], "frames": None, "numbers": None}, take["held"]
    return take["kind"] == "actions"
