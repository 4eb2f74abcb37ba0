/** The steps that turn one clip's samples into tracks: the clip is analysed, and then reduced on the skeleton. */

import { defineStep, type SharedResult } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import type { Digested } from "../../cache/step-inputs.js";
import type { Content } from "../../cache/store.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import type { EncodedClip } from "../../clip/track.js";
import type { LongStep } from "../../concurrency/progress.js";
import { type Profile, packerFor } from "../../gltf/packers.js";
import { makeAdditive } from "../../passes/make-additive.js";
import { layoutOf } from "../sources/common/sample-layout.js";
import type { MotionInputs } from "./bundle-inputs.js";
import type { ClipRunner } from "./clip-runner.js";
import { type Analysis, type ClipTask, doClipTask, type Shaped, type Shaping, shape } from "./clip-work.js";
import { type StoredClip, storeClip } from "./stored-clip.js";

/** Hands a task to a farm's worker. It gives undefined if this process has to do the task itself. */
export type DelegateTask = (
  task: ClipTask,
  shaping: Shaping,
  key: string,
) => ReturnType<ClipRunner["delegate"]> | undefined;

export interface ClipTools {
  /** Absent if this process does all the work on clips. */
  delegate?: DelegateTask;
  longStep: LongStep;
  signal: AbortSignal;
}

export type StepTools = Omit<ClipTools, "delegate"> & { cache: StepCache };

const DOING: Record<ClipTask["kind"], string> = { analysis: "analysing a clip", reduction: "reducing keys" };

interface AnalysisInputs extends MotionInputs {
  rig: Digested<Rig>;
  toleranceMetres: number;
}

interface ReductionInputs extends AnalysisInputs {
  skeleton: Digested<Skeleton>;
  profile: Profile;
  fps: number;
}

interface AdditiveInputs extends Pick<ReductionInputs, "rig" | "skeleton" | "profile"> {
  name: string;
  clip: Digested<EncodedClip>;
  /** If this is absent, the differences are from the rest pose. */
  reference?: { clip: Digested<EncodedClip>; seconds: number };
}

const MOTION_LABELS = {
  samples: "its poses",
  channels: "the choice of bones",
  recipe: "its loop or a pass",
  passes: "its loop or a pass",
  skin: "the skin",
  rig: "the rig or its mesh",
  toleranceMetres: "the tolerance",
};

export const analysisStep = defineStep<AnalysisInputs, Analysis, ClipTools>({
  kind: "analysis",
  labels: MOTION_LABELS,
  make: ({ rig, toleranceMetres, ...motion }, tools, key) =>
    runTask({ kind: "analysis", rig: rig.value, toleranceMetres }, motion, tools, key),
});

export const reductionStep = defineStep<ReductionInputs, StoredClip, ClipTools>({
  kind: "reduced keys",
  labels: { ...MOTION_LABELS, skeleton: "the skeleton", profile: "the profile or rate", fps: "the profile or rate" },
  make({ rig, toleranceMetres, skeleton, profile, fps, ...motion }, tools, key) {
    const task = {
      kind: "reduction",
      rig: rig.value,
      toleranceMetres,
      skeleton: skeleton.value,
      profile,
      fps,
    } as const;
    return runTask(task, motion, tools, key);
  },
});

export const additiveStep = defineStep<AdditiveInputs, StoredClip>({
  kind: "additive keys",
  labels: {
    name: "its name",
    clip: "its keys",
    profile: "its keys",
    reference: "its reference",
    rig: "the skeleton",
    skeleton: "the skeleton",
  },
  async make({ name, clip, reference, rig, skeleton, profile }) {
    const options = { name, rig: rig.value, skeleton: skeleton.value, packer: await packerFor(profile) };
    const from = reference && { clip: reference.clip.value, seconds: reference.seconds };
    return storeClip(makeAdditive(clip.value, { ...options, reference: from }));
  },
});

/** The clip's poses as the game is to show them. Any root motion is still in the poses. */
export async function shapedMotion(motion: MotionInputs, rig: Rig): Promise<Shaped> {
  return (await shaperOf(motion, rig, shapingOf(motion, rig)))();
}

async function shaperOf({ samples, passes, skin }: MotionInputs, rig: Rig, shaping: Shaping): Promise<() => Shaped> {
  const [loaded, bends] = [await samples.load(), await skin?.bendy?.bends.load()];
  return () => ({
    ...shape(loaded, rig, shaping, (poses) => passes?.value(poses, rig, shaping.name)),
    skin: skin && { bendyBones: skin.bendy?.bones ?? [], bends, weights: skin.weights?.value },
  });
}

async function runTask<Meta>(
  task: ClipTask,
  motion: MotionInputs,
  { delegate, longStep, signal }: ClipTools,
  key: string,
): Promise<Content<Meta> | SharedResult<Meta>> {
  const sampledRig = motion.skin?.plainRig.value ?? task.rig;
  const shaping = shapingOf(motion, sampledRig);
  // A farm's workers are handed only the samples.
  const result =
    (motion.skin ? undefined : delegate?.(task, shaping, key)) ??
    longStep(`${DOING[task.kind]}: ${shaping.name}`, async (report) =>
      doClipTask(task, shaping, await shaperOf(motion, sampledRig, shaping), { signal, report }),
    );
  return (await result) as Content<Meta> | SharedResult<Meta>;
}

export function shapingOf({ recipe, channels }: MotionInputs, rig: Rig): Shaping {
  return { ...recipe.value, layout: layoutOf(rig, channels.value) };
}
