import type { Content } from "../../cache/store.js";
import type { BundleParts } from "../bundle/bundle-parts.js";
import { shapingOf } from "../bundle/clip-steps.js";
import type { AnatomyInputs, CheckedClip, CheckTask, CheckWork } from "./check-work.js";
import type { MotionRules, Outcome } from "./clip-checks.js";

export type DelegateCheck = (checked: CheckedClip<unknown>, key: string) => Promise<Content<Outcome>>;

/** Hands checks to a farm's workers. Undefined if there are none, or if the checks need the project's own code. */
export function checkDelegate(
  parts: BundleParts,
  anatomy: AnatomyInputs,
  { customChecks, ...rules }: MotionRules,
): DelegateCheck | undefined {
  const { workers } = parts.tools;
  if (!workers || customChecks.value.length > 0) return undefined;
  const motions = Object.fromEntries(parts.inputs.clips.map(({ name, motion }) => [name, motion]));
  let task: Promise<CheckTask> | undefined;
  return async ({ name, uses, clips }, key) => {
    task ??= parts.boundRig().then((rig) => ({ rig, anatomy, rules }));
    const common = await task;
    const inputs = clips.map((clip) => workers.samplesOf(clip.name));
    const work: CheckWork = {
      name,
      uses,
      clips: clips.map((clip, index) => ({
        ...clip,
        motion: { samples: inputs[index].key, shaping: shapingOf(motions[clip.name], common.rig) },
      })),
    };
    const frames = motions[name].recipe.value.times.length;
    return workers.perform<Outcome>({ kind: "checks", common, work, inputs, frames, key });
  };
}
