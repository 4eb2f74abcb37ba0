/** The parts of glTF's JSON that we read or add to. */

export const MESHOPT = "EXT_meshopt_compression";

export const ANIMATION_POINTER = "KHR_animation_pointer";
export const NODE_VISIBILITY = "KHR_node_visibility";

export const ComponentType = {
  byte: 5120,
  unsignedByte: 5121,
  short: 5122,
  unsignedShort: 5123,
  unsignedInt: 5125,
  float: 5126,
} as const;

export const PrimitiveMode = { points: 0, lines: 1, triangles: 4 } as const;

export const Filter = { nearest: 9728, linear: 9729, nearestMipmaps: 9984, linearMipmaps: 9987 } as const;

export const Wrap = { clamp: 33071, mirror: 33648 } as const;

export const WIDTH_OF_TYPE: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };
export const TYPE_OF_WIDTH = ["", "SCALAR", "VEC2", "VEC3", "VEC4"];

export interface GltfJson {
  extensions?: object;
  extensionsUsed?: string[];
  extensionsRequired?: string[];
  buffers: { byteLength: number }[];
  bufferViews: BufferViewJson[];
  accessors: AccessorJson[];
  nodes: NodeJson[];
  /** `targetNodes` has, for each morph target, the node whose weight it takes in a mask. */
  meshes?: { name?: string; weights?: number[]; primitives: PrimitiveJson[]; extras?: { targetNodes?: number[] } }[];
  skins?: { joints: number[]; inverseBindMatrices: number }[];
  scenes?: { nodes: number[] }[];
  materials?: MaterialJson[];
  textures?: TextureJson[];
  images?: { bufferView?: number; name?: string; mimeType?: string }[];
  samplers?: { magFilter?: number; minFilter?: number; wrapS?: number; wrapT?: number }[];
  animations?: AnimationJson[];
}

export interface MaterialJson {
  name?: string;
  alphaMode?: string;
  extensions?: Record<string, object>;
  /** On a copy of a material that a palette has given another base colour: the original, and the palette's name. */
  extras?: { recolors?: number; palette?: string };
}

export interface TextureJson {
  source?: number;
  sampler?: number;
  extensions?: Record<string, { source?: number }>;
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
  extensions?: { [NODE_VISIBILITY]: { visible: boolean } };
  extras?: {
    /** This node is scaled to nothing while the mesh on that node is hidden. */
    hides?: number;
    /** The X of this node's translation is the value of the curve with this name. */
    curve?: string;
    /** The node's mesh is worn only in these costumes. */
    costumes?: string[];
    /** The skin that the mesh has while it is worn. Its `skin` shrinks it to a point. */
    wornSkin?: number;
  };
}

export interface PrimitiveJson {
  attributes: Record<string, number>;
  indices?: number;
  mode?: number;
  material?: number;
  targets?: Record<string, number>[];
  extensions?: object;
  /** `lods` has the accessor of each level of detail's indices, or null where a level draws nothing. */
  extras?: { lods?: (number | null)[] };
}

export interface AnimationJson {
  name: string;
  channels: { sampler: number; target: ChannelTarget }[];
  samplers: { input: number; output: number; interpolation?: string }[];
  extras?: {
    /** It repeats the earlier animation of its name without the pointers, which release 1.0 cannot pass over. */
    withoutPointers?: true;
    /** In a pack: more channels, whose targets are in the character's bundle. */
    bundleChannels?: AnimationJson["channels"];
  };
}

export interface NodeTarget {
  node: number;
  path: "translation" | "rotation" | "scale" | "weights";
}

/** What an animation's channel moves. Anything but a node is named by an extension. */
export type ChannelTarget = NodeTarget | { path: "pointer"; extensions: { [ANIMATION_POINTER]: { pointer: string } } };

export function isTriangles({ mode = PrimitiveMode.triangles }: Pick<PrimitiveJson, "mode">): boolean {
  return mode === PrimitiveMode.triangles;
}

/** glTF asks a loader to pass over any other channel, unless it knows the extension. */
export function isNodeTarget(target: ChannelTarget): target is NodeTarget {
  return "node" in target;
}

/** The bundle's clips, each once. */
export function clipsOf({ animations = [] }: Pick<GltfJson, "animations">): AnimationJson[] {
  return animations.filter(({ extras }) => !extras?.withoutPointers);
}

/** The material's value that a channel animates, if it animates one. */
export function materialTarget(target: ChannelTarget): { material: number; pointer: string } | undefined {
  const found = isNodeTarget(target)
    ? null
    : /^\/materials\/(\d+)\/(.*)/.exec(target.extensions[ANIMATION_POINTER]?.pointer);
  return found ? { material: Number(found[1]), pointer: found[2] } : undefined;
}
