/** The results of the jobs that play a take. `blender-scripts/extract/protocol/sampling.py` is the Python side. */

import * as z from "zod";

/** A driver that Blender has failed to run. */
export const invalidDriverSchema = z.strictObject({
  ownerName: z.string(),
  path: z.string(),
  expression: z.string(),
  /** The expression is not a simple one, so Blender runs it only with scripts on. */
  needsPython: z.boolean(),
  /** The driven property changes only how the rig looks in the viewport. */
  isCosmetic: z.boolean(),
  /** The driven property is a material's, or an object's visibility, so it moves nothing. */
  onlyShows: z.boolean(),
});

export const sampleResultSchema = z.strictObject({
  /** The bones that kept moving, however often Blender evaluated one frame. */
  unsettled: z.array(z.string()),
  failedDrivers: z.array(invalidDriverSchema),
  /** The names of the materials that have an animated factor above 1 on some frame. */
  clippedMaterials: z.array(z.string()),
});

export const skinResultSchema = z.strictObject({
  /** For each frame, the number of vertices that each mesh has in the payload. */
  vertexCounts: z.array(z.array(z.number())),
  /** For each frame, a checksum of the vertices that the faces of each mesh join. */
  faceChecksums: z.array(z.array(z.number())),
  /** For each bone, its number of segments, or 0 if it is not bendy. */
  segmentCounts: z.array(z.number()),
});

export const colorsResultSchema = z.strictObject({ probeCount: z.number() });

export const actionsResultSchema = z.strictObject({
  /** For each action, the bone that its keys leave furthest from its given place. The distance is in Blender's units. */
  misses: z.array(z.strictObject({ bone: z.string(), distance: z.number() })),
});

export type InvalidDriver = z.infer<typeof invalidDriverSchema>;
