import { MeshoptSimplifier } from "meshoptimizer/simplifier";
import type { WeldedMesh } from "./simplify-mesh.js";

/** `node` is the node whose space the positions are in. */
type Shape = Pick<WeldedMesh, "indices" | "positions"> & { node: number };

const STEPS_PER_METRE = 10_000;

/**
 * For each mesh, marks the vertices where its open edge meets another mesh's, as a head's meets a body's. Each mesh is
 * simplified by itself, so a crack would open there.
 */
export function sharedBorders(meshes: readonly Shape[]): Uint8Array[] {
  const borders = meshes.map((mesh) =>
    borderVertices(mesh).map((vertex) => ({ vertex, place: placeOf(mesh, vertex) })),
  );
  const meshesAt = new Map<string, number>();
  for (const border of borders)
    for (const place of new Set(border.map(({ place }) => place))) meshesAt.set(place, (meshesAt.get(place) ?? 0) + 1);
  return borders.map((border, mesh) => {
    const locks = new Uint8Array(meshes[mesh].positions.length / 3);
    for (const { vertex, place } of border) locks[vertex] = Number(meshesAt.get(place) !== 1);
    return locks;
  });
}

function placeOf({ node, positions }: Shape, vertex: number): string {
  return [node, ...positions.slice(vertex * 3, vertex * 3 + 3).map((x) => Math.round(x * STEPS_PER_METRE))].join();
}

/** An edge is open if no triangle runs along it the other way. */
function borderVertices({ indices, positions }: Shape): number[] {
  if (indices.length === 0) return [];
  const pointOf = MeshoptSimplifier.generatePositionRemap(positions, 3);
  const count = pointOf.length;
  const unpaired = new Set<number>();
  for (let at = 0; at < indices.length; at++) {
    const [from, to] = [pointOf[indices[at]], pointOf[indices[at % 3 === 2 ? at - 2 : at + 1]]];
    if (!unpaired.delete(to * count + from)) unpaired.add(from * count + to);
  }
  const isOpen = new Uint8Array(count);
  for (const edge of unpaired) isOpen[edge % count] = isOpen[Math.floor(edge / count)] = 1;
  return [...pointOf.keys()].filter((vertex) => isOpen[pointOf[vertex]]);
}
