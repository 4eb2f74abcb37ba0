import { affine, inverse, product } from "../math/affine.js";
import type { RigProperty } from "./properties.js";

/** The parts of a character that reach the game, as Blender places them, in metres on glTF's axes. */
export interface Rig {
  /** Parents come before their children. The first node is the only root. */
  nodes: RigNode[];
  morphs: Morph[];
  properties: RigProperty[];
  /** @internal The keys of its bones must not depend on whether it has morphs. */
  isShared?: boolean;
}

export interface RigNode {
  name: string;
  /** `armature` is the armature object. It is a node only if no single bone can be the root. */
  kind: "armature" | "bone" | "object";
  /** -1 for the root. */
  parent: number;
  /** The world matrix at rest. */
  rest: number[];
  /** Multiplies Blender's matrix from the right, so that a node's axes are a metre long at rest. */
  correction: number[];
  /** False for an object that never moves relative to its parent. */
  sampled: boolean;
  /** The distance from the head to the tail. */
  length: number;
  /** The distance from the head to the farthest vertex or attached object. */
  reach: number;
  /** @internal On a node that an exact skin adds under a bendy bone: how many segments lie before it. */
  segmentEnd?: number;
}

export interface Morph {
  object: string;
  name: string;
  rest: number;
  /** How far a weight of 1 moves a vertex. */
  reach: number;
  /** @internal On a corrective of an exact skin: the top node of the limb that it corrects. */
  corrects?: number;
  /** @internal On a morph of a costume from another file: the mesh whose morph of the same name gives its weight. */
  follows?: string;
}

/** The morphs of one mesh, which glTF animates as one channel. */
export interface MorphGroup {
  object: string;
  first: number;
  count: number;
}

export function morphGroups(morphs: readonly Pick<Morph, "object">[]): MorphGroup[] {
  const groups: MorphGroup[] = [];
  for (const [index, { object }] of morphs.entries()) {
    const last = groups.at(-1);
    if (last?.object === object) last.count++;
    else groups.push({ object, first: index, count: 1 });
  }
  return groups;
}

/** The index of the node with this name, or -1. A bone is preferred to an object of the same name. */
export function nodeNamed(nodes: readonly RigNode[], name: string): number {
  const bone = nodes.findIndex((node) => node.name === name && node.kind === "bone");
  return bone >= 0 ? bone : nodes.findIndex((node) => node.name === name);
}

/** A prop has none. Its root is a node that stays on the origin, and its other nodes are objects. */
export function hasBones(nodes: readonly RigNode[]): boolean {
  return nodes.some(({ kind }) => kind === "bone");
}

/** The node's ancestors, from its parent up to the root. */
export function ancestorsOf(nodes: readonly { parent: number }[], index: number): number[] {
  const ancestors: number[] = [];
  for (let at = nodes[index].parent; at >= 0; at = nodes[at].parent) ancestors.push(at);
  return ancestors;
}

/**
 * The rest matrices are cached, because every clip of a character needs them and small typed arrays are slow to make.
 */
const known = new WeakMap<readonly RigNode[], RestMatrices>();

interface RestMatrices {
  /** Each node's rest matrix, relative to its parent. */
  offsets: readonly Float64Array[];
  corrections: readonly Float64Array[];
}

export function restMatrices(nodes: readonly RigNode[]): RestMatrices {
  const matrices = known.get(nodes) ?? {
    offsets: nodes.map(({ parent, rest }) =>
      parent < 0 ? affine(rest) : product(inverse(affine(nodes[parent].rest)), affine(rest)),
    ),
    corrections: nodes.map(({ correction }) => affine(correction)),
  };
  known.set(nodes, matrices);
  return matrices;
}
