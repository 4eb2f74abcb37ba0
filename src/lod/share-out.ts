import type { Simplified } from "./simplify-mesh.js";

/** Small parts never reach a low share, so a level that is over it by up to this factor has reached it. */
export const LEEWAY = 1.1;

/**
 * Chooses a size of each mesh, so that together they have at most `share` of their triangles. A level is only as good
 * as its worst mesh, so the mesh that loses least always gives way first. No mesh makes up for one that cannot reach
 * the share, since that would ruin a face for the sake of a faceted helmet.
 */
export function shareOut(meshes: readonly (readonly Simplified[])[], share: number): Simplified[] {
  const chosen = meshes.map(() => 0);
  let [total, reachable] = [0, 0];
  for (const sizes of meshes) {
    const [full, least] = [sizes[0], sizes[sizes.length - 1]].map(({ indices }) => indices.length);
    total += full;
    reachable += Math.max(least, full * share);
  }
  // The last few triangles cost the most, and are not worth it once the share is missed anyway.
  let excess = total - (reachable > total * share * LEEWAY ? reachable * LEEWAY : reachable);
  const nextCost = (mesh: number): number => meshes[mesh][chosen[mesh] + 1]?.cost ?? Number.POSITIVE_INFINITY;
  // Less than one index is only the rounding of the sum.
  while (excess >= 1) {
    const mesh = chosen.reduce((best, _, other) => (nextCost(other) < nextCost(best) ? other : best), 0);
    const [now, next] = meshes[mesh].slice(chosen[mesh]++);
    excess -= now.indices.length - next.indices.length;
  }
  return meshes.map((sizes, mesh) => sizes[chosen[mesh]]);
}
