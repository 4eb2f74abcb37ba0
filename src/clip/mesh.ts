/** A mesh's vertices and weights as Blender has them, before the exporter splits them at seams. */
export interface SourceMesh {
  name: string;
  /** The name of the mesh's node in the exporter's .glb. */
  exportedNode: string;
  /** The rig node that carries the mesh, or -1 for a skinned mesh. */
  node: number;
  /** Transforms from the object's space in Blender to the space of `node`, or to world space for a skinned mesh. */
  bake: Float64Array;
  positions: Float32Array;
  /** For each vertex, how many entries of `groups` and `weights` belong to it. */
  weightCounts: Uint32Array;
  groups: Uint32Array;
  weights: Float32Array;
  /** For each vertex group, the bone that deforms it, if any. */
  groupBones: (GroupBone | undefined)[];
}

export interface GroupBone {
  /** The bone's own node, or its nearest kept ancestor's. */
  node: number;
  dropped: boolean;
  bendy: boolean;
}

/** The reasons why a vertex may not land where Blender puts it. They are the bits of `Skinning.doubts`. */
export const Doubt = { overLimit: 1, unweighted: 2, bendyBone: 4, droppedBone: 8 } as const;

/** Each vertex's `limit` strongest influences, strongest first, summing to 1. */
export interface Skinning {
  limit: number;
  nodes: Uint16Array;
  weights: Float32Array;
  doubts: Uint8Array;
}
