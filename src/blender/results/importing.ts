/** What Blender says about a file that it imports. `blender-scripts/extract/protocol/importing.py` is the Python side. */

import * as z from "zod";

export const importedTakeSchema = z.strictObject({
  /** As the file has it. A BVH file's is empty. */
  name: z.string(),
  /** Frames of the file's own rate, where 0 is its time 0. */
  first: z.number(),
  last: z.number(),
  /** The ids of its actions, one for each thing that it animates. */
  actions: z.array(z.string()),
  /** The animated properties that were not imported, such as `Skin: DiffuseColor`. */
  unread: z.array(z.string()),
  /** The nodes that more than one of its layers animate. Only the first layer was imported. */
  layered: z.array(z.string()),
  /** The nodes that should ignore the scale that their parent has in it, and do not. */
  unscaled: z.array(z.string()),
});

export const IMPORT_REFUSALS = [
  z.strictObject({ kind: z.literal("import-failed"), error: z.string() }),
  /** `found` is null at the end of the file. */
  z.strictObject({ kind: z.literal("unexpected-text"), line: z.number(), found: z.string().nullable() }),
  z.strictObject({ kind: z.literal("wrong-frame-count"), stated: z.number(), found: z.number() }),
  z.strictObject({ kind: z.literal("too-many-bones"), bones: z.number(), limit: z.number() }),
  z.strictObject({ kind: z.literal("take-too-long"), take: z.string(), frames: z.number(), limit: z.number() }),
] as const;

export type ImportedTake = z.infer<typeof importedTakeSchema>;
