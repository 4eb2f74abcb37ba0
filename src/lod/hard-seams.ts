import { MeshoptSimplifier } from "meshoptimizer/simplifier";

export interface SeamedMesh {
  indices: Uint32Array;
  positions: Float32Array;
  /** They have unit length, or are zero if the mesh has none. */
  normals: Float32Array;
  /** Two vertices have the same class if they differ in no more than their normals and tangents. */
  classes: Uint32Array;
}

/** Flat faces that meet at more than 60 degrees make a crease. */
const CREASE_COSINE = 0.5;

/**
 * Marks the vertices on a seam. The gentle edges between flat-shaded faces do not count, because a faceted mesh has
 * one everywhere, and could not lose a single triangle.
 */
export function hardSeams({ indices, positions, normals, classes }: SeamedMesh): Uint8Array {
  const isSeam = new Uint8Array(classes.length);
  if (indices.length === 0) return isSeam;
  const cosine = (a: number, b: number): number =>
    normals[a * 3] * normals[b * 3] + normals[a * 3 + 1] * normals[b * 3 + 1] + normals[a * 3 + 2] * normals[b * 3 + 2];
  const isSame = (a: number, b: number): boolean => [0, 1, 2].every((k) => normals[a * 3 + k] === normals[b * 3 + k]);

  const isSmooth = new Uint8Array(classes.length);
  for (let at = 0; at < indices.length; at += 3) {
    const [a, b, c] = [indices[at], indices[at + 1], indices[at + 2]];
    if (!isSame(a, b) || !isSame(a, c)) isSmooth[a] = isSmooth[b] = isSmooth[c] = 1;
  }

  // The copies of one point are linked from the last to the first.
  const pointOf = MeshoptSimplifier.generatePositionRemap(positions, 3);
  const [latest, earlier] = [new Int32Array(classes.length).fill(-1), new Int32Array(classes.length)];
  for (const [vertex, point] of pointOf.entries()) {
    earlier[vertex] = latest[point];
    latest[point] = vertex;
    for (let other = earlier[vertex]; other >= 0 && !isSeam[point]; other = earlier[other]) {
      const areFacets = !isSmooth[vertex] && !isSmooth[other] && cosine(vertex, other) > CREASE_COSINE;
      if (classes[vertex] !== classes[other] || !areFacets) isSeam[point] = 1;
    }
  }
  return Uint8Array.from(pointOf, (point) => isSeam[point]);
}
