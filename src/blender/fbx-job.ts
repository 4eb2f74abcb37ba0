/** Everything that goes into one FBX file. `blender-scripts/extract/protocol/fbx.py` is the Python side. */

/** This job opens no .blend file. The payload of its answer is the FBX file. */
export interface FbxJob {
  kind: "fbx";
  scene: FbxScene;
  document?: undefined;
}

/** Little-endian numbers in base64: 32-bit floats, unless the field says otherwise. */
export type Packed = string;

/** The scene's numbers are already in the axes and the unit that it declares. */
export interface FbxScene {
  /** The name of the FBX take. */
  name: string;
  fps: number;
  up: "Y" | "Z";
  unitsPerMetre: number;
  /** A parent that is not a joint comes before its children. */
  nodes: FbxNode[];
  properties: FbxProperty[];
  materials: FbxMaterial[];
  /** `name` is a file's name. */
  images: { name: string; bytes: Packed }[];
  /** 0 for a file with no animation. */
  frameCount: number;
  /** Doubles. For each frame and then for the rest pose, each node's translation, XYZ angles in radians, and scale. */
  transforms: Packed;
  /** Doubles. For the same poses, the weight of each morph of each node. */
  weights: Packed;
}

export interface FbxNode {
  name: string;
  /** -1 for the root joint and for skinned meshes. */
  parent: number;
  isJoint: boolean;
  /** The world matrix at rest, as four columns of three. */
  bind: number[];
  mesh: FbxMesh | null;
}

/** A number on a node. The only one that is not custom is `Visibility`. */
export interface FbxProperty {
  node: number;
  name: string;
  isCustom: boolean;
  stepped: boolean;
  rest: number;
  /** One for each frame. */
  values: Packed;
}

export interface FbxMesh {
  positions: Packed;
  /** 32-bit integers: the vertex at each corner. */
  triangles: Packed;
  /** The normals, UVs and colours have one value for each corner. */
  normals: Packed | null;
  uvs: Packed[];
  colors: Packed | null;
  /** For each material slot, an index into the scene's materials. */
  materials: (number | null)[];
  /** 32-bit integers: each triangle's slot. */
  slots: Packed;
  /** Empty for a mesh that is not skinned. */
  influences: { node: number; vertices: number[]; weights: number[] }[];
  morphs: { name: string; positions: Packed }[];
}

export interface FbxMaterial {
  name: string;
  /** Red, green, blue and alpha. */
  color: number[];
  emission: number[];
  metallic: number;
  roughness: number;
  textures: Partial<Record<"color" | "alpha" | "normal" | "emission" | "metallic" | "roughness", FbxTexture>>;
}

/** The offset, rotation and scale mean what they do in Blender's Mapping node. */
export interface FbxTexture {
  image: number;
  repeats: boolean;
  offset: number[];
  rotation: number;
  scale: number[];
}

export function packed({ buffer, byteOffset, byteLength }: ArrayBufferView): Packed {
  return Buffer.from(buffer, byteOffset, byteLength).toString("base64");
}
