import { nodeError } from "../../../clip/error-measure.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { list, millimetres, quoted } from "../../../diagnostics/wording.js";
import { affine, longestAxis } from "../../../math/affine.js";
import type { SourceRig } from "../common/source.js";
import type { Chooser } from "../common/source-request.js";
import type { BlendSource } from "./open-sources.js";

/** Clips are sampled in world space, so an animation file's copy of the rig has to match the model's rig. */
export function reportRestPoses(chooser: Chooser, source: BlendSource, model: BlendSource, rig: SourceRig): void {
  if (source.file.path === model.file.path) return;
  const [theirs, ours] = [source, model].map(
    ({ inspection }) => new Map(inspection.bones.map((bone) => [bone.name, bone])),
  );
  const metresPerUnit = rig.metresPerUnit * longestAxis(affine(model.inspection.world), 0);
  const place = { file: source.home.name };
  const fix = "Link or append the rig again, or list the file under sources with useModelRig: true.";

  const missing: string[] = [];
  let worst = { bone: "", metres: 0 };
  for (const { name } of rig.nodes.filter(({ kind }) => kind === "bone")) {
    const [a, b] = [ours.get(name), theirs.get(name)];
    const metres =
      a && b
        ? nodeError(affine(a.rest), 0, affine(b.rest), 0, { length: a.length, reach: a.length }) * metresPerUnit
        : 0;
    if (!b) missing.push(name);
    if (metres > worst.metres) worst = { bone: name, metres };
  }
  if (missing.length > 0) {
    chooser.findings.push(
      warning(
        "rig-differs",
        `Its rig has no ${list(quoted(missing))}, so in its clips those bones stay at rest.`,
        fix,
        place,
      ),
    );
  }
  const unshaped = model.objects
    .filter(
      ({ name, shapedBy }) => shapedBy.includes(model.armature.id) && !source.objects.some((own) => own.name === name),
    )
    .map(({ name }) => name);
  if (unshaped.length > 0 && chooser.settings.export.morphs) {
    const message = `It does not have ${list(quoted(unshaped))}, so in its clips the shape keys that follow the rig stay at rest.`;
    const remedy =
      "Link or append the meshes along with the rig, or list the file under sources with useModelRig: true.";
    chooser.findings.push(warning("rig-differs", message, remedy, place));
  }
  if (worst.metres > chooser.settings.toleranceMetres) {
    const message = `At rest, its ${worst.bone} is ${millimetres(worst.metres)} from the model's, so its clips will pull the skin out of shape.`;
    chooser.findings.push(warning("rig-differs", message, fix, { ...place, bone: worst.bone }));
  }
}
