/** The parts of a source's JSON that we read. Materials, textures and samplers keep their other members too. */

import * as z from "zod";
import { MESHOPT } from "../../../format/gltf-json.js";
import { VARIANTS } from "../../../format/wardrobe.js";

const index = z.int().min(0);
const numbers = (length: number) => z.array(z.number()).length(length).optional();
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);
const name = z.string().optional();
const extensions = z.record(z.string(), z.looseObject({})).optional();
/** glTF allows any value, but only an object can name anything. */
const extras = z.record(z.string(), z.unknown()).optional().catch(undefined);
const attributes = z.record(z.string(), index);
const componentType = z.literal([5120, 5121, 5122, 5123, 5125, 5126]);
const inView = { bufferView: index, byteOffset: index.default(0) };
const inBuffer = { buffer: index, byteOffset: index.default(0), byteLength: index };

const accessor = z.object({
  ...inView,
  bufferView: index.optional(),
  componentType,
  normalized: z.boolean().optional(),
  count: index,
  type: z.enum(["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]),
  sparse: z
    .object({ count: index, indices: z.object({ ...inView, componentType }), values: z.object(inView) })
    .optional(),
});

const bufferView = z.object({
  ...inBuffer,
  byteStride: z.int().min(1).optional(),
  extensions: z
    .object({ [MESHOPT]: z.looseObject({ ...inBuffer, count: index, byteStride: index }).optional() })
    .optional(),
});

const node = z.object({
  name,
  children: listOf(index),
  translation: numbers(3),
  rotation: numbers(4),
  scale: numbers(3),
  matrix: numbers(16),
  mesh: index.optional(),
  skin: index.optional(),
  camera: index.optional(),
  weights: z.array(z.number()).optional(),
  extensions,
  extras,
});

const mapping = z.object({ material: index, variants: listOf(index) });

const primitive = z.object({
  attributes,
  indices: index.optional(),
  material: index.optional(),
  mode: index.max(6).default(4),
  targets: listOf(attributes),
  extensions: z.looseObject({ [VARIANTS]: z.object({ mappings: listOf(mapping) }).optional() }).optional(),
  extras,
});

const animation = z.object({
  name,
  channels: listOf(
    z.object({ sampler: index, target: z.object({ node: index.optional(), path: z.string(), extensions }) }),
  ),
  samplers: listOf(
    z.object({
      input: index,
      output: index,
      interpolation: z.enum(["LINEAR", "STEP", "CUBICSPLINE"]).default("LINEAR"),
    }),
  ),
  extras,
});

export const fileSchema = z.object({
  asset: z.object({ generator: name, copyright: name }),
  extensions: z.object({ [VARIANTS]: z.object({ variants: listOf(z.object({ name })) }).optional() }).optional(),
  extensionsUsed: listOf(z.string()),
  extensionsRequired: listOf(z.string()),
  buffers: listOf(z.object({ uri: name, byteLength: index, extensions })),
  bufferViews: listOf(bufferView),
  accessors: listOf(accessor),
  scene: index.optional(),
  scenes: listOf(z.object({ nodes: listOf(index) })),
  nodes: listOf(node),
  skins: listOf(z.object({ name, joints: z.array(index).min(1), inverseBindMatrices: index.optional() })),
  meshes: listOf(z.object({ name, primitives: listOf(primitive), weights: z.array(z.number()).optional(), extras })),
  animations: listOf(animation),
  materials: listOf(z.looseObject({ name, extensions })),
  textures: listOf(z.looseObject({ source: index.optional(), sampler: index.optional(), extensions })),
  samplers: listOf(z.looseObject({})),
  images: listOf(z.object({ name, uri: name, bufferView: index.optional(), mimeType: name })),
});

export type FileJson = z.infer<typeof fileSchema>;
export type FileNode = z.infer<typeof node>;
export type FilePrimitive = z.infer<typeof primitive>;
export type FileAnimation = z.infer<typeof animation>;
