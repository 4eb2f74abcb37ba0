/** Picks the character out of a file: its armature, and the objects that go with it. */

import type { Survey, SurveyedArmature, SurveyedObject } from "../../blender/jobs.js";
import type { SourceSettings } from "../../config/character-schema.js";
import type { ExportSettings } from "../../config/character-settings.js";
import { note, warning } from "../../diagnostics/diagnostic.js";
import { failure } from "../../diagnostics/failure.js";
import { list, quoted, suggest } from "../../diagnostics/wording.js";
import { nameKey } from "../../spec/names.js";
import { matchesAny } from "../../spec/wildcards.js";
import type { Context } from "../context.js";
import type { OpenedFile } from "./open-file.js";

// An armature with this many times the bones of any other is the character, and the rest are props.
const DOMINANT = 3;

/** Those in the scene, if any are. One whose library is missing has no bones. */
export function armaturesIn({ armatures }: Survey): SurveyedArmature[] {
  const usable = armatures.filter((armature) => armature.bones.length > 0);
  return narrowed(usable, (armature) => armature.inScene);
}

/** The items that pass, or all of them if none does. */
export function narrowed<Item>(items: readonly Item[], test: (item: Item) => boolean): Item[] {
  return items.some(test) ? items.filter(test) : [...items];
}

export function armatureNamed(file: OpenedFile, name: string, setting: string): SurveyedArmature {
  const all = file.survey.armatures;
  const found = [...armaturesIn(file.survey), ...all].find((armature) => armature.name === name);
  if (found) return found;
  const fix = suggest(
    name,
    all.map((armature) => armature.name),
  );
  throw failure("content", "unknown-name", `${setting} is "${name}", but the file has no such armature.`, fix, {
    file: file.name,
  });
}

export function chooseModelArmature(context: Context, file: OpenedFile): SurveyedArmature {
  const { armature: named } = context.settings.export;
  if (named !== undefined) return armatureNamed(file, named, "export.armature");
  const all = armaturesIn(file.survey);
  let choices = narrowed(all, (armature) => vertexCount(file.survey, armature) > 0);
  choices = narrowed(choices, ({ name }) => !/metarig/i.test(name));
  choices = narrowed(choices, ({ parent }) => !choices.some(({ id }) => id === parent));
  choices = narrowedByName(choices, context.character.id);
  if (choices.length === 1) return choices[0];

  const [largest, next] = choices.toSorted((a, b) => b.bones.length - a.bones.length);
  if (largest.bones.length < next.bones.length * DOMINANT)
    throw ambiguousArmature(file, choices, "Set export.armature in character.yaml.");
  const message = `"${largest.name}" was taken for the character, because it has by far the most bones.`;
  context.diagnostics.push(
    note("armature-chosen", message, "Set export.armature to choose another.", { file: file.name }),
  );
  return largest;
}

