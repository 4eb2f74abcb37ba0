/** Decides whether a character's files are a prop's. */

import { failure } from "../../../diagnostics/failure.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import type { SourceReader } from "../common/source-request.js";
import { armaturesIn } from "./armature.js";
import { missingRig } from "./model-file.js";
import { isBoxEmpty } from "./objects.js";
import type { OpenedFile } from "./opened-file.js";
import { withStandIn } from "./stand-in.js";

/** If none of the files has an armature, each that shows something gets a stand-in. The others can only lend actions. */
export function withStandIns({ settings, files: { listed } }: SourceReader, files: OpenedFile[]): OpenedFile[] {
  if (files.some(({ survey }) => armaturesIn(survey).length > 0)) return files;
  for (const file of files) refuseLostRig(file);
  return files.map((file) => {
    const shows = file.survey.objects.some((object) => object.inViewLayer && (!object.isEmpty || isBoxEmpty(object)));
    const top = listed.get(file.path)?.armature ?? settings.export.armature;
    return shows ? { ...file, survey: withStandIn(file.survey, top) } : file;
  });
}

/** A character whose rig has gone would otherwise be published as a statue. */
function refuseLostRig(file: OpenedFile): void {
  const { survey, libraries, name } = file;
  if (survey.placeholders.length > 0) throw missingRig(file);
  const missing = libraries.filter(({ found }) => !found).map(({ link }) => link.stored);
  if (missing.length > 0) {
    const message = `The file has no armature, and its library ${list(missing)}, which may hold one, was not found.`;
    const fix = "Put that file among the character's files, or relink it in Blender.";
    throw failure("content", "no-armature", message, fix, { file: name });
  }
  const skinned = survey.objects.filter(({ inViewLayer, hasArmatureModifier }) => inViewLayer && hasArmatureModifier);
  if (skinned.length > 0) {
    const names = list(quoted(skinned.map((object) => object.name)));
    const message = `The file has no armature, though there is an Armature modifier on ${names}.`;
    const fix = "Rig the character with an armature. If this is a prop, remove the modifier.";
    throw failure("content", "no-armature", message, fix, { file: name });
  }
}
