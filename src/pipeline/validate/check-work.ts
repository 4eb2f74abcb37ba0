/** Checking one clip's poses. A farm's worker can do it from plain data, if the project has no checks of its own. */

import { Digested } from "../../cache/step-inputs.js";
import type { Content } from "../../cache/store.js";
import { Anatomy } from "../../checks/anatomy.js";
import { ClipView } from "../../checks/clip-view.js";
import type { Rig } from "../../clip/rig.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import { type Samples, type Shaped, type Shaping, shape } from "../bundle/clip-work.js";
import { checkClip, type MotionRules, type Outcome, type Use } from "./clip-checks.js";

export interface AnatomyInputs {
  nodes: Rig["nodes"];
  deforming: number[];
  body: CharacterSettings["body"];
}

export interface CheckedClip<Motion> {
  name: string;
  uses: Use[];
  /** The clip itself, and each clip that its states' rules name. */
  clips: { name: string; leadIn?: number; motion: Motion }[];
}

/** The inputs of a worker's checks that are the same for all of a character's clips. */
export interface CheckTask {
  rig: Rig;
  anatomy: AnatomyInputs;
  rules: Omit<MotionRules, "customChecks">;
}

/** `samples` is a cache key. */
export type CheckWork = CheckedClip<{ samples: string; shaping: Shaping }>;

export function anatomyOf({ nodes, deforming, body }: AnatomyInputs): Anatomy {
  return new Anatomy({ nodes, morphs: [], properties: [] }, deforming, body);
}

export async function checkPoses<Motion>(
  { name, uses, clips }: CheckedClip<Motion>,
  anatomy: Anatomy,
  rules: MotionRules,
  load: (motion: Motion) => Promise<Shaped>,
): Promise<Content<Outcome>> {
  const views = new Map<string, ClipView>();
  for (const { name: other, leadIn, motion: unloaded } of clips) {
    const { motion, ends } = await load(unloaded);
    const loop = leadIn === undefined ? undefined : ends && { start: leadIn + 1, ends };
    views.set(other, new ClipView(other, anatomy, motion, loop));
  }
  return { meta: checkClip(name, uses, views, rules) };
}

export function doCheckTask(
  { rig, anatomy, rules }: CheckTask,
  work: CheckWork,
  load: (key: string) => Promise<Samples>,
): Promise<Content<Outcome>> {
  return checkPoses(work, anatomyOf(anatomy), { ...rules, customChecks: new Digested([]) }, async (motion) =>
    shape(await load(motion.samples), rig, motion.shaping),
  );
}
