import { nodeError } from "../clip/error-measure.js";
import { framePoses, type Motion, worldOffset } from "../clip/motion.js";
import { type Rig, restMatrices } from "../clip/rig.js";
import { affine, multiply } from "../math/affine.js";

export interface BentPose {
  pose: number;
  /** How far the pose is from rest. It is only for comparing poses of the same rig. */
  amount: number;
}

/** The pose whose joints are furthest from rest, which is where a skin is likeliest to differ from Blender's. */
export function findMostBent(motion: Motion, rig: Rig): BentPose {
  const { offsets } = restMatrices(rig.nodes);
  const unbent = affine();
  let most: BentPose = { pose: 0, amount: 0 };
  for (const pose of framePoses(motion.times)) {
    let amount = 0;
    for (let index = 0; index < motion.nodeCount; index++) {
      const node = rig.nodes[index];
      if (node.parent < 0) unbent.set(offsets[index]);
      else multiply(unbent, 0, motion.worlds, worldOffset(motion, pose, node.parent), offsets[index], 0);
      amount += nodeError(unbent, 0, motion.worlds, worldOffset(motion, pose, index), node);
    }
    if (amount > most.amount) most = { pose, amount };
  }
  return most;
}
