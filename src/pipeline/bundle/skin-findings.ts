/** Words what was found in comparing skins with Blender's. */

import type { Skin } from "../../config/export-settings.js";
import { type Diagnostic, note, warning } from "../../diagnostics/diagnostic.js";
import { sizeText } from "../../diagnostics/display.js";
import { count, list, millimetres, quoted } from "../../diagnostics/wording.js";
import type { SkinData } from "../../format/character-data.js";
import type { BundleClip } from "./bundle-inputs.js";
import type { SkinDistance, SkinPlace } from "./skin-distance.js";

export const USE_EXACT = "Set export.skin: exact, which adds the joints and morph targets that close the gap.";

export function distanceText({ mesh, metres, bone, causes }: SkinDistance, isLeast = false): string {
  const why = causes.length > 0 ? ` The likely cause is ${list(causes, 6, "or")}.` : "";
  return `The skin of "${mesh}" is ${isLeast ? "at least " : ""}${millimetres(metres)} from Blender's, near ${bone}.${why}`;
}

export function skinDiffers(
  { clip, frame, blenderFrame, bone }: SkinDistance,
  message: string,
  fix: string,
): Diagnostic {
  return warning("skin-differs", message, fix, { clip, frame, blenderFrame, bone });
}

/** For a mesh that an exact skin has left too far off. */
export function unfittedFinding(worst: SkinDistance, correctives: number, budget: number): Diagnostic {
  const fix =
    correctives >= budget
      ? `Raise export.maxCorrectives, which is ${budget}, or toleranceMm.`
      : "A bone there is probably scaled to nothing, and no morph can give its skin a shape. Scale it to 0.01 instead.";
  return skinDiffers(worst, distanceText(worst), fix);
}

export function remeshedFinding({ mesh, ...place }: SkinPlace): Diagnostic {
  return warning(
    "skin-differs",
    `In Blender, "${mesh}" has other vertices or faces here than the model has. A game's mesh cannot change so.`,
    "Move the modifier that changes them above the Armature modifier, and do not animate it. In an animation file, keep the modifiers as the model has them.",
    place,
  );
}

/** Reports the clips whose files do not have some of the meshes. */
export function unmeasuredFindings(
  meshNames: readonly string[],
  clips: readonly BundleClip[],
  skin: Skin,
): Diagnostic[] {
  const lacks = (clip: BundleClip, mesh: string): boolean => clip.from === undefined && !clip.meshNames.includes(mesh);
  const meshes = meshNames.filter((mesh) => clips.some((clip) => lacks(clip, mesh)));
  if (meshes.length === 0) return [];
  const names = clips.filter((clip) => meshes.some((mesh) => lacks(clip, mesh))).map(({ name }) => name);
  const message = `The skin of ${list(quoted(meshes))} may differ from Blender's in ${list(names)}. The files of those clips do not have the model's meshes, or have an older copy.`;
  const found = warning(
    "skin-unmeasured",
    message,
    "Link the meshes along with the rig, or set useModelRig on those sources.",
  );
  // A plain skin is the same in every clip, so it loses nothing by this.
  return [skin === "exact" ? found : { ...found, severity: "note" }];
}

export function additionsNote({ joints, morphs, bytes, errorMm, draft }: SkinData, isAllMeasured: boolean): Diagnostic {
  if (draft) {
    const message = "This is a draft: the skin is not yet fitted to the clips that have changed.";
    return note("skin-fitted", message, "Keep the watch running. It publishes the exact skin next.");
  }
  const added = `${count(joints, "joint")}, ${count(morphs, "morph target")} and ${sizeText(Math.max(0, bytes))}`;
  return note(
    "skin-fitted",
    `The exact skin adds ${added}. No vertex ${isAllMeasured ? "" : "that could be measured "}is more than ${millimetres(errorMm / 1000)} from Blender's.`,
    "To add less, raise toleranceMm or lower export.maxCorrectives.",
  );
}
