/** Runs the checks that read poses. A clip is checked again only if it has changed, or a clip that it joins has. */

import { defineStep } from "../../cache/step.js";
import type { Digested, Lazy } from "../../cache/step-inputs.js";
import type { Anatomy } from "../../checks/anatomy.js";
import { mapInOrder } from "../../concurrency/in-order.js";
import type { BundleClip } from "../bundle/bundle-inputs.js";
import type { BundleParts } from "../bundle/bundle-parts.js";
import type { Shaped } from "../bundle/clip-work.js";
import { type CheckedClip, checkPoses } from "./check-work.js";
import type { MotionRules, Outcome, Use } from "./clip-checks.js";
import type { DelegateCheck } from "./remote-checks.js";

interface CheckInputs extends CheckedClip<Lazy<Shaped>> {
  anatomy: Digested<Anatomy>;
  rules: MotionRules;
}

const checkStep = defineStep<CheckInputs, Outcome, DelegateCheck | undefined>({
  kind: "checks",
  labels: {
    name: "its name",
    clips: "its poses or those that it joins",
    anatomy: "the rig",
    uses: "its frame data",
    rules: "the rules",
  },
  make: ({ anatomy, rules, ...checked }, delegate, key) =>
    delegate?.(checked, key) ?? checkPoses(checked, anatomy.value, rules, (motion) => motion.load()),
});

/** Returns each clip's outcome, keyed by the clip's name. */
export async function checkMotion(
  parts: BundleParts,
  anatomy: Digested<Anatomy>,
  usesOf: ReadonlyMap<string, Use[]>,
  rules: MotionRules,
  delegate?: DelegateCheck,
): Promise<Map<string, Outcome>> {
  const { cache } = parts.tools;
  const all = parts.inputs.clips;
  const loopOf = ({ motion }: BundleClip) => motion.recipe.value.loop;
  const byName = new Map(
    all.map((clip) => [clip.name, { name: clip.name, leadIn: loopOf(clip)?.leadIn, motion: parts.motionOf(clip) }]),
  );
  const checksEveryClip = rules.hasSpec || rules.customChecks.value.length > 0;
  // An additive copy of a clip is never shown by itself, and its source is checked.
  const isCopy = ({ from, reference }: BundleClip): boolean => from !== undefined && reference !== undefined;
  const checked = all.filter((clip) => !isCopy(clip) && (checksEveryClip || loopOf(clip)));

  const steps = checked.map(({ name }) => {
    const uses = usesOf.get(name) ?? [];
    const needed = new Set([name, ...uses.flatMap(({ others }) => Object.values(others))]);
    const clips = [...needed].flatMap((other) => byName.get(other ?? "") ?? []);
    return checkStep(name, { name, uses, clips, anatomy, rules }, delegate);
  });
  await cache.prefetch(steps);
  const outcomes = await mapInOrder(steps, delegate ? Number.POSITIVE_INFINITY : 1, (step) => cache.run(step));
  return new Map(outcomes.map(({ meta }, index) => [checked[index].name, meta]));
}
