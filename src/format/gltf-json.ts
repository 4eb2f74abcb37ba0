/** The parts of glTF's JSON that we read or add to. */

export const MESHOPT = "EXT_meshopt_compression";

export const ComponentType = {
  byte: 5120,
  unsignedByte: 5121,
  short: 5122,
  unsignedShort: 5123,
  unsignedInt: 5125,
  float: 5126,
} as const;

export const PrimitiveMode = { points: 0, lines: 1, triangles: 4 } as const;

export const WIDTH_OF_TYPE: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

export interface GltfJson {
  extensionsUsed?: string[];
  buffers: { byteLength: number }[];
  bufferViews: BufferViewJson[];
  accessors: AccessorJson[];
  nodes: NodeJson[];
  /** `targetNodes` has, for each morph target, the node whose weight it takes in a mask. */
  meshes?: { weights?: number[]; primitives: PrimitiveJson[]; extras?: { targetNodes?: number[] } }[];
  skins?: { joints: number[]; inverseBindMatrices: number }[];
  animations?: AnimationJson[];
}

export interface BufferViewJson {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
  byteStride?: number;
  target?: number;
  extensions?: { [MESHOPT]?: MeshoptJson };
}

export interface MeshoptJson {
  buffer: number;
  byteOffset?: number;
  byteLength: number;
  byteStride: number;
  count: number;
  mode: string;
  filter?: string;
}

export interface AccessorJson {
  bufferView?: number;
  byteOffset?: number;
  componentType: number;
  normalized?: boolean;
  count: number;
  type: string;
  min?: number[];
  max?: number[];
  sparse?: {
    count: number;
    indices: { bufferView: number; byteOffset?: number; componentType: number };
    values: { bufferView: number; byteOffset?: number };
  };
}

export interface NodeJson {
  name?: string;
  children?: number[];
  translation?: number[];
  rotation?: number[];
  scale?: number[];
  mesh?: number;
  skin?: number;
}

export interface PrimitiveJson {
  attributes: Record<string, number>;
  indices?: number;
  targets?: Record<string, number>[];
}

export interface AnimationJson {
  name: string;
  channels: { sampler: number; target: ChannelTarget }[];
  samplers: { input: number; output: number; interpolation?: string }[];
}

export interface NodeTarget {
  node: number;
  path: "translation" | "rotation" | "scale" | "weights";
}

/** What an animation's channel moves. Anything but a node is named by an extension. */
export type ChannelTarget = NodeTarget | { path: "pointer"; extensions: Record<string, object> };

/** glTF asks a loader to pass over any other channel, unless it knows the extension. */
export function isNodeTarget(target: ChannelTarget): target is NodeTarget {
  return "node" in target;
}
