import type { DeformedMesh, SourceMesh } from "../clip/mesh.js";
import { affine, POSITION, product } from "../math/affine.js";

/**
 * Puts the source's deformed vertices in the world, in the order of the mesh's. Returns undefined if they are not the
 * mesh's vertices. The source may leave out those at the end that only split an edge.
 */
export function sourceVertices(mesh: SourceMesh, toGame: Float64Array, shown: DeformedMesh): Float32Array | undefined {
  const [m, deformed] = [product(toGame, affine(shown.world)), shown.positions];
  const originals = originalsOf(mesh.positions, deformed.length / 3);
  if (!originals || shown.isRejoined) return undefined;
  const world = new Float32Array(mesh.positions.length);
  for (let at = 0; at < deformed.length; at += 3) {
    const x = deformed[at];
    const y = deformed[at + 1];
    const z = deformed[at + 2];
    for (let k = 0; k < 3; k++) world[at + k] = m[k] * x + m[3 + k] * y + m[6 + k] * z + m[POSITION + k];
  }
  for (let copy = 0; copy < originals.length; copy++)
    world.copyWithin(deformed.length + copy * 3, originals[copy] * 3, originals[copy] * 3 + 3);
  return world;
}

const known = new WeakMap<Float32Array, { count: number; originals: number[] | undefined }>();

/** For each vertex after the first `count`, one of those that lies in the same place. */
function originalsOf(positions: Float32Array, count: number): number[] | undefined {
  const copies = positions.length / 3 - count;
  if (copies <= 0) return copies === 0 ? [] : undefined;
  const last = known.get(positions);
  if (last?.count === count) return last.originals;
  const placeOf = (vertex: number): string => positions.subarray(vertex * 3, vertex * 3 + 3).join();
  const vertexAt = new Map(Array.from({ length: count }, (_, vertex) => [placeOf(vertex), vertex]));
  const found = Array.from({ length: copies }, (_, copy) => vertexAt.get(placeOf(count + copy)) ?? -1);
  const originals = found.includes(-1) ? undefined : found;
  known.set(positions, { count, originals });
  return originals;
}
