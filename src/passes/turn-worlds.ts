import type { RigNode } from "../clip/rig.js";
import { AFFINE, affine, inverse, POSITION, product, turnAndMove } from "../math/affine.js";

const AT_ORIGIN_METRES = 0.001;

/** Turns poses about the vertical. A root on the floor follows the turned path, and still starts facing forward. */
export function turnWorlds(worlds: Float64Array, nodes: readonly RigNode[], radians: number): void {
  const turn = turnAndMove(radians);
  const isRoot = (node: number): boolean =>
    node < 0 || (Math.hypot(...nodes[node].rest.slice(POSITION)) < AT_ORIGIN_METRES && isRoot(nodes[node].parent));
  for (const [node, { rest }] of nodes.entries()) {
    const back = isRoot(node) ? product(inverse(affine(rest)), inverse(turn), affine(rest)) : affine();
    for (let at = node * AFFINE; at < worlds.length; at += nodes.length * AFFINE)
      worlds.set(product(turn, worlds.subarray(at, at + AFFINE), back), at);
  }
}
