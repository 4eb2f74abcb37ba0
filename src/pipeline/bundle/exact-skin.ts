/**
 * Adds to a plain bundle's base until the skin matches the source's. Segments of bendy bones and shear become joints,
 * then weights are fitted, and then correctives do the rest. Each is used only where the one before is not enough.
 *
 * With a plain skin, this adds no joint, and fits only the meshes that change shape by themselves or are simulated.
 */

import { defineStep } from "../../cache/step.js";
import { Digested, Lazy } from "../../cache/step-inputs.js";
import { inOrder, mapInOrder } from "../../concurrency/in-order.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { makeSkeleton } from "../../passes/make-skeleton.js";
import type { BendyBone } from "../../skin/bendy-bones.js";
import { mirrorBends } from "../../skin/skin-motion.js";
import type { DeformReport, DeformRequest } from "../sources/common/deformed.js";
import { type BundleBase, bindingOf, originOf, withSkin } from "./bundle-base.js";
import type { BundleClip, BundleInputs } from "./bundle-inputs.js";
import { bindSegments, chooseSegments } from "./choose-segments.js";
import { analysisStep, type StepTools } from "./clip-steps.js";
import { type FittedBase, fittedBase } from "./fitted-base.js";
import { mayDiffer } from "./model-steps.js";
import { measureSkins, type SkinDistance } from "./skin-distance.js";
import { remeshedFinding, unfittedFinding, unmeasuredFindings } from "./skin-findings.js";
import {
  bendsOf,
  deformRequests,
  type SkinClip,
  type SkinClips,
  type SkinRequest,
  skinClipOf,
  skinMeshes,
} from "./skin-poses.js";

/** Shares of the tolerance. The keys stay well inside theirs, which leaves room for the rounding of vertices. */
const SKIN_SHARE = 0.45;
const KEYS_SHARE = 0.5;
/** A skin that is this near leaves the whole tolerance to the keys. */
const NEGLIGIBLE_SHARE = 0.04;

export interface ExactSkin extends Omit<FittedBase, "distances"> {
  /** No vertex is further than this from the source's, before the keys are reduced. */
  errorMetres: number;
  /** Whether that holds for every mesh in every clip. */
  isAllMeasured: boolean;
  findings: Diagnostic[];
}

const deformStep = defineStep<Pick<BundleClip, "deform"> & { request: DeformRequest }, DeformReport, string>({
  kind: "deformed meshes",
  bulky: true,
  labels: { deform: "its keys, the rig or a mesh", request: "its frames or the choice of meshes" },
  make: ({ deform, request }, name) => deform.value(request, name),
});

