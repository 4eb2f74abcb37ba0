/** The result of the `survey` job. `blender-scripts/extract/protocol/survey.py` is the Python side. */

import * as z from "zod";
import { importedTakeSchema } from "./importing.js";

export const namedFrameSchema = z.strictObject({ name: z.string(), frame: z.number() });

const librarySchema = z.strictObject({
  name: z.string(),
  /** The library's path, as the file spells it. */
  stored: z.string(),
  /** The path at which Blender looks for the library. */
  path: z.string(),
});

/** The objects and bones that constraints attach it to. */
const followsSchema = z.array(z.strictObject({ object: z.string(), bone: z.string().nullable() }));

const armatureSchema = z.strictObject({
  id: z.string(),
  name: z.string(),
  inScene: z.boolean(),
  parent: z.string().nullable(),
  parentBone: z.string().nullable(),
  /** The constraints of its top bones count too. */
  follows: followsSchema,
  bones: z.array(z.string()),
});

const objectSchema = z.strictObject({
  id: z.string(),
  name: z.string(),
  /** Blender's name for the type of object, such as `MESH` or `CAMERA`. */
  type: z.string(),
  /** The object gives no mesh. */
  isEmpty: z.boolean(),
  linked: z.boolean(),
  vertices: z.number(),
  inScene: z.boolean(),
  /** It is in a ticked collection of the scene, and not only in one that is instanced. */
  inViewLayer: z.boolean(),
  /** It renders, or a key or a driver may make it. */
  rendered: z.boolean(),
  /** It has constraints, or it or its shape keys have animation data. */
  isAnimated: z.boolean(),
  /** Even one that names no armature counts. */
  hasArmatureModifier: z.boolean(),
  parent: z.string().nullable(),
  parentBone: z.string().nullable(),
  skinnedTo: z.array(z.string()),
  follows: followsSchema,
  /** The cages and hooks that its modifiers follow. */
  deformedBy: z.array(z.string()),
  /** Its parent shows copies of it, in its place. */
  isInstanced: z.boolean(),
  /** The armatures that drive its shape keys, or that share an action with them. */
  shapedBy: z.array(z.string()),
  /** The names of the collections that it is in, at any depth. */
  collections: z.array(z.string()),
});

export const surveySchema = z.strictObject({
  fps: z.number(),
  /** How many times as long Time Stretching makes the animation. */
  timeStretch: z.number(),
  metresPerUnit: z.number(),
  markers: z.array(namedFrameSchema),
  actionCount: z.number(),
  /** Null for a .blend file. */
  takes: z.array(importedTakeSchema).nullable(),
  libraries: z.array(librarySchema),
  /** The names of linked objects, meshes and actions that their library did not supply. */
  placeholders: z.array(z.string()),
  armatures: z.array(armatureSchema),
  objects: z.array(objectSchema),
  materials: z.array(z.strictObject({ id: z.string(), name: z.string() })),
});

export type NamedFrame = z.infer<typeof namedFrameSchema>;
export type Library = z.infer<typeof librarySchema>;
export type SurveyedArmature = z.infer<typeof armatureSchema>;
export type SurveyedObject = z.infer<typeof objectSchema>;
export type Survey = z.infer<typeof surveySchema>;
