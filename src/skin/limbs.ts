import type { RigNode } from "../clip/rig.js";
import { affine, positionDistance } from "../math/affine.js";

// A branch is a limb if its longest chain is at least this share of the skeleton's. So a neck is one, and a finger is not.
const LIMB_SHARE = 0.15;

/** For each node, the top node of its limb. The trunk is divided too, wherever limbs branch off it. */
export function limbTops(nodes: readonly RigNode[]): number[] {
  const isBone = nodes.map(({ kind, segmentEnd }) => kind !== "object" && segmentEnd === undefined);
  const chains = nodes.map(({ length }, node) => (isBone[node] ? length : 0));
  for (let node = nodes.length - 1; node > 0; node--) {
    const { parent, rest } = nodes[node];
    const step = positionDistance(affine(rest), 0, affine(nodes[parent].rest), 0);
    if (isBone[node]) chains[parent] = Math.max(chains[parent], step + chains[node]);
  }
  const isLong = chains.map((chain) => chain >= chains[0] * LIMB_SHARE);
  const longChildren = nodes.map(() => 0);
  for (const [node, { parent }] of nodes.entries()) if (parent >= 0 && isLong[node]) longChildren[parent]++;

  const tops: number[] = [];
  for (const [node, { parent }] of nodes.entries())
    tops.push(parent < 0 || (isLong[node] && longChildren[parent] > 1) ? node : tops[parent]);
  return tops;
}
