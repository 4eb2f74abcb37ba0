"""Remembers what a worker has found out about a document, and carries it over to a save that changes only keys."""

from dataclasses import dataclass

from .character import PreparedCharacter
from .curves import read_keys
from .inspection import inspect
from .key_edits import replace_keys
from .leeway import Leeway, leeway_of
from .protocol.inspection import InspectionFacts
from .protocol.jobs import CharacterMembers, Document, InspectJob, Revision
from .protocol.survey import Survey


@dataclass
class Inspected:
    members: CharacterMembers
    with_model: bool
    facts: InspectionFacts
    leeway: Leeway | None


@dataclass
class Description:
    document: Document
    survey: Survey | None = None
    inspected: Inspected | None = None

    def inspection_for(self, job: InspectJob) -> InspectionFacts | None:
        known = self.inspected
        return (
            known.facts if known and (known.members, known.with_model) == (job["members"], job["withModel"]) else None
        )

    def inspect(self, character: PreparedCharacter, job: InspectJob) -> InspectionFacts:
        facts = inspect(character, job["withModel"])
        self.inspected = Inspected(job["members"], job["withModel"], facts, leeway_of(character, facts))
        return facts

    def knows_meshes(self) -> bool:
        """Tells whether the meshes are known to read nothing that a revision passes over, such as the selection."""
        model = self.inspected.facts["model"] if self.inspected else None
        return model is not None and not any(part["mesh"]["unsure"] for part in model["meshes"])

    def revise(self, character: PreparedCharacter, revision: Revision) -> bool:
        """Edits the inspected character and the facts. If it returns False, neither may be used again."""
        if self.inspected is None or (leeway := self.inspected.leeway) is None:
            return False
        facts = self.inspected.facts
        edited = {edit["action"] for edit in revision["curves"]}
        values = {(edit["owner"], edit["path"], edit["index"]): edit["value"] for edit in revision["values"]}
        if not (edited <= leeway.actions and values.keys() <= leeway.values.keys()):
            return False

        for name, value in values.items():
            if (label := leeway.values[name]) and value is not None:
                facts["savedValues"][label] = value
        for action in (action for action in facts["actions"] if action["id"] in edited):
            parts = [bound.part for bound in character.bound_parts if bound.part.action.name_full == action["id"]]
            curves = [curve for part in parts for curve in part.curves]
            if not all(replace_keys(curves, edit) for edit in revision["curves"] if edit["action"] == action["id"]):
                return False
            for described, part in zip(action["parts"], parts, strict=True):
                described["digest"], described["timing"] = read_keys(part)
        return character.has_same_defaults()
