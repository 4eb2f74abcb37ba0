/** Adds fitted weights and correctives to a bundle's base. */

import { digestOf, sha256 } from "../../cache/digest.js";
import { Digested } from "../../cache/step-inputs.js";
import type { Rig } from "../../clip/rig.js";
import { bytesOf } from "../../gltf/packers.js";
import { freeName } from "../../passes/make-skeleton.js";
import { type AnalysedClip, type BundleBase, bindingOf, originOf, withSkin } from "./bundle-base.js";
import type { BundleClip, LastFit } from "./bundle-inputs.js";
import type { StepTools } from "./clip-steps.js";
import { type FitClip, type FitInputs, type FittedMesh, fitStep, restoreFit, type StoredFit } from "./fit-step.js";
import type { BoundModel } from "./model-steps.js";
import type { SkinDistance } from "./skin-distance.js";
import type { SkinClip, SkinClips } from "./skin-poses.js";

/** A fit to this many vertices, over all the poses, takes about a second. */
const SLOW_FIT_VERTICES = 3_000_000;

interface FitRequest extends Omit<FitInputs, "clips"> {
  clips: SkinClips;
  vertexCount: number;
  draftFrom?: LastFit;
}

export interface FittedBase {
  base: BundleBase;
  distances: SkinDistance[];
  /** Present if the fit is slow enough for a draft to be worth showing. */
  lastFit?: LastFit;
  isDraft: boolean;
}

/** A draft takes the last fit as it is, so only the clips that have changed since are off. */
export async function fittedBase(base: BundleBase, request: FitRequest, tools: StepTools): Promise<FittedBase> {
  const { cache } = tools;
  const { clips, vertexCount, draftFrom, ...subject } = request;
  const numbered = withRows(clips, base.clips);
  const step = fitStep(undefined, { ...subject, clips: [...numbered.values()] }, tools);
  const own: LastFit = {
    key: cache.keyOf(step),
    subject: digestOf(subject),
    clips: [...numbered].map(([name, { times, rows }]) => ({ name, poses: times.length, ...rows })),
  };
  const canDraft = draftFrom?.subject === own.subject && draftFrom.key !== own.key;
  const earlier = canDraft ? cache.peek<StoredFit>(draftFrom.key) : undefined;
  const [entry, fit] = canDraft && earlier ? [earlier, draftFrom] : [await cache.run(step), own];

  const meshes = new Digested(restoreFit(entry), entry.digest);
  const model = base.model.map(meshes, bindFits);
  const binding = await bindingOf(cache, model, "the fitted skin");
  const keyed = base.clips.map((clip) => withWeights(clip, subject.plainRig, meshes.value, fit));
  return {
    base: { ...base, model, binding, rig: new Digested(binding.rig), clips: keyed },
    distances: meshes.value.map(({ worst }) => ({ ...worst, clip: fit.clips[worst.clip].name })),
    lastFit: vertexCount * entry.meta.rows > SLOW_FIT_VERTICES ? fit : undefined,
    isDraft: fit !== own,
  };
}

/** Numbers the poses of the clips, and of their mirror images where the bundle has those. */
function withRows(clips: SkinClips, published: readonly BundleClip[]): Map<string, FitClip> {
  const mirrored = new Set(published.map(originOf).flatMap(({ name, isMirrored }) => (isMirrored ? name : [])));
  let count = 0;
  const take = ({ times }: SkinClip): number => {
    count += times.length;
    return count - times.length;
  };
  const rowsOf = (name: string, clip: SkinClip) => ({
    first: take(clip),
    mirrored: mirrored.has(name) ? take(clip) : undefined,
  });
  return new Map([...clips].map(([name, clip]) => [name, { ...clip, rows: rowsOf(name, clip) }]));
}

function withWeights(
  clip: AnalysedClip,
  plainRig: Digested<Rig>,
  meshes: readonly FittedMesh[],
  fit: LastFit,
): AnalysedClip {
  const correctives = meshes.flatMap((mesh) => mesh.correctives);
  if (correctives.length === 0) return clip;
  const [origin, poses] = [originOf(clip), clip.motion.recipe.value.times.length];
  const fitted = fit.clips.find((each) => each.name === origin.name && each.poses === poses);
  const first = origin.isMirrored ? fitted?.mirrored : fitted?.first;
  // In a draft, a clip that is new or has another length plays with no correctives.
  if (first === undefined) return withSkin(clip, { plainRig });
  const weights = new Float32Array(poses * correctives.length).map(
    (_, at) => correctives[at % correctives.length].weights[first + Math.floor(at / correctives.length)],
  );
  return withSkin(clip, { plainRig, weights: new Digested(weights, sha256(bytesOf(weights))) });
}

function bindFits({ meshes, ...rig }: BoundModel, fits: Digested<FittedMesh[]>): BoundModel {
  const fitted = meshes.map((bound) => {
    const fit = fits.value.find(({ worst }) => worst.mesh === bound.mesh.name);
    if (!fit) return bound;
    const taken = new Set(bound.morphs.map(({ name }) => name));
    return {
      ...bound,
      skinning: bound.skinning && { ...bound.skinning, ...fit.weights },
      correctives: fit.correctives.map((corrective, at) => ({
        ...corrective,
        name: freeName(`corrective${at + 1}`, taken),
      })),
    };
  });
  return { ...rig, meshes: fitted };
}
