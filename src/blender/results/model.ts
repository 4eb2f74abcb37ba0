/** The result of the `model` job. `blender-scripts/extract/protocol/model.py` is the Python side. */

import * as z from "zod";

/** Something that deforms or moves a mesh, apart from plain skinning. */
const skinFactSchema = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.enum(["preserve-volume", "bone-envelopes", "second-armature", "parented-to-bone", "moves-as-object"]),
  }),
  z.strictObject({ kind: z.literal("armature-vertex-group"), modifier: z.string() }),
  z.strictObject({
    /** On a mesh with no Armature modifier for the rig, every modifier counts as before the armature. */
    kind: z.enum(["modifier-before-armature", "modifier-after-armature"]),
    modifier: z.string(),
    /** Blender's name for the type of modifier, such as `SUBSURF`. */
    type: z.string(),
    isAnimated: z.boolean(),
  }),
  z.strictObject({
    kind: z.literal("not-parented-to-armature"),
    /** Some action keys a channel that has no safe default, such as the location of the armature object. */
    hasSavedValues: z.boolean(),
  }),
]);

const meshSchema = z.strictObject({
  id: z.string(),
  /** The name of the mesh's node in the exporter's .glb. */
  node: z.string(),
  vertexCount: z.number(),
  weightCount: z.number(),
  groups: z.array(z.string()),
  /** `reach` is how far a weight of 1 moves a vertex, in the object's units. */
  morphs: z.array(z.strictObject({ name: z.string(), reach: z.number() })),
  lostMorphs: z.array(z.string()),
  /** The facts about modifiers come first, in the order of the stack. Many of them do no harm. */
  skinFacts: z.array(skinFactSchema),
  /** The modifiers whose result this Blender does not repeat exactly. */
  unrepeatable: z.array(z.strictObject({ modifier: z.string(), cause: z.enum(["bevel", "noise"]) })),
});

export const modelSchema = z.strictObject({ meshes: z.array(meshSchema), glbBytes: z.number() });

export type SkinFact = z.infer<typeof skinFactSchema>;
export type ExportedMesh = z.infer<typeof meshSchema>;
export type ExportedModel = z.infer<typeof modelSchema>;
