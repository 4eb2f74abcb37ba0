/** A mesh's vertices and weights as Blender has them, before the exporter splits them at seams. */
export interface SourceMesh {
  name: string;
  /** Its node in the exporter's .glb. */
  exportedNode: string;
  /** The rig node that carries it, or -1 for a skinned mesh. */
  node: number;
  /** From the object's own space in Blender to that node's, or to the world for a skinned mesh. */
  bake: Float64Array;
  positions: Float32Array;
  /** For each vertex, how many of `groups` and `weights` are its own. */
  weightCounts: Uint32Array;
  groups: Uint32Array;
  weights: Float32Array;
  /** For each vertex group, the bone that it deforms by, if any. */
  groupBones: (GroupBone | undefined)[];
}

export interface GroupBone {
  /** The bone's own node, or its nearest kept ancestor's. */
  node: number;
  dropped: boolean;
  bendy: boolean;
}

/** Why a vertex may not land where Blender puts it. Bits of `Skinning.doubts`. */
export const Doubt = { overLimit: 1, unweighted: 2, bendyBone: 4, droppedBone: 8 } as const;

/** Each vertex's `limit` strongest influences, strongest first, summing to 1. */
export interface Skinning {
  limit: number;
  nodes: Uint16Array;
  weights: Float32Array;
  doubts: Uint8Array;
}
