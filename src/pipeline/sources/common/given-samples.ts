/** Turns given poses into samples, as if the model's own source had played them. */

import type { Step } from "../../../cache/step.js";
import { Digested } from "../../../cache/step-inputs.js";
import { propertyOffsets } from "../../../clip/properties.js";
import { restMatrices } from "../../../clip/rig.js";
import { bytesOf } from "../../../gltf/packers.js";
import { AFFINE, affine, inverse, multiply } from "../../../math/affine.js";
import { blenderToGame } from "../../../passes/to-game-space.js";
import type { ClipPlaying, GivenMotion, GivenPoses, SampleChannels, SampleReport, SourceRig } from "./source.js";

/** Whatever the motion does not place follows its parent, or stays at rest. */
export function playGiven(rig: SourceRig, motion: GivenMotion): Pick<ClipPlaying, "channels" | "sample"> {
  const bones = rig.nodes.filter(({ kind }) => kind === "bone").map(({ name }) => name);
  const channels = new Digested({ bones, objects: motion.objects, morphs: motion.morphs });
  const sample = (name: string, frames: readonly number[]): Step<SampleReport> => ({
    kind: "poses",
    subject: name,
    bulky: true,
    inputs: { "its motion": motion.poses, "its range or rate": frames, "the choice of bones": channels },
    async make() {
      const poses = await motion.poses.value(frames, name);
      return { meta: poses.report, payload: bytesOf(givenSamples(rig, channels.value, poses, frames.length)) };
    },
  });
  return { channels, sample };
}

/** The inverse of `toGameSpace`. The rig's properties are NaN, as for a file that does not have them. */
export function givenSamples(
  { nodes, properties, metresPerUnit }: SourceRig,
  { bones, objects, morphs }: SampleChannels,
  { worlds, weights }: GivenPoses,
  poseCount: number,
): Float32Array {
  const indexOf = (kind: string) => (name: string) =>
    nodes.findIndex((node) => node.kind === kind && node.name === name);
  // If the armature is not a node, nothing reads its slot.
  const slots = [0, ...bones.map(indexOf("bone")), ...objects.map(indexOf("object"))];
  const numbersPerPose = morphs.length + (propertyOffsets(properties).at(-1) ?? 0);
  const numbersStart = poseCount * slots.length * AFFINE;
  const samples = new Float32Array(numbersStart + poseCount * numbersPerPose).fill(Number.NaN, numbersStart);
  const toSource = inverse(blenderToGame(metresPerUnit));
  const uncorrections = restMatrices(nodes).corrections.map(inverse);
  const [moved, sampled] = [affine(), affine()];

  for (let pose = 0; pose < poseCount; pose++) {
    for (const [slot, node] of slots.entries()) {
      multiply(moved, 0, toSource, 0, worlds, (pose * nodes.length + node) * AFFINE);
      multiply(sampled, 0, moved, 0, uncorrections[node], 0);
      samples.set(sampled, (pose * slots.length + slot) * AFFINE);
    }
    samples.set(
      weights.subarray(pose * morphs.length, (pose + 1) * morphs.length),
      numbersStart + pose * numbersPerPose,
    );
  }
  return samples;
}
