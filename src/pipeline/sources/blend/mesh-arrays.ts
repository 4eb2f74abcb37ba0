/** Names the arrays in the payloads of the `mesh`, `shapeKey` and `bake` jobs. */

import type { BakeResult, MeshResult, ShapeKeyResult } from "../../../blender/jobs.js";
import type { Entry } from "../../../cache/store.js";
import { wordReader } from "../../../cache/word-reader.js";
import { morphArrays } from "../common/morph-arrays.js";

export type MeshArrays = ReturnType<typeof meshArrays>;

export function meshArrays({ meta: { counts, layout, hasTangents }, payload }: Entry<MeshResult>) {
  const next = wordReader(payload, 0);
  return {
    positions: next(Float32Array, counts.vertices * 3),
    weightCounts: next(Uint32Array, counts.vertices),
    groups: next(Uint32Array, counts.weights),
    weights: next(Float32Array, counts.weights),
    cornerVertices: next(Uint32Array, counts.corners),
    triangleCorners: next(Uint32Array, counts.triangles * 3),
    triangleSlots: next(Uint32Array, counts.triangles),
    looseEdgeVertices: next(Uint32Array, counts.looseEdges * 2),
    looseVertices: next(Uint32Array, counts.looseVertices),
    normals: next(Float32Array, counts.corners * 3),
    tangents: hasTangents ? next(Float32Array, counts.corners * 4) : undefined,
    layers: layout.layers.map(({ perVertex, width }) => ({
      perVertex,
      width,
      values: next(Float32Array, (perVertex ? counts.vertices : counts.corners) * width),
    })),
  };
}

export function shapeKeyArrays({ meta, payload }: Entry<ShapeKeyResult>) {
  return morphArrays(wordReader(payload, 0), meta);
}

export function bakedArrays({ meta, payload }: Entry<BakeResult>) {
  const next = wordReader(payload, 0);
  const atlasUvs = meta.atlasCorners.map((corners) => next(Float32Array, corners * 2));
  let end = atlasUvs.reduce((sum, { byteLength }) => sum + byteLength, 0);
  const images = meta.textures.map(({ bytes }) => {
    end += bytes;
    return payload.subarray(end - bytes, end);
  });
  return { atlasUvs, images };
}
