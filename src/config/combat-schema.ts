import * as z from "zod";
import { duringSchema, gameDataSchema } from "../spec/schema.js";

const name = z.string().min(1);
const metres = z.number().min(-1000).max(1000);
const point = z.tuple([metres, metres, metres]);

const boxFields = {
  bone: name.describe("The bone, socket or attached object that carries it."),
  offset: point.describe("Where it starts, in metres along the bone's own axes from its head."),
  to: z.union([name, point]).describe("Where a capsule ends: at the head of another bone, or at an offset on its own."),
  shape: z
    .enum(["sphere", "capsule"])
    .describe("With no to, a capsule runs along the bone. Default: a hitbox is a sphere, and a hurtbox a capsule."),
  radius: z.number().positive().max(1000).describe("In metres."),
  data: gameDataSchema,
};

const off = z.boolean().describe("Turns the boxes of this name off. * in the name stands for any text.");
const changeFields = { ...boxFields, off, during: duringSchema };

const hitboxSchema = z
  .strictObject({ ...changeFields, group: name.describe("The hitboxes of one group hit once between them.") })
  .partial();
const hurtboxChangeSchema = z.strictObject(changeFields).partial();

export const hurtboxesSchema = z
  .record(name, z.strictObject(boxFields).partial())
  .describe("Where the character can be hit, in every state.");

export const stateBoxFields = {
  hitboxes: z
    .record(name, z.union([hitboxSchema, z.array(hitboxSchema), z.literal("off")]))
    .describe("Where the state hits. Each is on during the active windows, unless it says otherwise."),
  hurtboxes: z
    .record(name, z.union([hurtboxChangeSchema, z.array(hurtboxChangeSchema), z.literal("off")]))
    .describe("Hurtboxes to move, add or turn off in this state."),
};

/** What settings say of one box. It may change a box that is defined elsewhere, so every field is optional. */
export type BoxSettings = z.output<typeof hitboxSchema>;
