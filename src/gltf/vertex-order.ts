/** The order of a compact mesh's triangles and vertices. meshopt stores how each vertex differs from the one before. */

import { groupBy } from "../math/group-by.js";
import type { Encoder } from "./packers.js";
import { Partition } from "./partition.js";

/** Three numbers for each vertex. */
type Vectors = ArrayLike<number>;

/**
 * Reorders the triangles and renumbers `indices`, both in place. Returns the old row for each new row.
 *
 * A seam or a hard edge splits a vertex into copies, and a symmetric mesh has twins of them across X. They differ in
 * little, so they are put side by side. That saves more than it adds to the indices.
 */
export function orderForCompression(
  indices: Uint32Array,
  encoder: Encoder,
  positions: Vectors,
  normals?: Vectors,
): Uint32Array {
  const points = Float32Array.from(positions);
  sortIntoStrips(indices, encoder);
  sortPartsBySize(indices, firstWithSame(points));

  const firstTwin = firstWithSame(points.map((value, at) => (at % 3 === 0 ? Math.abs(value) : value)));
  const byNormal = (a: number, b: number): number =>
    normals ? normals[a * 3 + 1] - normals[b * 3 + 1] || Math.abs(normals[a * 3]) - Math.abs(normals[b * 3]) : 0;
  const rows = [...groupBy(new Set(indices), (vertex) => firstTwin[vertex]).values()].flatMap((twins) =>
    twins.sort((a, b) => byNormal(a, b) || points[a * 3] - points[b * 3]),
  );

  const newRows = new Uint32Array(firstTwin.length);
  for (const [row, old] of rows.entries()) newRows[old] = row;
  for (let at = 0; at < indices.length; at++) indices[at] = newRows[indices[at]];
  return Uint32Array.from(rows);
}

/** For each point, the first that is the same. */
function firstWithSame(points: Float32Array): Uint32Array {
  const alike = new Partition(new Uint32Array(points.length / 3));
  alike.split(points);
  return alike.firstAlike();
}

/** The encoder also renumbers the vertices, which is undone. */
export function sortIntoStrips(indices: Uint32Array, encoder: Encoder): void {
  const [newRows, count] = encoder.reorderMesh(indices, true, true);
  const oldRows = new Uint32Array(count);
  for (const [old, row] of newRows.entries()) if (row < count) oldRows[row] = old;
  for (let at = 0; at < indices.length; at++) indices[at] = oldRows[indices[at]];
}

/** Keeps each loose part's triangles together, and brings copies of a part near enough for gzip to find them. */
function sortPartsBySize(indices: Uint32Array, firstAtPosition: Uint32Array): void {
  // A vertex's links lead to the one vertex that stands for its part.
  const links = firstAtPosition.slice();
  const partOf = (vertex: number): number => {
    let at = vertex;
    while (links[at] !== at) {
      links[at] = links[links[at]];
      at = links[at];
    }
    return at;
  };
  for (let at = 0; at < indices.length; at++) links[partOf(indices[at])] = partOf(indices[at - (at % 3)]);
  const parts = [...groupBy(indices, partOf).values()].sort((a, b) => a.length - b.length);
  indices.set(parts.flat());
}