/** Returns undefined if the plain base is known to be exact. */
export async function exactSkin(
  plain: BundleBase,
  inputs: BundleInputs,
  tools: StepTools,
): Promise<ExactSkin | undefined> {
  const { toleranceMetres, export: settings } = inputs.options;
  const isExact = settings.skin === "exact";
  const doubtful = plain.binding.meshes.filter((mesh) => (isExact ? mayDiffer(mesh) : mesh.reshaping));
  const names = doubtful.map(({ name }) => name);
  const { nodes } = plain.rig.value;
  const mayBend = doubtful.some(({ doubts }) => doubts.bendyBone > 0) || settings.joints;
  const bones = isExact && mayBend ? inputs.bendyBones : [];
  const clips = await deformClips(
    plain.clips,
    { meshes: doubtful, bendyBones: bones.map(({ node }) => nodes[node].name) },
    tools,
  );

  const mirrors = plain.clips.some((clip) => originOf(clip).isMirrored);
  const bendy = { model: plain.model, nodes, bones, clips, mirrors };
  const kept = await chooseSegments({ ...bendy, toleranceMetres, pinnedJoints: settings.joints }, tools);
  const jointed = isExact ? await withJoints(plain, { bones, kept, clips }, inputs, tools) : plain;
  if (doubtful.length === 0 && jointed.skeleton.digest === plain.skeleton.digest) return undefined;

  const [model, surfaces] = [await jointed.model.byContent(), await inputs.look.surfaces.byContent()];
  const skinned = { plainRig: plain.rig, rig: jointed.rig, skeleton: jointed.skeleton, bendyBones: bones };
  const { distances, remeshed } = await measureSkins(
    { ...skinned, meshes: skinMeshes(model, surfaces, names) },
    clips,
    tools,
  );
  const allowed = toleranceMetres * SKIN_SHARE;
  // A mesh that is remeshed is left plain, since correctives would jump between the frames that fit and the others.
  const isOff = ({ mesh, metres }: SkinDistance): boolean =>
    metres > allowed && !remeshed.some((other) => other.mesh === mesh);
  const off = doubtful.filter(({ name }) => distances.some((each) => each.mesh === name && isOff(each)));

  const offNames = off.map(({ name }) => name);
  const fitting = {
    ...skinned,
    meshes: skinMeshes(model, surfaces, offNames),
    options: { toleranceMetres: allowed, maxCorrectives: settings.maxCorrectives },
    clips,
    vertexCount: off.reduce((sum, { vertexCount }) => sum + vertexCount, 0),
    draftFrom: inputs.draftFrom,
  };
  const asJointed: FittedBase = { base: jointed, isDraft: false, distances: [] };
  const { distances: fitted, ...fit } = off.length > 0 ? await fittedBase(jointed, fitting, tools) : asJointed;
  const { base } = fit;

  const left = [...distances.filter(({ metres }) => metres <= allowed), ...fitted];
  const errorMetres = Math.max(0, ...left.map(({ metres }) => metres));
  const keysShare = errorMetres > toleranceMetres * NEGLIGIBLE_SHARE ? KEYS_SHARE : 1;
  const unfitted = (worst: SkinDistance): Diagnostic => {
    const correctives = base.rig.value.morphs.filter(
      ({ object, corrects }) => object === worst.mesh && corrects !== undefined,
    );
    return unfittedFinding(worst, correctives.length, settings.maxCorrectives);
  };
  const unmeasured = [...remeshed.map(remeshedFinding), ...unmeasuredFindings(names, plain.clips, "exact")];
  return {
    ...fit,
    base: { ...base, toleranceMetres: toleranceMetres * keysShare, variant: "the exact skin" },
    errorMetres,
    isAllMeasured: unmeasured.length === 0,
    findings: [...left.filter(({ metres }) => metres > toleranceMetres).map(unfitted), ...unmeasured],
  };
}

/** Has the source deform each clip that it plays, unless that is cached. */
async function deformClips(all: readonly BundleClip[], request: SkinRequest, { cache }: StepTools): Promise<SkinClips> {
  const deformClip = async (clip: BundleClip): Promise<[string, SkinClip]> => {
    const { name, deform } = clip;
    const { meshNames, runs } = deformRequests(clip, request);
    const cached = runs.map(async ({ poses, request: run }, index) => {
      const step = deformStep(index > 0 ? `${name}, part ${index + 1}` : name, { deform, request: run }, name);
      return { poses, deformed: await cache.lazy(step).byContent() };
    });
    return [name, skinClipOf(clip, { meshNames, runs: await inOrder(cached) })];
  };
  return new Map(await inOrder(all.filter(({ from }) => from === undefined).map(deformClip)));
}

interface Segments {
  bones: BendyBone[];
  kept: number[][];
  clips: SkinClips;
}

/** Adds the segments, and the joints that hold shear. */
async function withJoints(plain: BundleBase, { bones, kept, clips }: Segments, inputs: BundleInputs, tools: StepTools) {
  const { toleranceMetres, export: settings } = inputs.options;
  let base = plain;
  if (kept.flat().length > 0) {
    const model = plain.model.map({ bones, kept }, bindSegments);
    const binding = await bindingOf(tools.cache, model, "the segments");
    const rig = new Digested(binding.rig);
    const bent = await mapInOrder(plain.clips, 1, async (clip) => {
      const { name, isMirrored } = originOf(clip);
      const bends = Lazy.from({ clip: clips.get(name), isMirrored, rig: plain.rig, bones }, async (own) => {
        const sampled = own.clip && (await bendsOf(own.clip, own.rig.value.nodes, own.bones));
        return sampled && own.isMirrored ? mirrorBends(sampled, own.rig.value.nodes, own.bones) : sampled;
      });
      const skinned = withSkin(clip, { plainRig: plain.rig, bendy: { bones, bends } });
      const step = analysisStep(`${clip.name} with its segments`, { ...skinned.motion, rig, toleranceMetres }, tools);
      return { ...skinned, analysis: { ...clip.analysis, stretch: (await tools.cache.run(step)).meta.stretch } };
    });
    base = { ...plain, model, binding, rig, clips: bent };
  }
  const stretches = base.clips.map(({ analysis }) => analysis.stretch);
  const skeleton = makeSkeleton(base.rig.value, stretches, { pinnedJoints: settings.joints, holdsShear: true });
  return { ...base, skeleton: new Digested(skeleton) };
}
