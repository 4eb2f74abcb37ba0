/** A file's nodes, and where they are in the world. Matrices are on glTF's axes. */

import { AFFINE, affine, copyAffine, multiply } from "../../../math/affine.js";
import { compose } from "../../../math/trs.js";
import { damaged } from "./faults.js";

export interface TreeNode {
  /** No other node has it. */
  name: string;
  /** -1 for a root. */
  parent: number;
  /** Its default translation, rotation and scale. */
  trs: number[];
}

export interface NodeTree<Node extends TreeNode = TreeNode> {
  nodes: Node[];
  /** The nodes' indices, depth first. */
  order: number[];
}

/** Refuses nodes that do not form trees. */
export function arrange(nodes: readonly { children: number[] }[]): { parents: number[]; order: number[] } {
  const parents = nodes.map(() => -1);
  for (const [index, { children }] of nodes.entries()) {
    for (const child of children) {
      if (parents[child] >= 0) throw damaged(`nodes.${child} has two parents`);
      parents[child] = index;
    }
  }
  const order: number[] = [];
  const waiting = [...nodes.keys()].filter((index) => parents[index] < 0).reverse();
  for (let index = waiting.pop(); index !== undefined; index = waiting.pop()) {
    order.push(index);
    for (const child of nodes[index].children.toReversed()) waiting.push(child);
  }
  if (order.length < nodes.length) throw damaged("some of its nodes are each other's parents");
  return { parents, order };
}

/** The nodes that pass the test, and all their descendants. */
export function withDescendants({ nodes, order }: NodeTree, test: (node: number) => boolean): Set<number> {
  const found = new Set<number>();
  for (const node of order) if (found.has(nodes[node].parent) || test(node)) found.add(node);
  return found;
}

export function withAncestors({ nodes }: NodeTree, starts: Iterable<number>): Set<number> {
  const found = new Set<number>();
  for (const start of starts) for (let at = start; at >= 0 && !found.has(at); at = nodes[at].parent) found.add(at);
  return found;
}

export function localMatrix({ trs }: TreeNode): Float64Array {
  const matrix = affine();
  compose(matrix, 0, Float64Array.from(trs), 0, true);
  return matrix;
}

/** Each node's world matrix. A node that `placed` gives no matrix for is at `localOf` under its parent. */
export function worldsOf(
  { nodes, order }: NodeTree,
  localOf: (node: number) => Float64Array,
  placed?: ReadonlyMap<number, Float64Array>,
): Float64Array {
  const worlds = new Float64Array(nodes.length * AFFINE);
  for (const node of order) {
    const [{ parent }, given] = [nodes[node], placed?.get(node)];
    if (given || parent < 0) copyAffine(worlds, node * AFFINE, given ?? localOf(node), 0);
    else multiply(worlds, node * AFFINE, worlds, parent * AFFINE, localOf(node), 0);
  }
  return worlds;
}

/** The matrix of the node -1 is the identity. */
export function matrixAt(worlds: Float64Array, node: number): Float64Array {
  return node < 0 ? affine() : worlds.subarray(node * AFFINE, (node + 1) * AFFINE);
}

/** From the 16 numbers of a glTF matrix. */
export function toAffine(values: ArrayLike<number>, start = 0): number[] {
  return [0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14].map((at) => values[start + at]);
}
