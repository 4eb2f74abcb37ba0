import { emptyMotion, type Motion, worldOffset } from "../clip/motion.js";
import { propertyOffsets } from "../clip/properties.js";
import { type Rig, restMatrices } from "../clip/rig.js";
import { AFFINE, affine, copyAffine, multiply, product, uniformScale } from "../math/affine.js";

/** Blender's Z-up axes to glTF's Y-up, which turns a character that faces −Y to face +Z. */
export const Z_UP_TO_Y_UP = affine([1, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0]);

export function blenderToGame(metresPerUnit: number): Float64Array {
  return product(uniformScale(metresPerUnit), Z_UP_TO_Y_UP);
}

/** The index of each of the rig's parts among the sampled numbers, or -1 for a part that was not sampled. */
export interface SampleLayout {
  matricesPerPose: number;
  weightsPerPose: number;
  nodeSlots: number[];
  morphSlots: number[];
}

export interface GameSpaceOptions {
  rig: Rig;
  layout: SampleLayout;
  times: number[];
  metresPerUnit: number;
}

/**
 * Turns Blender's samples into the rig's motion, or only the `wanted` poses of it. A node that was not sampled moves
 * with its parent.
 */
export function toGameSpace(samples: Float32Array, options: GameSpaceOptions, wanted?: readonly number[]): Motion {
  const { rig, layout, metresPerUnit } = options;
  const times = wanted?.map((pose) => options.times[pose]) ?? options.times;
  const motion = emptyMotion(times, rig.nodes.length, rig.morphs.length, propertyOffsets(rig.properties).at(-1));
  // In each pose, the properties follow the weights.
  const numbersPerPose = layout.weightsPerPose + motion.propertyWidth;
  // One pose at a time is copied into 64-bit floats, which all later steps use.
  const source = new Float64Array(layout.matricesPerPose * AFFINE);
  const weightsStart = options.times.length * layout.matricesPerPose * AFFINE;
  const { corrections, offsets } = restMatrices(rig.nodes);
  const moved = affine();
  const toGame = blenderToGame(metresPerUnit);

  for (let pose = 0; pose < times.length; pose++) {
    const sampled = wanted?.[pose] ?? pose;
    source.set(samples.subarray(sampled * source.length, (sampled + 1) * source.length));
    for (let index = 0; index < rig.nodes.length; index++) {
      const at = worldOffset(motion, pose, index);
      const { parent } = rig.nodes[index];
      if (layout.nodeSlots[index] >= 0) {
        multiply(moved, 0, toGame, 0, source, layout.nodeSlots[index] * AFFINE);
        multiply(motion.worlds, at, moved, 0, corrections[index], 0);
      } else if (parent >= 0) {
        multiply(motion.worlds, at, motion.worlds, worldOffset(motion, pose, parent), offsets[index], 0);
      } else {
        copyAffine(motion.worlds, at, offsets[index], 0);
      }
    }
    for (const [index, slot] of layout.morphSlots.entries()) {
      const weight = slot < 0 ? rig.morphs[index].rest : samples[weightsStart + sampled * numbersPerPose + slot];
      motion.weights[pose * motion.morphCount + index] = weight;
    }
    const end = weightsStart + (sampled + 1) * numbersPerPose;
    motion.properties.set(samples.subarray(end - motion.propertyWidth, end), pose * motion.propertyWidth);
  }
  return motion;
}
