import { ancestorsOf, type RigNode } from "../clip/rig.js";

export const MASK_PRESETS = ["upperBody", "lowerBody", "hitReaction"] as const;
export type MaskPreset = (typeof MASK_PRESETS)[number];

/** Nodes of the body parts that presets go by. */
export interface MaskParts {
  hips: number;
  /** The chest, the head and the hands, as far as there are any. */
  upper: number[];
  feet: number[];
}

const PELVIS_IN_HIT = 0.25;

/** A weight for each node: its own, or else that of the nearest ancestor that has one, or else 0. */
export function subtreeMask(nodes: readonly RigNode[], weights: ReadonlyMap<number, number>): number[] {
  const mask: number[] = [];
  for (const [index, { parent }] of nodes.entries()) mask.push(weights.get(index) ?? mask[parent] ?? 0);
  return mask;
}

/** The upper body starts where the way to each of its parts leaves the hips and the legs. */
export function presetMask(nodes: readonly RigNode[], preset: MaskPreset, { hips, upper, feet }: MaskParts): number[] {
  const lineOf = (node: number): number[] => [node, ...ancestorsOf(nodes, node)];
  const lower = new Set([hips, ...feet].flatMap(lineOf));
  const tops = upper.flatMap((part) => lineOf(part).findLast((node) => !lower.has(node)) ?? []);
  const mask = subtreeMask(nodes, new Map(tops.map((node) => [node, 1])));
  if (preset === "lowerBody") return mask.map((weight) => 1 - weight);
  return preset === "hitReaction" ? mask.with(hips, PELVIS_IN_HIT) : mask;
}
