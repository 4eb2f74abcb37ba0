/** A rig's bones as retargeting sees them: joints at rest, in the order in which a body joins them. */

import type { RigNode } from "../clip/rig.js";
import { affine, transformPoint, type Vector3 } from "../math/affine.js";
import { angleBetween, distance, subtract } from "../math/vector.js";
import { type BoneName, readBoneNames } from "./bone-names.js";

export interface Bone extends BoneName {
  name: string;
  /** Its place in its list. */
  index: number;
  /** The rig's node that carries it. */
  node: number;
  /** Where it is at rest. */
  head: Vector3;
  tail: Vector3;
  parent?: Bone;
  children: Bone[];
  /** Stands for the tail of a bone that has no children, such as a forearm with no hand. It is not among them. */
  tip?: Bone;
  isTip: boolean;
}

/** A rig's nodes, and the bones that `bonesOf` makes of them. */
export interface Rigged {
  nodes: readonly RigNode[];
  bones: readonly Bone[];
}

/** A loose bone is joined to a tail that is within this share of that tail's bone. */
const JOIN_SHARE = 0.2;

/** The tips come after the bones. */
export function bonesOf(nodes: readonly RigNode[]): Bone[] {
  const byNode = new Map<number, Bone>();
  const above = (node: number): Bone | undefined =>
    node < 0 ? undefined : (byNode.get(node) ?? above(nodes[node].parent));
  const names = readBoneNames(nodes.map(({ kind, name }) => (kind === "bone" ? name : "")));
  for (const [node, { kind, name, parent, rest, length }] of nodes.entries()) {
    if (kind !== "bone") continue;
    const [head, tail] = [0, length].map((along) => transformPoint(affine(rest), 0, 0, along, 0));
    const place = { index: byNode.size, node, head, tail, parent: above(parent) };
    byNode.set(node, { name, ...names[node], ...place, children: [], isTip: false });
  }
  const bones = [...byNode.values()];
  joinLooseBones(bones);
  for (const bone of bones) bone.parent?.children.push(bone);
  for (const bone of bones.filter(({ children }) => children.length === 0)) {
    const place = { index: bones.length, head: bone.tail, parent: bone, children: [] };
    bone.tip = { ...bone, ...place, word: "", isHelper: true, isTip: true };
    bones.push(bone.tip);
  }
  return bones;
}

/** A foot that is its own IK target hangs from the root, though it belongs at the end of the shin. */
function joinLooseBones(bones: readonly Bone[]): void {
  const parents = new Set(bones.map(({ parent }) => parent));
  const ends = bones.filter((bone) => !parents.has(bone) && bone.parent && !bone.isHelper);
  for (const bone of bones.filter(({ parent }) => !parent?.parent)) {
    const end = ends.find(
      (other) =>
        distance(bone.head, other.tail) < JOIN_SHARE * distance(other.head, other.tail) && !isWithin(other, bone),
    );
    if (end) bone.parent = end;
  }
}

/** The bone and its ancestors, from the top down. */
export function lineTo(bone: Bone): Bone[] {
  const line: Bone[] = [];
  for (let at: Bone | undefined = bone; at; at = at.parent) line.push(at);
  return line.reverse();
}

export function isWithin(bone: Bone, top: Bone): boolean {
  return lineTo(bone).includes(top);
}

/** The bones under `top`, down to `bone`. If `top` is not above the bone, that is its whole line. */
export function lineFrom(top: Bone | undefined, bone: Bone): Bone[] {
  const line = lineTo(bone);
  return line.slice(top ? line.indexOf(top) + 1 : 0);
}

/** The lowest bone that all of these are, or hang from. */
export function meetingOf(...bones: Bone[]): Bone | undefined {
  return lineTo(bones[0]).findLast((top) => bones.every((bone) => isWithin(bone, top)));
}

export function jointsUnder(bone: Bone): Bone[] {
  return bone.children.filter(({ isHelper }) => !isHelper);
}

/** Whether the tails show where the bones point. */
export function pointsAlongY(bones: readonly Bone[]): boolean {
  const links = bones.filter(({ children }) => children.length === 1);
  const astray = links.filter(
    ({ head, tail, children }) => angleBetween(subtract(tail, head), subtract(children[0].head, head)) > Math.PI / 4,
  );
  return astray.length * 2 <= links.length;
}

export function lengthOf(line: readonly Bone[]): number {
  return line.slice(1).reduce((sum, bone, at) => sum + distance(line[at].head, bone.head), 0);
}

/** The longest line of joints that starts at the bone. It passes through a helper that has joints under it. */
export function longestLine(bone: Bone): Bone[] {
  const lines = bone.children.map((child) => [bone, ...longestLine(child)]).filter((line) => !line.at(-1)?.isHelper);
  return least(lines, (line) => -lengthOf(line) - line.length * 1e-9) ?? [bone];
}

/** The item with the lowest cost. Of equals, it is the first. */
export function least<Item>(items: readonly Item[], costOf: (item: Item) => number): Item | undefined {
  const costs = items.map(costOf);
  return items[costs.indexOf(Math.min(...costs))];
}