/** The armature of an animation file that has the model's bones. Undefined if none has. */
export function chooseAnimatedArmature(
  context: Context,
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
  choices = narrowedByName(choices, context.character.id);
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

export function vertexCount(survey: Survey, armature: SurveyedArmature): number {
  return attachedTo(survey, armature).reduce(
    (sum, object) => sum + (object.isEmpty ? 0 : Math.max(1, object.vertices)),
    0,
  );
}

/** Everything that is skinned to the armature, hangs from it, or is shaped by it. */
export function attachedTo({ objects }: Survey, armature: SurveyedArmature): SurveyedObject[] {
  const present = objects.filter((object) => object.inScene || !armature.inScene);
  const attached = new Set([armature.id]);
  const joins = ({ parent, skinnedTo, follows, shapedBy, isEmpty }: SurveyedObject): boolean => {
    if (skinnedTo.length > 0) return skinnedTo.includes(armature.id);
    if (attached.has(parent ?? "") || follows.some(({ object }) => attached.has(object))) return true;
    return !isEmpty && shapedBy.includes(armature.id);
  };
  for (let before = 0; before < attached.size; ) {
    before = attached.size;
    for (const object of present) if (joins(object)) attached.add(object.id);
  }
  return present.filter(({ id }) => attached.has(id));
}

/** Meshes that render, and the empties that are sockets or that hold a mesh. */
export function chooseObjects(
  survey: Survey,
  armature: SurveyedArmature,
  { include, exclude }: ExportSettings["objects"],
): SurveyedObject[] {
  const attached = attachedTo(survey, armature);
  const byId = new Map(attached.map((object) => [object.id, object]));
  const lineOf = (object: SurveyedObject | undefined): SurveyedObject[] =>
    object ? [object, ...lineOf(byId.get(object.parent ?? ""))] : [];
  const meshes = narrowed(
    attached.filter(({ isEmpty }) => !isEmpty),
    ({ rendered }) => rendered,
  );
  const holders = meshes
    .filter(({ skinnedTo }) => skinnedTo.length === 0)
    .flatMap(lineOf)
    .filter(({ isEmpty }) => isEmpty);
  const sockets = attached.filter(
    (object) => object.isEmpty && object.skinnedTo.length === 0 && lineOf(object).some(({ parentBone }) => parentBone),
  );
  const chosen = new Set([...meshes, ...holders, ...sockets]);
  return survey.objects.filter(
    (object) => (chosen.has(object) || matchesAny(object.name, include)) && !matchesAny(object.name, exclude),
  );
}

/** Says what seems to belong to the character, and is not in its model. */
export function reportLeftOut(
  context: Context,
  file: OpenedFile,
  armature: SurveyedArmature,
  chosen: readonly SurveyedObject[],
): void {
  const { survey } = file;
  const { include, exclude } = context.settings.export.objects;
  const leftOut = (objects: readonly SurveyedObject[]): string[] =>
    objects
      .filter((object) => !object.isEmpty && !chosen.includes(object) && !matchesAny(object.name, exclude))
      .map(({ name }) => name);
  const place = { file: file.name };

  const attached = attachedTo(survey, armature);
  const hidden = leftOut(attached);
  if (hidden.length > 0) {
    const message = `${list(quoted(hidden))} ${hidden.length > 1 ? "are" : "is"} disabled in renders, and left out.`;
    context.diagnostics.push(
      note("object-left-out", message, "To export an object anyway, add it to export.objects.include.", place),
    );
  }
  for (const inner of survey.armatures.filter(({ parent }) => parent === armature.id)) {
    const names = leftOut(attachedTo(survey, inner));
    const message = `${list(quoted(names))} moves with a second armature, "${inner.name}", and is left out.`;
    if (names.length > 0)
      context.diagnostics.push(
        warning("object-left-out", message, "Join the armatures, or add it to export.objects.exclude.", place),
      );
  }
  const movers = new Set([armature, ...attached].map(({ id }) => id));
  const caged = survey.objects.filter(
    (object) => object.rendered && object.skinnedTo.length === 0 && object.deformedBy.some((id) => movers.has(id)),
  );
  for (const name of leftOut(caged)) {
    const message = `"${name}" follows the character only through a modifier, which a game cannot run, and is left out.`;
    const fix = "Give it weights and an Armature modifier, or add it to export.objects.exclude.";
    context.diagnostics.push(warning("object-left-out", message, fix, place));
  }
  for (const { name } of attached.filter(
    (item) => item.instances && item.rendered && !matchesAny(item.name, exclude),
  )) {
    const message = `The instances that "${name}" shows are left out.`;
    const fix = "Use Object > Apply > Make Instances Real with Parent on, or add it to export.objects.exclude.";
    context.diagnostics.push(warning("object-left-out", message, fix, place));
  }
  for (const pattern of include.filter((item) => !survey.objects.some(({ name }) => matchesAny(name, [item])))) {
    const fix = suggest(
      pattern,
      survey.objects.map(({ name }) => name),
    );
    context.diagnostics.push(
      warning("unknown-name", `export.objects.include has "${pattern}", which matches no object.`, fix, place),
    );
  }
}
