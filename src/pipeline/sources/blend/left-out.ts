import type { SurveyedArmature, SurveyedObject } from "../../../blender/jobs.js";
import { note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted, suggest } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { Chooser } from "../common/source-request.js";
import { attachedTo, cagedBy, isDrawn, isStandIn, NOT_MESHES, UNDRAWN } from "./objects.js";
import type { OpenedFile } from "./opened-file.js";

const EXPORT_ANYWAY = "To export an object anyway, add it to export.objects.include.";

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
      .filter(
        (object) =>
          !object.isEmpty && !object.isInstanced && !chosen.includes(object) && !matchesAny(object.name, exclude),
      )
      .map(({ name }) => name);
  const place = { file: file.name };

  const noteLeftOut = (names: readonly string[], why: string): void => {
    if (names.length === 0) return;
    const message = `${list(quoted(names))} ${names.length > 1 ? "are" : "is"} ${why}, and left out.`;
    chooser.findings.push(note("object-left-out", message, EXPORT_ANYWAY, place));
  };

  const attached = attachedTo(survey, armature);
  noteLeftOut(leftOut(attached), "disabled in renders");
  const staging = (isStandIn(armature) ? survey.objects : [])
    .filter((object) => object.inViewLayer && (isDrawn(object) || UNDRAWN.includes(object.type)))
    .filter((object) => !attached.includes(object) && !chosen.includes(object) && !matchesAny(object.name, exclude))
    .map(({ name }) => name);
  noteLeftOut(staging, "not taken for part of the prop");
  // A .blend file often holds scenery, but what was exported with a character was probably meant for it.
  const owned = survey.armatures.flatMap((each) => attachedTo(survey, each));
  const loose =
    survey.takes && !isStandIn(armature) ? leftOut(survey.objects.filter((object) => !owned.includes(object))) : [];
  noteLeftOut(loose, "not attached to the skeleton");
  for (const inner of survey.armatures.filter(
    ({ parent, name }) => parent === armature.id && !matchesAny(name, exclude),
  )) {
    const names = leftOut(attachedTo(survey, inner));
    const message = `${list(quoted(names))} moves with "${inner.name}", which was taken for another character, and is left out.`;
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
  for (const object of attached.filter(
    ({ type, name, rendered }) => type in NOT_MESHES && rendered && !matchesAny(name, exclude),
  )) {
    const what = `"${object.name}" is ${NOT_MESHES[object.type]}`;
    if (!UNDRAWN.includes(object.type)) {
      const fix = "Convert it to a mesh, or add it to export.objects.exclude.";
      chooser.findings.push(warning("object-left-out", `${what}, and is not drawn in a game.`, fix, place));
    } else if (!chosen.includes(object)) {
      const fix = "To get a node that a game can put its own on, add it to export.objects.include.";
      chooser.findings.push(note("object-left-out", `${what}, and is left out.`, fix, place));
    }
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
