/** A mesh's vertices and weights as the source has them, before they are split at seams. */
export interface SourceMesh {
  name: string;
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

/** A mesh as the source shows it on one frame. */
export interface DeformedMesh {
  /** From the object's own space, which the positions are in, to the source's world. */
  world: Float32Array;
  positions: Float32Array;
  /** Its faces join other vertices than on an earlier frame, as they may after a Decimate modifier. */
  isRejoined: boolean;
}

/** What is drawn of a mesh. A corner is one use of a vertex by a face. Directions are in the object's space. */
export interface Surface {
  /** The parts of the mesh's glTF JSON that are passed on as they are. */
  json: { extensions?: object; extras?: object };
  cornerVertices: Uint32Array;
  primitives: SurfacePrimitive[];
  morphs: MorphTarget[];
}

export interface SurfacePrimitive {
  /** `palettes` has the material that each palette swaps in. It becomes glTF when the model gets its materials. */
  json: Surface["json"] & { mode?: number; material?: number; palettes?: Record<string, number> };
  /** The corners to draw, in order. For triangles there are three each. */
  corners: Uint32Array;
  /** The corners to draw at each lower level of detail. Their triangles are already turned over if the mesh is mirrored. */
  lods?: Uint32Array[];
  /** Every attribute but the positions and the skin. */
  attributes: CornerAttribute[];
}

export interface CornerAttribute {
  /** The attribute's name in glTF. */
  name: string;
  width: number;
  read(corners: Uint32Array): Float32Array;
}

/** What a weight of 1 adds to the vertices that it changes. Each change is three numbers. */
export interface MorphTarget {
  vertices: Uint32Array;
  offsets: Float32Array;
  /** A corner's normal changes as its vertex's does, unless the corner is listed. Its vertex is then listed too. */
  normals?: { ofVertices: Float32Array; corners: Uint32Array; ofCorners: Float32Array };
}

/** A morph target that an exact skin adds. */
export interface Corrective extends Required<MorphTarget> {
  /** The top node of the limb that it corrects. */
  node: number;
  /** How far a weight of 1 moves a vertex, in the mesh's own units. */
  reach: number;
}

export interface GroupBone {
  /** The bone's own node, or its nearest kept ancestor's. */
  node: number;
  dropped: boolean;
  /** More than 1 for a bendy bone. */
  segments: number;
  /** For a bone whose armature deforms the mesh before the rig does: the node that its matrix already follows. */
  carriedBy?: number;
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
