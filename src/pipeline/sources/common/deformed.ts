/** The source's own deformed meshes and bendy bones, on some frames of a clip. */

import type { Content } from "../../../cache/store.js";
import { wordReader } from "../../../cache/word-reader.js";
import type { DeformedMesh } from "../../../clip/mesh.js";
import { AFFINE } from "../../../math/affine.js";

export interface DeformRequest {
  /** `clipFrames` are all the frames that the clip is sampled on, and `frames` are the frames to deform. */
  clipFrames: readonly number[];
  frames: readonly number[];
  meshNames: readonly string[];
  bendyBones: readonly string[];
  /** Present if some of the meshes are simulated. `loopStart` is the frame that a loop goes back to. */
  simulation?: { loopStart: number | null };
}

/** `name` is the clip's name in messages. */
export type Deform = (request: DeformRequest, name: string) => Promise<Deformed>;

export interface DeformReport {
  /** For each frame, the number of vertices of each mesh. */
  vertexCounts: number[][];
  /** For each frame, a checksum of the vertices that the faces of each mesh join. */
  faceChecksums: number[][];
  /** For each bone, its number of segments. It is 0 if the bone is not bendy in the clip's file. */
  segmentCounts: number[];
}

export type Deformed = Required<Content<DeformReport>>;

export interface DeformedFrame {
  /** For each bone, the bend of each of its ends. Their positions are in lengths of the bone. */
  bends: Float32Array[];
  meshes: DeformedMesh[];
}

/** A request for more vertices than this, over all its frames, is split. That bounds the memory that one takes. */
const VERTICES_PER_REQUEST = 4_000_000;

export function inRuns(poses: readonly number[], vertexCount: number): number[][] {
  const length = Math.max(1, Math.floor(VERTICES_PER_REQUEST / Math.max(1, vertexCount)));
  return Array.from({ length: Math.ceil(poses.length / length) }, (_, run) =>
    poses.slice(run * length, (run + 1) * length),
  );
}

export function framesOf({ meta, payload }: Deformed): DeformedFrame[] {
  const next = wordReader(payload, 0);
  return meta.vertexCounts.map((counts, frame) => ({
    bends: meta.segmentCounts.map((segments) => next(Float32Array, segments && (segments + 1) * AFFINE)),
    meshes: counts.map((count, mesh) => ({
      world: next(Float32Array, AFFINE),
      positions: next(Float32Array, count * 3),
      isRejoined: meta.faceChecksums[frame][mesh] !== meta.faceChecksums[0][mesh],
    })),
  }));
}
