/** Runs the checks that read poses. A clip is checked again only if it has changed, or a clip that it joins has. */

import { defineStep } from "../../cache/step.js";
import type { Digested, Lazy } from "../../cache/step-inputs.js";
import type { Anatomy } from "../../checks/anatomy.js";
import { ClipView } from "../../checks/clip-view.js";
import type { BundleClip } from "../bundle/bundle-inputs.js";
import type { BundleParts } from "../bundle/bundle-parts.js";
import type { Shaped } from "../bundle/clip-work.js";
import type { MotionRules, Outcome, Use } from "./clip-checks.js";
import { checkClip } from "./clip-checks.js";

interface CheckInputs {
  name: string;
  uses: Use[];
  /** The clip itself, and each clip that its states' rules name. */
  clips: { name: string; leadIn?: number; motion: Lazy<Shaped> }[];
  anatomy: Digested<Anatomy>;
  rules: MotionRules;
}

const checkStep = defineStep<CheckInputs, Outcome>({
  kind: "checks",
  labels: {
    name: "its name",
    clips: "its poses or those that it joins",
    anatomy: "the rig",
    uses: "its frame data",
    rules: "the rules",
  },
  async make({ name, uses, clips, anatomy, rules }) {
    const views = new Map<string, ClipView>();
    for (const { name: other, leadIn, motion: lazy } of clips) {
      const { motion, ends } = await lazy.load();
      const loop = leadIn === undefined ? undefined : ends && { start: leadIn + 1, ends };
      views.set(other, new ClipView(other, anatomy.value, motion, loop));
    }
    return { meta: checkClip(name, uses, views, rules) };
  },
});

/** Returns each clip's outcome, keyed by the clip's name. */
export async function checkMotion(
  parts: BundleParts,
  anatomy: Digested<Anatomy>,
  usesOf: ReadonlyMap<string, Use[]>,
  rules: MotionRules,
): Promise<Map<string, Outcome>> {
  const { cache } = parts.tools;
  const all = parts.inputs.clips;
  const loopOf = ({ motion }: BundleClip) => motion.recipe.value.loop;
  const byName = new Map(
    all.map((clip) => [clip.name, { name: clip.name, leadIn: loopOf(clip)?.leadIn, motion: parts.motionOf(clip) }]),
  );
  const checksEveryClip = rules.hasSpec || rules.customChecks.value.length > 0;
  // Derived clips are skipped: they have no keys of their own to fix, and their source clips are checked.
  const checked = all.filter((clip) => clip.from === undefined && (checksEveryClip || loopOf(clip)));

  const steps = checked.map(({ name }) => {
    const uses = usesOf.get(name) ?? [];
    const needed = new Set([name, ...uses.flatMap(({ others }) => Object.values(others))]);
    const clips = [...needed].flatMap((other) => byName.get(other ?? "") ?? []);
    return checkStep(name, { name, uses, clips, anatomy, rules });
  });
  await cache.prefetch(steps);
  const outcomes = new Map<string, Outcome>();
  for (const [index, step] of steps.entries()) outcomes.set(checked[index].name, (await cache.run(step)).meta);
  return outcomes;
}
