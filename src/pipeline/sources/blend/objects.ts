/** Picks the objects of a file that go with the character's armature. */

import type { Survey, SurveyedArmature, SurveyedObject } from "../../../blender/jobs.js";
import type { ExportSettings } from "../../../config/export-settings.js";
import { note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted, suggest } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { Chooser } from "./blend-reader.js";
import { narrowed } from "./narrowed.js";
import type { OpenedFile } from "./opened-file.js";

/** Every object that is skinned to the armature, is parented or constrained to it, or has shape keys that follow it. */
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

/** The meshes that a cage, a surface or a hook of the character deforms. */
function cagedBy(survey: Survey, armature: SurveyedArmature): SurveyedObject[] {
  const movers = new Set([armature, ...attachedTo(survey, armature)].map(({ id }) => id));
  return survey.objects.filter(
    (object) => object.rendered && object.skinnedTo.length === 0 && object.deformedBy.some((id) => movers.has(id)),
  );
}

/** Meshes that render, and the empties that are sockets or that hold a mesh. */
export function chooseObjects(
  survey: Survey,
  armature: SurveyedArmature,
  { objects: { include, exclude }, skin }: Pick<ExportSettings, "objects" | "skin">,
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
  const chosen = new Set([...meshes, ...holders, ...sockets, ...(skin === "exact" ? cagedBy(survey, armature) : [])]);
  return survey.objects.filter(
    (object) => (chosen.has(object) || matchesAny(object.name, include)) && !matchesAny(object.name, exclude),
  );
}

/** Reports the objects that seem to belong to the character, but are not in its model. */
export function reportLeftOut(
  chooser: Chooser,
  file: OpenedFile,
  armature: SurveyedArmature,
  chosen: readonly SurveyedObject[],
): void {
  const { survey } = file;
  const { include, exclude } = chooser.settings.export.objects;
  const leftOut = (objects: readonly SurveyedObject[]): string[] =>
    objects
      .filter((object) => !object.isEmpty && !chosen.includes(object) && !matchesAny(object.name, exclude))
      .map(({ name }) => name);
  const place = { file: file.name };

  const attached = attachedTo(survey, armature);
  const hidden = leftOut(attached);
  if (hidden.length > 0) {
    const message = `${list(quoted(hidden))} ${hidden.length > 1 ? "are" : "is"} disabled in renders, and left out.`;
    chooser.findings.push(
      note("object-left-out", message, "To export an object anyway, add it to export.objects.include.", place),
    );
  }
  for (const inner of survey.armatures.filter(({ parent }) => parent === armature.id)) {
    const names = leftOut(attachedTo(survey, inner));
    const message = `${list(quoted(names))} moves with a second armature, "${inner.name}", and is left out.`;
    if (names.length > 0)
      chooser.findings.push(
        warning("object-left-out", message, "Join the armatures, or add it to export.objects.exclude.", place),
      );
  }
  for (const name of leftOut(cagedBy(survey, armature))) {
    const message = `"${name}" follows the character only through a modifier, which a game cannot run, and is left out.`;
    const fix = "Set export.skin: exact, which gives it weights, or add it to export.objects.exclude.";
    chooser.findings.push(warning("object-left-out", message, fix, place));
  }
  for (const { name } of attached.filter(
    (item) => item.instances && item.rendered && !matchesAny(item.name, exclude),
  )) {
    const message = `The instances that "${name}" shows are left out.`;
    const fix = "Use Object > Apply > Make Instances Real with Parent on, or add it to export.objects.exclude.";
    chooser.findings.push(warning("object-left-out", message, fix, place));
  }
  for (const pattern of include.filter((item) => !survey.objects.some(({ name }) => matchesAny(name, [item])))) {
    const fix = suggest(
      pattern,
      survey.objects.map(({ name }) => name),
    );
    chooser.findings.push(
      warning("unknown-name", `export.objects.include has "${pattern}", which matches no object.`, fix, place),
    );
  }
}
