/** What a bundle's clips have in common. It is known after every clip is sampled, and before any clip is reduced. */

import { digestOf } from "../../cache/digest.js";
import type { StepCache } from "../../cache/step-cache.js";
import { Digested, type Lazy } from "../../cache/step-inputs.js";
import { withRests } from "../../clip/properties.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { BundleClip, SkinInputs } from "./bundle-inputs.js";
import type { Analysis } from "./clip-work.js";
import { type BoundModel, bindingStep, type ModelBinding } from "./model-steps.js";

export interface BundleBase {
  model: Lazy<BoundModel>;
  binding: ModelBinding;
  rig: Digested<Rig>;
  skeleton: Digested<Skeleton>;
  clips: AnalysedClip[];
  /** The part of the tolerance that the clips' keys may use. */
  toleranceMetres: number;
  /** Tells its steps from those of the plain base, in `--explain`. */
  variant?: string;
}

/** Its motion's samples are keyed on their content. */
export interface AnalysedClip extends BundleClip {
  analysis: Analysis;
}

export async function bindingOf(cache: StepCache, model: Lazy<BoundModel>, subject?: string): Promise<ModelBinding> {
  return (await cache.run(bindingStep(subject, { model: await model.byContent() }))).meta;
}

/**
 * The rig, with the values at which its properties rest. The clips are reduced without those, so that a change to one
 * clip leaves the others cached.
 */
export function restingRig({ rig, clips }: BundleBase): Digested<Rig> {
  if (rig.value.properties.length === 0) return rig;
  const whole = clips.some(({ reference }) => !reference) ? clips.filter(({ reference }) => !reference) : clips;
  const properties = withRests(
    rig.value.properties,
    whole.flatMap(({ analysis }) => analysis.propertyEnds),
  );
  return new Digested({ ...rig.value, properties }, digestOf([rig, properties]));
}

/** The clip that the source plays for this one, and whether it ends up mirrored. */
export function originOf({ motion }: BundleClip): { name: string; isMirrored: boolean } {
  return { name: motion.recipe.value.name, isMirrored: motion.recipe.value.mirrorings % 2 === 1 };
}

export function withSkin(clip: AnalysedClip, skin: SkinInputs): AnalysedClip {
  return { ...clip, motion: { ...clip.motion, skin: { ...clip.motion.skin, ...skin } } };
}
