import type { DamageTier } from "./damage-tiers.js";

/** What a controller does to the pose after its layers. Bones and sockets are nodes of the .glb. */
export interface BodyData {
  hits?: HitsData;
  feet?: FeetData;
  lookAt?: LookAtData;
  reaches?: ReachData[];
  connections?: ConnectionData[];
}

/** The sides are a quarter turn apart, going from +Z toward +X. */
export const SIDES = ["front", "left", "back", "right"] as const;
export type Side = (typeof SIDES)[number];

export interface HitsData {
  /** An additive clip for each of `SIDES`. */
  clips: string[];
  mask?: string;
  attackSeconds: number;
  decaySeconds: number;
  /** Multiplies the mask's weight at the `hips` node. */
  pelvis: number;
  hips?: number;
  strengths: Record<DamageTier, number>;
}

/** Each node is a descendant of the node before it. There may be twist bones between them. */
export interface TwoBoneData {
  upper: number;
  middle: number;
  end: number;
  /** The way that the middle joint goes when a straight limb bends, in the upper node's space. */
  bend: number[];
}

export interface FeetData {
  hips: number;
  legs: TwoBoneData[];
  maxStepMetres: number;
  maxTiltDegrees: number;
}

export interface LookAtData {
  /** The nodes from the spine up to the head. Each node makes its share of the turn that remains. */
  turns: { node: number; share: number }[];
  eyes: number[];
  maxDegrees: number;
  seconds: number;
}

/** The distances are in metres from the middle of the range. */
export type RangeData = { sphere: number } | { disc: number } | { box: number[] };

export interface ReachData {
  name: string;
  limb: TwoBoneData;
  socket: number;
  range: RangeData;
  beyond: "edge" | "authored";
  seconds: number;
}

export interface ConnectionData {
  name: string;
  clip: string;
  /** In clip frames, inclusive. */
  first: number;
  last: number;
  limb: TwoBoneData;
  socket: number;
  /** The other character's sockets, in the order in which they are met. */
  to: string[];
  withinMetres: number;
  side?: Side;
  sideDegrees: number;
  seconds: number;
}
