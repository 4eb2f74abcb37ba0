import { ancestorsOf, type RigNode } from "../clip/rig.js";

export const MASK_PRESETS = ["upperBody", "lowerBody", "hitReaction"] as const;
export type MaskPreset = (typeof MASK_PRESETS)[number];

/** The nodes of the body parts that the presets use. */
export interface MaskParts {
  hips: number;
  /** Whichever of the chest, the head and the hands the rig has. */
  upper: number[];
  feet: number[];
}

const PELVIS_IN_HIT = 0.25;

/** A weight for each node. A node with no weight of its own takes its nearest weighted ancestor's, or else 0. */
export function subtreeMask(nodes: readonly RigNode[], weights: ReadonlyMap<number, number>): number[] {
  const mask: number[] = [];
  for (const [index, { parent }] of nodes.entries()) mask.push(weights.get(index) ?? mask[parent] ?? 0);
  return mask;
}

/** The upper body starts where the chain to each upper part branches off from the hips and the legs. */
export function presetMask(nodes: readonly RigNode[], preset: MaskPreset, { hips, upper, feet }: MaskParts): number[] {
  const lineOf = (node: number): number[] => [node, ...ancestorsOf(nodes, node)];
  const lower = new Set([hips, ...feet].flatMap(lineOf));
  const tops = upper.flatMap((part) => lineOf(part).findLast((node) => !lower.has(node)) ?? []);
  const mask = subtreeMask(nodes, new Map(tops.map((node) => [node, 1])));
  if (preset === "lowerBody") return mask.map((weight) => 1 - weight);
  return preset === "hitReaction" ? mask.with(hips, PELVIS_IN_HIT) : mask;
}
