import { SHEAR_NODES } from "../math/shear.js";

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
  /**
   * A stretched bone becomes two joints: a `rigid` joint in the chain, and a `scale` leaf under it. A line of `shear`
   * joints may hang from that leaf.
   */
  role: "whole" | "rigid" | "scale" | "shear";
  /** The translation, rotation and scale at rest, relative to the parent. */
  rest: number[];
}

export const SCALE_SUFFIX = "_scale";
export const SHEAR_SUFFIXES = Array.from({ length: SHEAR_NODES }, (_, at) => `_shear${at + 1}`);

/** A rig node's own joint. For a stretched bone, this is the rigid joint and not its leaf. */
export function ownJoint({ joints }: Skeleton, node: number): number {
  return joints.findIndex((joint) => joint.node === node);
}

export function segmentName(bone: string, end: number): string {
  return `${bone}_segment${end}`;
}
