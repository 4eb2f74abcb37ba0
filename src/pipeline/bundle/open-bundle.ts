import type { Plan } from "../plan/plan.js";
import type { PlannedClip } from "../plan/planned-clip.js";
import type { CharacterSource } from "../sources/common/source.js";
import type { BundleRules } from "./bundle-inputs.js";
import { bundleInputs } from "./bundle-inputs.js";
import type { BundleTools } from "./bundle-parts.js";
import { BundleParts } from "./bundle-parts.js";
import { type ClipRunner, cachedInput } from "./clip-runner.js";
import type { DelegateTask } from "./clip-steps.js";

export interface PendingBundle {
  parts: BundleParts;
  /** The clips that this build has had to sample so far, and whether it has had to read the model. */
  remade(): { clips: PlannedClip[]; model: boolean };
}

interface Tools extends Pick<BundleTools, "cache" | "progress"> {
  blenders: Partial<ClipRunner>;
  signal: AbortSignal;
}

/** Sets up the work on a bundle, without starting it. */
export function openBundle(source: CharacterSource, plan: Plan, rules: BundleRules, tools: Tools): PendingBundle {
  const { cache, progress, blenders, signal } = tools;
  const sampling = plan.clips.map((clip) => ({ clip, step: clip.source.sample(clip.origin, clip.sourceFrames) }));
  const samples = sampling.map(({ step }) => cache.lazy(step));
  const indices = new Map(plan.clips.map(({ name }, index) => [name, index]));

  const delegateFor = (name: string): DelegateTask => {
    const { clip, step } = sampling[indices.get(name) ?? 0];
    const stored = cachedInput(cache, step);
    return (task, shaping, key) =>
      blenders.delegate?.(clip.source.blender, { task, shaping, samples: stored, key, signal });
  };
  // A farm's workers do not run the project's code, so if the project has passes, this process does the work.
  const canDelegate = blenders.delegate && rules.project.passes.length === 0;
  const { placeOf } = rules.settings;
  return {
    parts: new BundleParts(bundleInputs(source, plan, rules, samples), {
      cache,
      progress,
      placeOf,
      ...(canDelegate && { delegateFor }),
      ...(canDelegate && { delegateAssembly: assemblyDelegate(plan, tools) }),
    }),
    remade: () => ({
      clips: sampling.filter(({ step }) => cache.wasMade(step)).map(({ clip }) => clip),
      model: cache.wasMade(source.model.step),
    }),
  };
}

/** Any worker can assemble, so the job goes to those that have the first clip's Blender. */
function assemblyDelegate({ clips: [first] }: Plan, { blenders, signal }: Tools): BundleTools["delegateAssembly"] {
  const assemble = blenders.assemble?.bind(blenders);
  return assemble && first && ((job) => assemble(first.source.blender, { ...job, signal }));
}
