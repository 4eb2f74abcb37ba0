import type { Skinning } from "../clip/mesh.js";

/** The simplifier takes 32 values for a vertex, and the surface and the morphs need some of them. */
const MOST_CHANNELS = 12;

/**
 * Gives each node one of a few channels for its weights, so that the simplifier sees where one bone hands over to the
 * next. Nodes that move the same triangle get different channels. `triangles` has three vertices for each.
 */
export function weightChannels({ limit, nodes, weights }: Skinning, triangles: Uint32Array): Map<number, number> {
  const neighbours = new Map<number, Set<number>>();
  const moving = new Set<number>();
  for (const [at, vertex] of triangles.entries()) {
    for (let slot = vertex * limit; slot < (vertex + 1) * limit && weights[slot] > 0; slot++) moving.add(nodes[slot]);
    if (at % 3 < 2) continue;
    for (const node of moving) {
      const near = neighbours.get(node) ?? new Set();
      for (const other of moving) near.add(other);
      neighbours.set(node, near);
    }
    moving.clear();
  }

  const channels = new Map<number, number>();
  for (const [node, near] of neighbours) {
    const uses = Array<number>(MOST_CHANNELS).fill(0);
    for (const other of near) {
      const taken = channels.get(other);
      if (taken !== undefined) uses[taken]++;
    }
    channels.set(node, uses.indexOf(Math.min(...uses)));
  }
  return channels;
}
