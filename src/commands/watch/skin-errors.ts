/** Measures a clip as `verify` does, and keeps the distance of every vertex for the preview's heat map. */

import { digestOf } from "../../cache/digest.js";
import { defineStep } from "../../cache/step.js";
import { Digested } from "../../cache/step-inputs.js";
import { runSliced, type Sliced } from "../../concurrency/slices.js";
import type { Glb } from "../../format/glb.js";
import { levelOf, type NoComparison, type SkinErrors } from "../../format/preview-comparisons.js";
import type { BundleClip } from "../../pipeline/bundle/bundle-inputs.js";
import {
  type Comparison,
  type MeasuredPose,
  type MeshDistances,
  measureRun,
  meshesOf,
  openComparison,
  type Run,
  runsOf,
  worstOfEachMesh,
} from "../verify-skin.js";
import { type BuiltCharacter, clipNamed } from "./inquiries.js";

interface Inputs {
  comparison: Digested<Comparison>;
  clip: BundleClip;
  run: Run;
}

type Measures = Pick<SkinErrors, "meshes" | "metres" | "worst">;

const comparisons = new WeakMap<BuiltCharacter, Comparison>();

const levelsStep = defineStep<Inputs, Measures, AbortSignal>({
  kind: "heat map",
  bulky: true,
  labels: { comparison: "the bundle", clip: "the clip", run: "the clip" },
  async make({ comparison: { value: comparison }, clip, run }, signal) {
    const moves = await comparison.planned.parts.inPlaceMovesOf(clip);
    const poses = await measureRun(comparison, clip, run, moves);
    return runSliced(toLevels(comparison, clip, run, poses), { signal });
  },
});

/** Only the run that has the frame is measured, so a long clip takes no more memory than a short one. */
export async function skinErrors(
  built: BuiltCharacter,
  name: string,
  frame: number,
): Promise<Glb<SkinErrors> | NoComparison> {
  const { character, tools } = built.request;
  const comparison = comparisons.get(built) ?? (await openComparison(built.request, built.publisher));
  comparisons.set(built, comparison);
  const { clips, options } = comparison.planned.parts.inputs;
  const clip = clipNamed(clips, name, character.id);
  const runs = runsOf(comparison, clip);
  const reason = whyUnmeasured(comparison, clip, runs);
  if (reason) return { reason };

  const { times } = clip.motion.recipe.value;
  const frameOf = (pose: number): number => times[pose] + 1;
  const run = runs.findLast(({ poses }) => frameOf(poses[0]) <= frame) ?? runs[0];
  const { bundle, packs } = comparison.entry;
  const digested = new Digested(comparison, digestOf([bundle, packs, options]));
  const { meta, payload } = await tools.cache.run(levelsStep(name, { comparison: digested, clip, run }, tools.signal));
  const json = {
    ...meta,
    bundle: bundle.sha256,
    toleranceMetres: options.toleranceMetres,
    frameCount: frameOf(times.length - 1),
    firstFrame: frameOf(run.poses[0]),
  };
  return { json, binary: payload };
}

function whyUnmeasured({ model }: Comparison, clip: BundleClip, runs: readonly Run[]): string | undefined {
  const { name: origin, mirrorings } = clip.motion.recipe.value;
  if (mirrorings > 0) return `${clip.name} is a mirror image, which Blender does not show. Look at ${origin} instead.`;
  if (clip.reference) return `${clip.name} is additive, so the bundle does not hold the poses that Blender shows.`;
  if (model.meshes.length === 0) return "The character has no mesh.";
  if (runs.length === 0)
    return `The file that ${clip.name} is in does not have the model's meshes. Link the meshes along with the rig.`;
  return undefined;
}

function* toLevels(
  comparison: Comparison,
  clip: BundleClip,
  run: Run,
  poses: Iterable<MeasuredPose>,
): Sliced<{ meta: Measures; payload: Uint8Array }> {
  const { toleranceMetres } = comparison.planned.parts.inputs.options;
  const meshes = meshesOf(comparison, run).map(({ name, node, vertices }) => ({
    name,
    node,
    vertexCount: vertices.length,
  }));
  const levels = new Uint8Array(run.poses.length * meshes.reduce((sum, { vertexCount }) => sum + vertexCount, 0));
  const furthest: (MeshDistances | undefined)[][] = [];
  let start = 0;
  for (const pose of poses) {
    for (const [place, { vertexCount }] of meshes.entries()) {
      const metres = pose.meshes[place]?.metres ?? [];
      for (let row = 0; row < metres.length; row++) levels[start + row] = levelOf(metres[row], toleranceMetres);
      start += vertexCount;
    }
    furthest.push(pose.meshes.map((measured) => measured?.furthest));
    yield [furthest.length, run.poses.length];
  }
  const found = furthest.flat().filter((each) => each !== undefined);
  const metres = furthest.map((frame) => frame.map((each) => each?.metres ?? null));
  return { meta: { meshes, metres, worst: worstOfEachMesh(comparison, clip, found).at(0) }, payload: levels };
}
