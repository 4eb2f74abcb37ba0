/** Carries a clip between two copies of one skeleton. Nothing is lost, so stretch and shear come too. */

import { type Motion, worldOffset } from "../clip/motion.js";
import { type RigNode, restMatrices } from "../clip/rig.js";
import { AFFINE, affine, inverse, multiply, positionDistance, product } from "../math/affine.js";
import { groupBy } from "../math/group-by.js";
import { plainName } from "./bone-names.js";
import type { Bone, Rigged } from "./bones.js";
import { SAME_PLACE } from "./carriers.js";
import type { Fit } from "./fit.js";
import type { Links } from "./links.js";

/** From the character's bones to the source's. */
export type Pairs = Map<Bone, Bone>;

/** This share of the smaller skeleton must be in the other, for the two to count as one. */
const MOST_BONES = 0.9;
/** A rest pose that is a frame of motion has moved its root and its hips. */
const MOVED_BONES = 2;
const SAME_AXES = 1e-3;

export function pairByName(source: readonly Bone[], target: readonly Bone[]): Pairs {
  const joints = source.filter(({ isTip }) => !isTip);
  const [exact, plain] = [groupBy(joints, ({ name }) => name), groupBy(joints, ({ name }) => plainName(name))];
  return new Map(
    target.flatMap((bone): [Bone, Bone][] => {
      const twins = bone.isTip ? undefined : (exact.get(bone.name) ?? plain.get(plainName(bone.name)));
      return twins?.length === 1 ? [[bone, twins[0]]] : [];
    }),
  );
}

export function linksOf(pairs: Pairs): Links {
  return new Map([...pairs].map(([own, theirs]) => [own, { from: theirs }]));
}

export interface Skeletons {
  from: Rigged;
  onto: Rigged;
}

/** Bones that were only renamed still have the same rest matrices, in the same order. */
export function pairByRest({ from, onto }: Skeletons): Pairs {
  const free = new Set(from.bones.filter(({ isTip }) => !isTip));
  const pairs: Pairs = new Map();
  for (const bone of onto.bones.filter(({ isTip }) => !isTip)) {
    const { rest } = onto.nodes[bone.node];
    const twin = [...free].find(({ node }) =>
      from.nodes[node].rest.every((value, k) => Math.abs(value - rest[k]) < SAME_AXES),
    );
    if (twin && free.delete(twin)) pairs.set(bone, twin);
  }
  return pairs;
}

/** The number of bones in the smaller skeleton. */
export function fewerBones({ from, onto }: Skeletons): number {
  return Math.min(...[from, onto].map(({ bones }) => bones.filter(({ isTip }) => !isTip).length));
}

export function coversMost(skeletons: Skeletons, pairs: Pairs): boolean {
  return pairs.size > 0 && pairs.size >= MOST_BONES * fewerBones(skeletons);
}

/** Whether each pair's heads are in one place at rest. */
export function restAlike({ from, onto }: Skeletons, pairs: Pairs): boolean {
  return [...pairs].every(
    ([own, theirs]) =>
      positionDistance(affine(onto.nodes[own.node].rest), 0, affine(from.nodes[theirs.node].rest), 0) < SAME_PLACE,
  );
}

/** Whether the bones sit alike on their parents, so that one rest pose is only a pose of the other. */
export function builtAlike({ from, onto }: Skeletons, pairs: Pairs): boolean {
  const offset = (nodes: readonly RigNode[], top: Bone, bone: Bone) =>
    product(inverse(affine(nodes[top.node].rest)), affine(nodes[bone.node].rest));
  const moved = [...pairs].filter(([own, theirs]) => {
    const top = own.parent && pairs.get(own.parent);
    return (
      own.parent &&
      top &&
      positionDistance(offset(onto.nodes, own.parent, own), 0, offset(from.nodes, top, theirs), 0) > SAME_PLACE
    );
  });
  return moved.length <= Math.min(MOVED_BONES, pairs.size / 10);
}

/**
 * With `keepsAxes`, each bone takes its twin's matrix. Otherwise it moves its skin as its twin does, which allows other
 * bone rolls. Objects are matched by name, and any other node follows its parent.
 */
export function fitCopy({ from, onto }: Skeletons, pairs: Pairs, keepsAxes: boolean): Fit {
  const twins = new Map([...pairs].map(([own, theirs]) => [own.node, theirs.node]));
  const { offsets } = restMatrices(onto.nodes);
  const followed = onto.nodes.map(({ kind, name, rest }, node) => {
    const twin =
      twins.get(node) ??
      from.nodes.findIndex((other) => kind === "object" && other.kind === kind && other.name === name);
    if (twin < 0) return undefined;
    return { twin, offset: keepsAxes ? affine() : product(inverse(affine(from.nodes[twin].rest)), affine(rest)) };
  });
  const copy = (motion: Motion) => {
    const worlds = new Float64Array(motion.times.length * onto.nodes.length * AFFINE);
    for (const pose of motion.times.keys()) {
      const at = (node: number): number => (pose * onto.nodes.length + node) * AFFINE;
      for (const [node, { parent }] of onto.nodes.entries()) {
        const own = followed[node];
        if (own) multiply(worlds, at(node), motion.worlds, worldOffset(motion, pose, own.twin), own.offset, 0);
        else if (parent >= 0) multiply(worlds, at(node), worlds, at(parent), offsets[node], 0);
        else worlds.set(offsets[node], at(node));
      }
    }
    return { worlds };
  };
  return { links: linksOf(pairs), copiesObjects: true, prepare: async () => copy };
}
