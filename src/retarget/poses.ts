/** Reads a motion's bones as rigid turns and places, and writes such poses back as matrices. */

import { type Motion, worldOffset } from "../clip/motion.js";
import type { RigNode } from "../clip/rig.js";
import { AFFINE, affine, multiply, POSITION, transformPoint, type Vector3 } from "../math/affine.js";
import { after, type Rotation, rotate, undone } from "../math/rotation.js";
import { compose, decompose, identityTrs, ROTATION, rotationOf } from "../math/trs.js";
import { subtract } from "../math/vector.js";
import type { Bone } from "./bones.js";

/** For each bone, by its index: how far it has turned from rest, in the world, and where its head is. */
export interface Pose {
  turns: Rotation[];
  heads: Vector3[];
}

/** Only the `wanted` bones are read. */
export function posesOf(motion: Motion, nodes: readonly RigNode[], wanted: readonly Bone[]): Pose[] {
  const poses = motion.times.map((): Pose => ({ turns: [], heads: [] }));
  const trs = identityTrs();
  const rotationIn = (matrices: Float64Array, at: number): Rotation => {
    decompose(trs, 0, matrices, at);
    return rotationOf(trs);
  };
  for (const { index, node, isTip } of wanted.toSorted((a, b) => a.index - b.index)) {
    trs.set(identityTrs());
    const fromRest = undone(rotationIn(affine(nodes[node].rest), 0));
    const along = isTip ? nodes[node].length : 0;
    for (const [at, pose] of poses.entries()) {
      const offset = worldOffset(motion, at, node);
      pose.turns[index] = after(rotationIn(motion.worlds, offset), fromRest);
      pose.heads[index] = transformPoint(motion.worlds, offset, 0, along, 0);
    }
  }
  return poses;
}

/** The pose after the whole world has turned about its origin. */
export function turned({ turns, heads }: Pose, turn: Rotation): Pose {
  return { turns: turns.map((own) => after(turn, own)), heads: heads.map((head) => rotate(turn, head)) };
}

/** Writes poses of all of a rig's bones. Any other node follows its parent. */
export function worldsOf(poses: readonly Pose[], nodes: readonly RigNode[], bones: readonly Bone[]): Float64Array {
  const worlds = new Float64Array(poses.length * nodes.length * AFFINE);
  const boneOf = new Map(bones.filter(({ isTip }) => !isTip).map((bone) => [bone.node, bone]));
  const carrierOf = (node: number): Bone | undefined =>
    node < 0 ? undefined : (boneOf.get(node) ?? carrierOf(nodes[node].parent));
  const [trs, move] = [identityTrs(), affine()];
  for (const [node, { rest: restValues }] of nodes.entries()) {
    const [rest, bone] = [affine(restValues), carrierOf(node)];
    for (const [at, { turns, heads }] of poses.entries()) {
      const offset = (at * nodes.length + node) * AFFINE;
      if (!bone) {
        worlds.set(rest, offset);
        continue;
      }
      const turn = turns[bone.index];
      for (let k = 0; k < 4; k++) trs[ROTATION + k] = turn[k];
      compose(move, 0, trs, 0, true);
      const shift = subtract(heads[bone.index], rotate(turn, bone.head));
      for (let k = 0; k < 3; k++) move[POSITION + k] = shift[k];
      multiply(worlds, offset, move, 0, rest, 0);
    }
  }
  return worlds;
}
