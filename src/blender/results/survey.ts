/** The result of the `survey` job. `blender-scripts/extract/protocol/survey.py` is the Python side. */

import * as z from "zod";

export const namedFrameSchema = z.strictObject({ name: z.string(), frame: z.number() });

const librarySchema = z.strictObject({
  name: z.string(),
  /** The library's path, as the file spells it. */
  stored: z.string(),
  /** The path at which Blender looks for the library. */
  path: z.string(),
});

const armatureSchema = z.strictObject({
  id: z.string(),
  name: z.string(),
  inScene: z.boolean(),
  parent: z.string().nullable(),
  bones: z.array(z.string()),
});

const objectSchema = z.strictObject({
  id: z.string(),
  name: z.string(),
  /** The object draws nothing. */
  isEmpty: z.boolean(),
  linked: z.boolean(),
  vertices: z.number(),
  inScene: z.boolean(),
  rendered: z.boolean(),
  parent: z.string().nullable(),
  parentBone: z.string().nullable(),
  skinnedTo: z.array(z.string()),
  /** The objects and bones that its constraints attach it to. */
  follows: z.array(z.strictObject({ object: z.string(), bone: z.string().nullable() })),
  /** The cages and hooks that its modifiers follow. */
  deformedBy: z.array(z.string()),
  /** The object shows copies of a collection, or of its own children. */
  instances: z.boolean(),
  /** The armatures that drive its shape keys, or that share an action with them. */
  shapedBy: z.array(z.string()),
});

export const surveySchema = z.strictObject({
  fps: z.number(),
  metresPerUnit: z.number(),
  markers: z.array(namedFrameSchema),
  actionCount: z.number(),
  libraries: z.array(librarySchema),
  /** The names of linked objects, meshes and actions that their library did not supply. */
  placeholders: z.array(z.string()),
  armatures: z.array(armatureSchema),
  objects: z.array(objectSchema),
});

export type NamedFrame = z.infer<typeof namedFrameSchema>;
export type Library = z.infer<typeof librarySchema>;
export type SurveyedArmature = z.infer<typeof armatureSchema>;
export type SurveyedObject = z.infer<typeof objectSchema>;
export type Survey = z.infer<typeof surveySchema>;
