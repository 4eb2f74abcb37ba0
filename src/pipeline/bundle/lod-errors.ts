/** Measures how far each level of detail is from the full meshes: at rest, and in a few poses of each clip. */

import { defineStep } from "../../cache/step.js";
import type { Digested, Lazy } from "../../cache/step-inputs.js";
import type { Surface } from "../../clip/mesh.js";
import type { Rig } from "../../clip/rig.js";
import { runSliced } from "../../concurrency/slices.js";
import type { WithFindings } from "../../diagnostics/gather-findings.js";
import type { LodData } from "../../format/character-data.js";
import { PosedLods } from "../../lod/posed-lods.js";
import { tellingPoses } from "../../lod/telling-poses.js";
import { addSkinMotion } from "../../skin/skin-motion.js";
import type { BundleBase } from "./bundle-base.js";
import type { BundleInputs, MotionInputs } from "./bundle-inputs.js";
import { type StepTools, shapedMotion } from "./clip-steps.js";
import { lodFindings } from "./lod-findings.js";
import { lodsOf } from "./lod-steps.js";
import type { BoundModel } from "./model-steps.js";

const POSES_PER_CLIP = 4;

interface Subject {
  model: Lazy<BoundModel>;
  surfaces: Lazy<Surface[]>;
  rig: Digested<Rig>;
}

/** `posed` gives the subject's meshes, ready to be measured. */
type Tools = StepTools & { name: string; posed(): Promise<PosedLods> };

const SUBJECT_LABELS = { model: "the model", surfaces: "the model or export.lods", rig: "the model" };

/** Both steps give each level's error in metres. */
const restStep = defineStep<Subject, number[], Tools>({
  kind: "error of the levels at rest",
  labels: SUBJECT_LABELS,
  async make(_, { posed, signal }) {
    return { meta: await runSliced((await posed()).errorsAtRest(), { signal }) };
  },
});

const clipStep = defineStep<Subject & { motion: MotionInputs; atRest: number[] }, number[], Tools>({
  kind: "error of the levels",
  labels: { ...SUBJECT_LABELS, atRest: "the model", motion: "its poses" },
  async make({ motion, rig, atRest }, { name, posed, longStep, signal }) {
    const shaped = await shapedMotion(motion, motion.skin?.plainRig.value ?? rig.value);
    const whole = shaped.skin ? addSkinMotion(shaped.motion, rig.value, shaped.skin, shaped.repeats) : shaped.motion;
    const work = (await posed()).errorsIn(whole, tellingPoses(whole, rig.value, POSES_PER_CLIP), atRest);
    return {
      meta: await longStep(`measuring the levels of detail: ${name}`, (report) => runSliced(work, { signal, report })),
    };
  },
});

/** A watch keeps the levels' cache entry in memory while it is in use, and this keeps their meshes ready as long. */
const prepared = new WeakMap<object, { key: string; posed: PosedLods }>();

/** The first entry is the full model's. */
export async function measureLods(
  base: BundleBase,
  inputs: BundleInputs,
  tools: StepTools,
): Promise<WithFindings<LodData[]>> {
  const { cache } = tools;
  const shares = inputs.options.export.lods;
  const { stored, surfaces } = await lodsOf(inputs, tools);
  const subject = { model: await base.model.byContent(), surfaces, rig: base.rig };
  const key = JSON.stringify(subject);
  const posed = async (): Promise<PosedLods> => {
    const known = prepared.get(stored.meta);
    if (known?.key === key) return known.posed;
    const [{ meshes }, drawn] = await Promise.all([subject.model.load(), surfaces.load()]);
    const made = new PosedLods(meshes, drawn, base.rig.value, shares.length);
    prepared.set(stored.meta, { key, posed: made });
    return made;
  };

  const { meta: atRest } = await cache.run(restStep(undefined, subject, { ...tools, posed, name: "" }));
  const steps = base.clips.map(({ name, motion }) =>
    clipStep(name, { ...subject, motion, atRest }, { ...tools, posed, name }),
  );
  await cache.prefetch(steps);
  const errors = [atRest];
  for (const step of steps) errors.push((await cache.run(step)).meta);

  const { meshes } = stored.meta;
  const primitives = meshes.flatMap(({ corners }) => corners);
  const levels = shares.map((_, level) => ({
    triangles: primitives.reduce((sum, corners) => sum + (corners[level] ?? 0) / 3, 0),
    errorMm: Math.ceil(Math.max(...errors.map((own) => own[level])) * 1e4) / 10,
  }));
  const full = { triangles: meshes.reduce((sum, { triangles }) => sum + triangles, 0), errorMm: 0 };
  return { value: [full, ...levels], findings: lodFindings(shares, [full, ...levels], meshes) };
}
