/** The results of the jobs that read the model. `blender-scripts/extract/protocol/model.py` is the Python side. */

import * as z from "zod";

/** Something that deforms or moves a mesh, apart from plain skinning. */
export const skinFactSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.enum([
      "preserve-volume",
      "bone-envelopes",
      "second-armature",
      "unusual-armature",
      "parented-to-bone",
      "moves-as-object",
      "not-parented-to-armature",
      "animated-data",
      "animated-shape-keys",
      "instances",
    ]),
  }),
  z.strictObject({ kind: z.literal("armature-vertex-group"), modifier: z.string() }),
  z.strictObject({
    /** On a mesh with no Armature modifier for the rig, every modifier counts as before the armature. */
    kind: z.enum(["modifier-before-armature", "modifier-after-armature"]),
    modifier: z.string(),
    /** Blender's name for the type of modifier, such as `SUBSURF`. */
    type: z.string(),
    isAnimated: z.boolean(),
    /** It is given another object, a texture or a node group. */
    readsOthers: z.boolean(),
  }),
]);

/** A UV map, a colour attribute or another attribute. */
const layerSchema = z.strictObject({
  name: z.string(),
  /** `UV`, or Blender's name for the type of attribute. */
  type: z.string(),
  /** The layer has a value for each vertex. Otherwise it has one for each corner of a face. */
  perVertex: z.boolean(),
  width: z.number(),
});

/** All that the export of materials needs to know of a mesh. Moving, adding or painting vertices does not change it. */
const layoutSchema = z.strictObject({
  object: z.string(),
  /** The id of the material in each slot. */
  materials: z.array(z.string().nullable()),
  usedSlots: z.array(z.number()),
  /** The ids of the materials of those instances whose own axes are not the object's. */
  onMovedInstances: z.array(z.string()),
  layers: z.array(layerSchema),
  activeUv: z.string().nullable(),
  renderedUv: z.string().nullable(),
  activeColor: z.string().nullable(),
  renderedColor: z.string().nullable(),
  hasLooseEdges: z.boolean(),
  hasLooseVertices: z.boolean(),
});

export const meshSchema = z.strictObject({
  counts: z.strictObject({
    vertices: z.number(),
    weights: z.number(),
    corners: z.number(),
    triangles: z.number(),
    looseEdges: z.number(),
    looseVertices: z.number(),
  }),
  layout: layoutSchema,
  hasTangents: z.boolean(),
  /** The bone that deforms each vertex group. */
  groups: z.array(z.string()),
  /** Its instances and hair were left out, because they have too many vertices. */
  hasTooManyPieces: z.boolean(),
  /** The modifiers whose result this Blender does not repeat exactly. */
  unrepeatable: z.array(z.strictObject({ modifier: z.string(), cause: z.enum(["bevel", "noise"]) })),
});

export const shapeKeySchema = z.strictObject({
  /** With this shape key, a modifier gives the mesh another number of vertices. */
  isLost: z.boolean(),
  /** How far a weight of 1 moves a vertex, in the object's units. */
  reach: z.number(),
  vertexCount: z.number(),
  cornerCount: z.number(),
});

/** Says how to fill one primitive of the exported swatch from the real mesh. */
const primitivePlanSchema = z.strictObject({
  /** The primitive's index in the swatch's mesh. */
  primitive: z.number(),
  /** The material slots whose faces it draws. */
  slots: z.array(z.number()),
  /** It draws only the faces in this UDIM tile of a UV layer. */
  tile: z.strictObject({ layer: z.number(), u: z.number(), v: z.number() }).nullable(),
  /** Each glTF attribute, with the layer of each of its components. Null stands for 1. Normals and tangents have none. */
  attributes: z.array(z.strictObject({ name: z.string(), layers: z.array(z.number().nullable()) })),
});

/** How the exporter makes a texture from images. */
const recipeSchema = z.strictObject({
  fills: z.array(
    z.strictObject({
      channel: z.number(),
      /** The name of the exporter's class for this way of filling a channel. */
      kind: z.enum(["FillImage", "FillImageRGB2BW", "FillWhite", "FillWith"]),
      image: z.string().nullable(),
      sourceChannel: z.number().nullable(),
      value: z.number().nullable(),
    }),
  ),
  mimeType: z.string(),
  quality: z.number().nullable(),
});

/** By their pointers within a glTF material, such as `emissiveFactor`. */
const materialValuesSchema = z.record(z.string(), z.array(z.number()));

/** What has to be added to the exporter's description of a material. */
const lookSchema = z.strictObject({
  material: z.string(),
  name: z.string(),
  values: materialValuesSchema,
  /** Null if the exporter's own is right. */
  alphaMode: z.string().nullable(),
  isUnlit: z.boolean(),
  /** What glTF can only come near to. One that names an extension is carried if the exporter has written that. */
  approximations: z.array(
    z.strictObject({
      kind: z.enum(["view", "shader", "input", "pattern", "sequence", "instance"]),
      name: z.string(),
      unlessExtension: z.string().nullable(),
    }),
  ),
  /** Present if some input has to be baked. The digest covers the material, but not what its images hold. */
  bake: z.strictObject({ digest: z.string(), images: z.array(z.string()), readsMeshes: z.boolean() }).nullable(),
});

export const bakeSchema = z.strictObject({
  textures: z.array(
    z.strictObject({
      /** Where a glTF material has the texture, such as `emissiveTexture`. */
      pointer: z.string(),
      bytes: z.number(),
      mimeType: z.string(),
      /** It is empty for the UV map that renders use, and null for the atlas that was made for the bake. */
      uvMap: z.string().nullable(),
      /** As an Image Texture node names them. */
      extension: z.string(),
      interpolation: z.string(),
    }),
  ),
  /** These replace the look's values. An input that turned out to be one colour is now in its factor. */
  values: materialValuesSchema,
  /** For each of the job's objects, the number of its UVs in the atlas. It is empty if there is no atlas. */
  atlasCorners: z.array(z.number()),
});

export const materialsSchema = z.strictObject({
  looks: z.array(lookSchema),
  /** In the order of the job's meshes. `mesh` is the swatch's index in the exported file. */
  meshes: z.array(z.strictObject({ mesh: z.number(), primitives: z.array(primitivePlanSchema) })),
  /** For each image of the exported file, how to make it. Null if the file holds the image itself. */
  recipes: z.array(recipeSchema.nullable()),
  /** The unread images whose content turned out to matter. If there are any, the result is of no use. */
  neededImages: z.array(z.string()),
});

export const textureSchema = z.strictObject({ unreadableImages: z.array(z.string()) });

export type SkinFact = z.infer<typeof skinFactSchema>;
export type MeshLayout = z.infer<typeof layoutSchema>;
export type MeshResult = z.infer<typeof meshSchema>;
export type ShapeKeyResult = z.infer<typeof shapeKeySchema>;
export type PrimitivePlan = z.infer<typeof primitivePlanSchema>;
export type TextureRecipe = z.infer<typeof recipeSchema>;
export type LookFacts = z.infer<typeof lookSchema>;
export type BakeResult = z.infer<typeof bakeSchema>;
export type MaterialsResult = z.infer<typeof materialsSchema>;
