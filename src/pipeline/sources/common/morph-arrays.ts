import type { wordReader } from "../../../cache/word-reader.js";
import type { MorphTarget } from "../../../clip/mesh.js";

export interface MorphCounts {
  vertexCount: number;
  cornerCount: number;
}

/** Reads the next morph target in a payload. Shape keys and correctives are both cached in this form. */
export function morphArrays(
  next: ReturnType<typeof wordReader>,
  { vertexCount, cornerCount }: MorphCounts,
): Required<MorphTarget> {
  return {
    vertices: next(Uint32Array, vertexCount),
    offsets: next(Float32Array, vertexCount * 3),
    normals: {
      ofVertices: next(Float32Array, vertexCount * 3),
      corners: next(Uint32Array, cornerCount),
      ofCorners: next(Float32Array, cornerCount * 3),
    },
  };
}
