/** The nodes of the bundle. A joint's index is its node's index in the .glb, and parents come first. */
export interface Skeleton {
  joints: Joint[];
  /** For each rig node, the joint that shows its whole matrix, and so carries its mesh. */
  carriers: number[];
}

export interface Joint {
  name: string;
  /** -1 for the root. */
  parent: number;
  /** The rig node that it follows. */
  node: number;
  /** A stretched bone is two joints: a `rigid` one in the chain, and a `scale` leaf under it. */
  role: "whole" | "rigid" | "scale";
  /** Translation, rotation and scale against the parent, at rest. */
  rest: number[];
}

export const SCALE_SUFFIX = "_scale";
