/** An empty that is named HIT_something or HURT_something stands for a hitbox or a hurtbox. */

import type { SurveyedObject } from "../../../blender/jobs.js";
import type { SourceBox } from "../../../clip/box-shapes.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import { boxNamed } from "../common/box-names.js";
import type { SourceRig } from "../common/source.js";
import type { Chooser } from "../common/source-request.js";
import type { FoundClip } from "./found-clip.js";
import { attachedTo, isBoxEmpty } from "./objects.js";
import type { BlendSource, BlendSources } from "./open-sources.js";

export function boxesOf({ inspection }: BlendSource, { placements }: SourceRig): SourceBox[] {
  return inspection.objects.flatMap(({ id, name, box }) =>
    box ? { ...boxNamed(name), ...placements[id], ...box } : [],
  );
}

export function boxesKeyedIn({ source: { inspection }, parts }: Pick<FoundClip, "source" | "parts">): string[] {
  const keyed = parts.flatMap(({ part }) => (part.curveCount > 0 ? part.owners : []));
  const names = inspection.owners.filter(({ id }) => keyed.includes(id)).map(({ name }) => name);
  return inspection.objects.flatMap(({ name, box }) => (box && names.includes(name) ? name : []));
}

/** Reports the empties that are named as boxes, and are not among the character's. */
export function strayBoxFindings({ settings }: Chooser, { model, all }: BlendSources): Diagnostic[] {
  const isStray = (object: SurveyedObject): boolean =>
    isBoxEmpty(object) &&
    object.inScene &&
    !model.objects.some(({ name }) => name === object.name) &&
    !matchesAny(object.name, settings.export.objects.exclude);
  return all.flatMap(({ file: { survey }, home, armature }) => {
    const others = survey.armatures.filter(({ id }) => id !== armature.id).flatMap((each) => attachedTo(survey, each));
    const names = survey.objects.filter((each) => isStray(each) && !others.includes(each)).map(({ name }) => name);
    if (names.length === 0) return [];
    const message = `These boxes are not on the rig in ${model.home.name}, and are left out: ${list(quoted(names))}.`;
    const fix = "Parent each to a bone in that file. Any of the character's files can then key it.";
    return warning("object-left-out", message, fix, { file: home.name });
  });
}
