/** Finds every mesh whose plain skin differs from the source's. */

import { Lazy } from "../../cache/step-inputs.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { count } from "../../diagnostics/wording.js";
import type { BundleBase } from "./bundle-base.js";
import type { BundleClip, BundleInputs } from "./bundle-inputs.js";
import type { StepTools } from "./clip-steps.js";
import { type MeshBinding, mayDiffer } from "./model-steps.js";
import { measureSkins, type SkinDistance } from "./skin-distance.js";
import { distanceText, remeshedFinding, skinDiffers, USE_EXACT, unmeasuredFindings } from "./skin-findings.js";
import { deformRequests, type SkinClip, type SkinRequest, skinClipOf, skinMeshes } from "./skin-poses.js";

/**
 * Deforming the meshes takes twice as long as sampling the bones. So a character with more poses than this is first
 * tried on the most bent pose of a few clips, and a mesh that already differs there is not measured any further.
 */
const MOST_POSES_IN_FULL = 2000;
const PROBED_CLIPS = 3;

export async function plainSkinFindings(
  base: BundleBase,
  inputs: BundleInputs,
  tools: StepTools,
): Promise<Diagnostic[]> {
  const { toleranceMetres } = inputs.options;
  const doubtful = base.binding.meshes.filter((mesh) => mayDiffer(mesh) && !mesh.reshaping);
  if (doubtful.length === 0) return [];
  const clips = base.clips.filter(({ from }) => from === undefined);
  const [model, surfaces] = [await base.model.byContent(), await inputs.look.surfaces.byContent()];
  const namesOf = (meshes: MeshBinding[]): string[] => meshes.map(({ name }) => name);
  const subjectOf = (meshes: MeshBinding[]) => {
    const { rig, skeleton } = base;
    return { meshes: skinMeshes(model, surfaces, namesOf(meshes)), plainRig: rig, rig, skeleton, bendyBones: [] };
  };

  const probed: SkinDistance[] = [];
  if (clips.reduce((sum, { motion }) => sum + motion.recipe.value.times.length, 0) > MOST_POSES_IN_FULL) {
    const mostBent = clips.toSorted((a, b) => b.analysis.mostBent.amount - a.analysis.mostBent.amount);
    // The probes run one after another, so that only one Blender has to open the file.
    const subject = subjectOf(doubtful);
    for (const clip of mostBent.slice(0, PROBED_CLIPS)) {
      const probe = uncachedClip(clip, { meshes: doubtful, poses: [clip.analysis.mostBent.pose] });
      const { distances } = await measureSkins(subject, new Map([probe]), tools, (name) => `one pose of ${name}`);
      probed.push(...distances.filter(({ metres }) => metres > toleranceMetres));
    }
    probed.sort((a, b) => b.metres - a.metres);
  }
  const meshes = doubtful.filter(({ name }) => !probed.some(({ mesh }) => mesh === name));
  const skinClips = new Map(clips.map((clip) => uncachedClip(clip, { meshes })));
  const { distances, remeshed } = await measureSkins(subjectOf(meshes), skinClips, tools);

  const findingsOf = ({ name, doubts }: MeshBinding): Diagnostic[] => {
    // Once a mesh is remeshed, vertices that have the same number need not be the same vertex.
    if (remeshed.some(({ mesh }) => mesh === name)) return [];
    const worst = [...probed, ...distances].find(({ mesh }) => mesh === name);
    const unweighted =
      doubts.unweighted > 0
        ? ` ${count(doubts.unweighted, "vertex has", "vertices have")} no weights, and will not move with any bone.`
        : "";
    if (!worst || worst.metres <= toleranceMetres) {
      const message = `"${name}" is partly unweighted.${unweighted}`;
      return unweighted ? [warning("skin-differs", message, "Give every vertex a weight.")] : [];
    }
    const isLeast = probed.includes(worst);
    const fix = isLeast ? `${USE_EXACT} "clipwright verify" measures every frame.` : USE_EXACT;
    return [skinDiffers(worst, distanceText(worst, isLeast) + unweighted, fix)];
  };
  return [
    ...doubtful.flatMap(findingsOf),
    ...remeshed.map(remeshedFinding),
    ...unmeasuredFindings(namesOf(doubtful), clips, "plain"),
  ];
}

/** Only the distances are cached, since the meshes' frames are large and nothing else reads them. */
function uncachedClip(clip: BundleClip, request: SkinRequest): [string, SkinClip] {
  const { meshNames, runs } = deformRequests(clip, request);
  const lazyRuns = runs.map(({ poses, request: run }) => ({
    poses,
    deformed: Lazy.from({ deform: clip.deform, run }, (own) => own.deform.value(own.run, clip.name)),
  }));
  return [clip.name, skinClipOf(clip, { meshNames, runs: lazyRuns })];
}
