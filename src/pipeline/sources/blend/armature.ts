/** Picks the character's armature out of a file. */

import type { Survey, SurveyedArmature } from "../../../blender/jobs.js";
import type { SourceSettings } from "../../../config/character-schema.js";
import { note } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list, quoted, suggest } from "../../../diagnostics/wording.js";
import { nameKey } from "../../../spec/name-key.js";
import { narrowed } from "../common/narrowed.js";
import type { Chooser } from "../common/source-request.js";
import { belongsTo, skinOneMesh } from "./joined-armatures.js";
import { attachedTo, isStandIn } from "./objects.js";
import type { OpenedFile } from "./opened-file.js";

// An armature with this many times the bones of any other is the character, and the rest are props.
const DOMINANT = 3;

/** The armatures in the scene, or all if none is in it. One with no bones, as from a missing library, is skipped. */
export function armaturesIn({ armatures }: Survey): SurveyedArmature[] {
  const usable = armatures.filter((armature) => armature.bones.length > 0 || isStandIn(armature));
  return narrowed(usable, (armature) => armature.inScene);
}

export function armatureNamed(file: OpenedFile, name: string, setting: string): SurveyedArmature {
  const all = file.survey.armatures;
  const found = [...armaturesIn(file.survey), ...all].find((armature) => armature.name === name);
  if (found) return found;
  // For a prop, the setting names the object at its top.
  const standIn = all.find(isStandIn);
  const tops = standIn ? attachedTo(file.survey, standIn) : [];
  if (standIn && tops.some((object) => object.name === name)) return standIn;
  const fix = suggest(
    name,
    [...all, ...tops].map((each) => each.name),
  );
  throw failure("content", "unknown-name", `${setting} is "${name}", but the file has no such armature.`, fix, {
    file: file.name,
  });
}

export function chooseModelArmature(chooser: Chooser, file: OpenedFile): SurveyedArmature {
  const { armature: named } = chooser.settings.export;
  if (named !== undefined) return armatureNamed(file, named, "export.armature");
  const all = armaturesIn(file.survey);
  let choices = narrowed(all, (armature) => vertexCount(file.survey, armature) > 0);
  choices = narrowed(choices, ({ name }) => !/metarig/i.test(name));
  choices = narrowed(choices, ({ parent }) => !choices.some(({ id }) => id === parent));
  const isHelper = (armature: SurveyedArmature, helps: typeof belongsTo): boolean =>
    choices.some((other) => other.bones.length > armature.bones.length && helps(file.survey, armature, other));
  choices = narrowed(choices, (armature) => !isHelper(armature, skinOneMesh));
  choices = narrowedByName(choices, chooser.character.id);
  choices = narrowed(choices, (armature) => !isHelper(armature, belongsTo));
  if (choices.length === 1) return choices[0];

  const [largest, next] = choices.toSorted((a, b) => b.bones.length - a.bones.length);
  if (largest.bones.length < next.bones.length * DOMINANT)
    throw ambiguousArmature(file, choices, "Set export.armature in character.yaml.");
  const message = `"${largest.name}" was taken for the character, because it has by far the most bones.`;
  chooser.findings.push(
    note("armature-chosen", message, "Set export.armature to choose another.", { file: file.name }),
  );
  return largest;
}

/** Finds the armature of an animation file that has the model's bones. Undefined if no armature has them. */
export function chooseAnimatedArmature(
  chooser: Chooser,
  file: OpenedFile,
  model: SurveyedArmature,
  relativeTo?: SourceSettings["relativeTo"],
): SurveyedArmature | undefined {
  const bones = new Set(model.bones);
  const shared = (armature: SurveyedArmature): number => armature.bones.filter((bone) => bones.has(bone)).length;
  const present = armaturesIn(file.survey);
  const hasAttacker = (armature: SurveyedArmature): boolean =>
    present.some((other) => other !== armature && other.bones.includes(relativeTo?.bone ?? ""));
  const all = narrowed(
    present.filter(({ name }) => name !== relativeTo?.armature),
    hasAttacker,
  );
  const most = Math.max(0, ...all.map(shared));
  if (most * 2 < Math.min(bones.size, ...all.map((armature) => armature.bones.length)) || most === 0) return undefined;
  let choices = all.filter((armature) => shared(armature) === most);
  // In a throw, the attacker's armature is as likely as the victim's to have the model's name.
  if (!relativeTo) choices = narrowed(choices, ({ name }) => name === model.name);
  choices = narrowedByName(choices, chooser.character.id);
  if (choices.length === 1) return choices[0];
  throw ambiguousArmature(file, choices, "List the file under sources in character.yaml, with its armature.");
}

function narrowedByName(choices: readonly SurveyedArmature[], id: string): SurveyedArmature[] {
  const key = (name: string): string => nameKey(name, {});
  const containing = narrowed(choices, ({ name }) => key(name).includes(key(id)));
  return narrowed(containing, ({ name }) => key(name) === key(id));
}

function ambiguousArmature(file: OpenedFile, choices: readonly SurveyedArmature[], fix: string): Error {
  const names = list(quoted(choices.map(({ name }) => name)), 10, "or");
  return failure("content", "ambiguous-armature", `The character's armature could be ${names}.`, fix, {
    file: file.name,
  });
}

function vertexCount(survey: Survey, armature: SurveyedArmature): number {
  return attachedTo(survey, armature).reduce(
    (sum, object) => sum + (object.isEmpty ? 0 : Math.max(1, object.vertices)),
    0,
  );
}
