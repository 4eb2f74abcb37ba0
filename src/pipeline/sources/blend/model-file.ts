import { diskSpelling, type Listings } from "../../../config/disk-spelling.js";
import { note } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list } from "../../../diagnostics/wording.js";
import { namedAsModel } from "../common/model-names.js";
import { narrowed } from "../common/narrowed.js";
import type { Chooser } from "../common/source-request.js";
import { armaturesIn } from "./armature.js";
import { attachedTo } from "./objects.js";
import type { OpenedFile } from "./opened-file.js";

/**
 * Chooses the file that has the character's meshes and rest pose. `files` are the files in the character's own folder,
 * and `named` is the file that settings name.
 */
export function chooseModelFile(
  chooser: Chooser,
  files: readonly OpenedFile[],
  all: readonly OpenedFile[],
  named: OpenedFile | undefined,
): OpenedFile {
  const { settings, character } = chooser;
  const considered = named ? [named] : files.length > 0 ? files : all;
  let choices = considered.filter(({ survey }) => armaturesIn(survey).length > 0);
  if (choices.length === 0) throw noArmature(considered);

  const { armature } = settings.export;
  choices = narrowed(choices, ({ survey }) => survey.armatures.some(({ name }) => name === armature));
  choices = narrowed(choices, (file) => meshesOf(file).length > 0);
  choices = narrowed(choices, (file) => meshesOf(file).some(({ linked }) => !linked));
  const listings: Listings = new Map();
  const libraries = new Set(all.flatMap((file) => file.libraries.flatMap(({ found }) => found?.path ?? [])));
  const linked = [...libraries].map((path) => diskSpelling(path, listings));
  choices = narrowed(choices, ({ path, document }) => linked.includes(path) || libraries.has(document.path));
  choices = namedAsModel(choices, character.id);
  choices = narrowed(choices, ({ survey }) => survey.actionCount === 0);
  if (choices.length === 1) return choices[0];

  const names = list(
    choices.map(({ name }) => name),
    6,
    "or",
  );
  const inventories = new Set(
    choices.map((file) => JSON.stringify(meshesOf(file).map(({ name, vertices }) => [name, vertices]))),
  );
  if (inventories.size > 1)
    throw failure(
      "content",
      "ambiguous-model",
      `The model could be in ${names}.`,
      "Set model in character.yaml to one of them.",
    );
  if (meshesOf(choices[0]).some(({ linked }) => !linked)) {
    const message = `The model could be in ${names}, which have the same meshes. The first was used.`;
    chooser.findings.push(
      note("model-chosen", message, "Set model in character.yaml to the file in which you edit the mesh."),
    );
  }
  return choices[0];
}

function meshesOf({ survey }: OpenedFile) {
  return armaturesIn(survey).flatMap((armature) => attachedTo(survey, armature).filter(({ isEmpty }) => !isEmpty));
}

function noArmature(files: readonly OpenedFile[]): Error {
  const broken = files.find(({ survey }) => survey.placeholders.length > 0);
  if (broken) return missingRig(broken);
  const message =
    files.length === 1
      ? "The file has no armature."
      : `None of these has an armature: ${list(files.map(({ name }) => name))}.`;
  const fix =
    "Rig the character with an armature, or give a prop a mesh. If this is not a character, start its name with an underscore.";
  return failure("content", "no-armature", message, fix, files.length === 1 ? { file: files[0].name } : {});
}

export function missingRig({ name, libraries, survey }: OpenedFile): Error {
  const missing = libraries.filter(({ found }) => !found).map(({ link }) => link.stored);
  const [cause, fix] =
    missing.length > 0
      ? [
          `its library ${list(missing)} was not found`,
          "Put that file among the character's files, or relink it in Blender.",
        ]
      : ["its library no longer has them", "Give them back their names in the library, or link them again."];
  return failure("content", "missing-rig", `${list(survey.placeholders)} could not be loaded, because ${cause}.`, fix, {
    file: name,
  });
}
