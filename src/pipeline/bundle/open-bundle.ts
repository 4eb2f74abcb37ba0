import type { Plan } from "../plan/plan.js";
import type { PlannedClip } from "../plan/planned-clip.js";
import type { CharacterSource } from "../sources/common/source.js";
import { type BundleRules, bundleInputs } from "./bundle-inputs.js";
import { BundleParts, type BundleTools } from "./bundle-parts.js";
import { type ClipRunner, cachedInput, type Workers } from "./clip-runner.js";
import type { DelegateTask } from "./clip-steps.js";

/** A character that is planned, and whose bundle is yet to be made. */
export interface Planned {
  source: CharacterSource;
  plan: Plan;
  parts: BundleParts;
  /** The clips that this build has had to sample so far, and whether it has had to read the model. */
  remade(): { clips: PlannedClip[]; model: boolean };
}

interface Tools extends Pick<BundleTools, "cache" | "progress" | "longStep" | "signal"> {
  blenders: Partial<ClipRunner>;
}

/** Sets up the work on a bundle, without starting it. */
export function openBundle(source: CharacterSource, plan: Plan, rules: BundleRules, tools: Tools): Planned {
  const { cache, progress, longStep, blenders, signal } = tools;
  const sampling = plan.clips.map((clip) => ({ clip, step: clip.source.sample(clip.origin, clip.sourceFrames) }));
  const samples = sampling.map(({ step }) => cache.lazy(step));
  const indices = new Map(plan.clips.map(({ name }, index) => [name, index]));

  const samplesOf = (name: string) => cachedInput(cache, sampling[indices.get(name) ?? 0].step);
  const delegateFor = (name: string): DelegateTask => {
    const { clip } = sampling[indices.get(name) ?? 0];
    const stored = samplesOf(name);
    return (task, shaping, key) =>
      blenders.delegate?.(clip.source.blender, { task, shaping, samples: stored, key, signal });
  };
  const [perform, first] = [blenders.perform?.bind(blenders), plan.clips.at(0)];
  // These jobs need no Blender, so they go to the workers that have the first clip's.
  const workers: Workers | undefined = perform &&
    first && { samplesOf, perform: (job) => perform(first.source.blender, { ...job, signal }) };
  // A farm's workers do not run the project's code, so if the project has passes, this process does the work.
  const canDelegate = blenders.delegate && rules.project.passes.length === 0;
  const { placeOf } = rules.settings;
  return {
    source,
    plan,
    parts: new BundleParts(bundleInputs(source, plan, rules, samples), {
      cache,
      progress,
      longStep,
      signal,
      placeOf,
      ...(canDelegate && { delegateFor, workers }),
    }),
    remade: () => ({
      clips: sampling.filter(({ step }) => cache.wasMade(step)).map(({ clip }) => clip),
      model: cache.wasMade(source.model.step),
    }),
  };
}
