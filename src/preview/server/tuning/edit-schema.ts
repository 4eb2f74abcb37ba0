import * as z from "zod";
import type { EditRequest } from "../../../format/tuning.js";
import { gameDataSchema } from "../../../spec/schema.js";

const frame = z.int().min(1).max(1_000_000);
const index = z.int().min(0);
const during = z.tuple([frame, frame]);
const name = z.string();

/** It checks the form. Whether the values are allowed is for the settings' own schema to say. */
export const editRequestSchema: z.ZodType<EditRequest> = z.strictObject({
  character: name,
  revision: z.string(),
  isConfirmed: z.boolean().optional(),
  edit: z.discriminatedUnion("kind", [
    z.strictObject({ kind: z.enum(["undo", "redo"]) }),
    z.strictObject({ kind: z.literal("window"), state: name, index, last: frame, retimes: z.boolean() }),
    z.strictObject({ kind: z.literal("actionable"), state: name, frame }),
    z.strictObject({ kind: z.literal("cancel"), state: name, index, during }),
    z.strictObject({ kind: z.literal("clip"), state: name, clip: name }),
    z.strictObject({ kind: z.literal("event"), clip: name, name, argument: name.optional(), from: frame, to: frame }),
    z.strictObject({
      kind: z.literal("hitbox"),
      state: name,
      name,
      frame,
      offset: z.tuple([z.number(), z.number(), z.number()]).optional(),
      radius: z.number().optional(),
      during: during.optional(),
      data: gameDataSchema.optional(),
    }),
  ]),
});
