/** Adds the joints and morphs of an exact skin to a clip's motion. */

import { emptyMotion, type Motion, worldOffset } from "../clip/motion.js";
import type { Rig, RigNode } from "../clip/rig.js";
import { AFFINE, affine, copyAffine, inverse, multiply } from "../math/affine.js";
import { twinAxes } from "../passes/mirror-motion.js";
import { type BendyBone, endCount, endOffset } from "./bendy-bones.js";

/** Both tables have a row for each pose that was sampled. */
export interface SkinMotion {
  bendyBones: readonly BendyBone[];
  /** Each end's bend. Without them, the bones stay straight. */
  bends?: Float64Array;
  /** The weight of each of the rig's correctives. Without them, all are zero. */
  weights?: Float32Array;
}

/**
 * `motion` is on the rig without its segments and correctives. Its last poses may be copies, which were added to close a
 * loop. `repeats` says which poses those are copies of.
 */
export function addSkinMotion(motion: Motion, rig: Rig, skin: SkinMotion, repeats: readonly number[] = []): Motion {
  const { bendyBones, bends, weights } = skin;
  const { propertyWidth, properties } = motion;
  const out = { ...emptyMotion(motion.times, rig.nodes.length, rig.morphs.length), propertyWidth, properties };
  const sampled = motion.times.length - repeats.length;
  const [ends, correctives] = [endCount(bendyBones), rig.morphs.length - motion.morphCount];
  const segments = bendyBones.flatMap((bone) =>
    rig.nodes.flatMap(({ parent, segmentEnd: end }, node) =>
      parent === bone.node && end !== undefined
        ? { node, parent, end: bone.firstEnd + end, offset: endOffset(rig.nodes[parent], bone, end) }
        : [],
    ),
  );

  const local = affine();
  for (let pose = 0; pose < motion.times.length; pose++) {
    const row = pose < sampled ? pose : repeats[pose - sampled];
    const worlds = motion.worlds.subarray(worldOffset(motion, pose, 0), worldOffset(motion, pose + 1, 0));
    out.worlds.set(worlds, worldOffset(out, pose, 0));
    for (const { node, parent, end, offset } of segments) {
      if (bends) multiply(local, 0, bends, (row * ends + end) * AFFINE, offset, 0);
      multiply(out.worlds, worldOffset(out, pose, node), worlds, parent * AFFINE, bends ? local : offset, 0);
    }
    let [own, added] = [pose * motion.morphCount, row * correctives];
    for (const [morph, { corrects }] of rig.morphs.entries())
      out.weights[pose * out.morphCount + morph] =
        corrects === undefined ? motion.weights[own++] : (weights?.[added++] ?? 0);
  }
  return out;
}

/** Gives each bone the mirror image of its twin's bends. */
export function mirrorBends(bends: Float64Array, nodes: readonly RigNode[], bones: readonly BendyBone[]): Float64Array {
  const mirrored = new Float64Array(bends.length);
  const [twins, stride] = [twinAxes(nodes), endCount(bones) * AFFINE];
  const [straight, turned] = [affine(), affine()];
  for (const bone of bones) {
    const { twin: twinNode, toTwin } = twins[bone.node];
    const [twin, fromTwin] = [bones.find(({ node }) => node === twinNode), inverse(toTwin)];
    for (let end = 0; end <= bone.segments; end++) {
      const from = twin && twin.firstEnd + Math.round((end * twin.segments) / bone.segments);
      for (let start = 0; start < bends.length; start += stride) {
        const to = start + (bone.firstEnd + end) * AFFINE;
        if (from === undefined) {
          copyAffine(mirrored, to, straight, 0);
          continue;
        }
        multiply(turned, 0, fromTwin, 0, bends, start + from * AFFINE);
        multiply(mirrored, to, turned, 0, toTwin, 0);
      }
    }
  }
  return mirrored;
}
