/** The nodes of the bundle. A joint's index is its node's index in the .glb, and parents come first. */
export interface Skeleton {
  joints: Joint[];
  /** For each rig node, the joint that has the node's whole matrix, and so carries its mesh. */
  carriers: number[];
}

export interface Joint {
  name: string;
  /** -1 for the root. */
  parent: number;
  /** The rig node that the joint follows. */
  node: number;
  /** A stretched bone becomes two joints: a `rigid` joint in the chain, and a `scale` leaf under it. */
  role: "whole" | "rigid" | "scale";
  /** The translation, rotation and scale at rest, relative to the parent. */
  rest: number[];
}

export const SCALE_SUFFIX = "_scale";
