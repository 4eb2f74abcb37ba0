/**
 * What a watch tells the preview's page about a clip's source. Each question names a `character` and a `clip`. Each
 * answer is in a .glb's container: JSON, followed by bytes.
 */

/** This question also names a `frame`. */
export const SKIN_ERRORS_PATH = "skin-errors";
export const SOURCE_MOTION_PATH = "source-motion";

/** The answer for a clip that has nothing to be compared with. */
export interface NoComparison {
  reason: string;
}

/**
 * How far the published skin is from the source's, on a run of frames that has the frame that was asked for. The bytes
 * are a level for each vertex of each mesh, frame after frame.
 */
export interface SkinErrors {
  /** The SHA-256 of the bundle that was measured. */
  bundle: string;
  toleranceMetres: number;
  /** Of the whole clip, with a loop's closing frame. */
  frameCount: number;
  firstFrame: number;
  /** `vertexCount` covers all of the node's primitives, in their order. */
  meshes: { name: string; node: number; vertexCount: number }[];
  /** For each frame, the distance of each mesh's furthest vertex. It is null if Blender has other vertices there. */
  metres: (number | null)[][];
  worst?: { metres: number; frame: number; mesh: string; bone: string };
}

/** The levels run from a tenth of the tolerance to a hundred times it, by equal ratios. */
export const Level = { unmeasured: 0, least: 1, tolerance: 85, most: 253, perTenfold: 84 } as const;

/** A level is over the tolerance's only if the distance is over the tolerance. */
export function levelOf(metres: number, toleranceMetres: number): number {
  const level = Level.tolerance + Math.ceil(Level.perTenfold * Math.log10(metres / toleranceMetres));
  return Math.max(Level.least, Math.min(level, Level.most));
}

/**
 * A library's own skeleton, at the character's size and place. The bytes are three floats for each joint, on each of the
 * clip's frames. Root motion is taken out of them as it is out of the clip.
 */
export interface SourceMotion {
  file: string;
  take: string;
  isMirrored: boolean;
  /** The library's own number for each of the clip's frames. */
  sourceFrames: number[];
  joints: SourceJoint[];
}

export interface SourceJoint {
  /** -1 if no bone ends at the joint. */
  parent: number;
  side?: "left" | "right";
}
