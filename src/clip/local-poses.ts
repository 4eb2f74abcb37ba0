import { AFFINE, affine, copyAffine, inverse, invert, multiply } from "../math/affine.js";
import { splitShear } from "../math/shear.js";
import { compose, decompose, SCALE, TRS } from "../math/trs.js";
import { type Motion, worldOffset } from "./motion.js";
import type { Joint, Skeleton } from "./skeleton.js";

/** For each pose and joint: the transform relative to the parent, and the world matrix that those transforms give. */
export interface LocalPoses {
  locals: Float64Array;
  worlds: Float64Array;
}

/**
 * Each joint is placed relative to where its parent really ends up. So if a joint cannot hold some shear, the error
 * does not spread to its children.
 */
export function toLocalPoses(motion: Motion, joints: readonly Joint[]): LocalPoses {
  const poses = motion.times.length;
  const locals = new Float64Array(poses * joints.length * TRS);
  const worlds = new Float64Array(poses * joints.length * AFFINE);
  const current = Float64Array.from(joints.flatMap((joint) => joint.rest));
  const inverted = affine();
  const local = affine();

  for (let pose = 0; pose < poses; pose++) {
    const first = pose * joints.length;
    for (let index = 0; index < joints.length; index++) {
      const { parent, node, role } = joints[index];
      const at = index * TRS;
      const source = worldOffset(motion, pose, node);
      if (parent < 0) {
        decompose(current, at, motion.worlds, source);
      } else if (!isPlacedByParent(role, joints[parent]) && invert(inverted, 0, worlds, (first + parent) * AFFINE)) {
        // Under a parent that is scaled to nothing, a joint keeps its last transform.
        multiply(local, 0, inverted, 0, motion.worlds, source);
        if (role === "shear") splitShear(current, at, local);
        else decompose(current, at, local, 0);
      }
      if (role === "rigid") {
        // The scale joint comes straight after its bone.
        current.copyWithin(at + TRS + SCALE, at + SCALE, at + TRS).fill(1, at + SCALE, at + TRS);
      }
      placeJoint(worlds, first, index, parent, current, at, false);
    }
    locals.set(current, first * TRS);
  }
  return { locals, worlds };
}

/** A scale joint is placed along with its bone, and a line of shear joints along with the first of them. */
function isPlacedByParent(role: Joint["role"], parent: Joint): boolean {
  return role === "scale" || (role === "shear" && parent.role === "shear");
}

/** For each joint, the inverse of its world matrix at rest. */
export function inverseRests({ joints }: Skeleton): Float64Array[] {
  const worlds = new Float64Array(joints.length * AFFINE);
  return joints.map(({ parent, rest }, joint) => {
    placeJoint(worlds, 0, joint, parent, Float64Array.from(rest), 0, false);
    return inverse(worlds.slice(joint * AFFINE, (joint + 1) * AFFINE));
  });
}

const scratch = affine();

/** Works out a joint's world matrix from its transform and its parent. The pose's joints start at index `first`. */
export function placeJoint(
  worlds: Float64Array,
  first: number,
  index: number,
  parent: number,
  locals: Float64Array,
  at: number,
  normalise: boolean,
): void {
  compose(scratch, 0, locals, at, normalise);
  if (parent < 0) copyAffine(worlds, (first + index) * AFFINE, scratch, 0);
  else multiply(worlds, (first + index) * AFFINE, worlds, (first + parent) * AFFINE, scratch, 0);
}
