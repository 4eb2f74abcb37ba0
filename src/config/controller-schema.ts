import * as z from "zod";
import {
  BLEND_KINDS,
  type BlendKind,
  DAMAGE_TIERS,
  type DamageTier,
  INTERRUPTERS,
  PARAMETER_TYPES,
} from "../format/controller-data.js";
import { bodyFields } from "./body-schema.js";

const name = z.string().min(1);
// These names are used in conditions, so each is one word. A name that starts with a digit could also lose its place in
// the order of keys.
const word = z.string().regex(/^[\p{L}_][\p{L}\p{N}_]*$/u, "It must be one word, and not start with a digit");
const seconds = z.number().min(0);
const share = z.number().min(0).max(1);
const parameterType = z.enum(PARAMETER_TYPES);

const parameterSchema = z.union([
  parameterType,
  z.strictObject({
    type: parameterType,
    default: z.union([z.number(), z.boolean()]).optional(),
    smoothSeconds: seconds.optional().describe("For a float: the time in which it goes 95% of the way to a new value."),
    bufferSeconds: seconds.optional().describe("For a trigger: how long it waits to be used. Default: until it is."),
  }),
]);

const amountSchema = z
  .union([share, name, z.strictObject({ by: name, from: z.number(), to: z.number() })])
  .describe("From 0 to 1: a number, a parameter, or a parameter with the values at which it gives 0 and 1.");

export interface MotionFields {
  clip?: string;
  mirror?: boolean;
  speed?: number;
  footIk?: number | boolean;
  blend?: BlendKind | "choice";
  by?: string | [string, string];
  motions?: (MotionFields & { at: number | [number, number] })[];
  tiers?: Partial<Record<DamageTier, string | MotionFields>>;
}

const motionFields = {
  clip: name
    .optional()
    .describe("A clip, or a state of the spec. With no clip, blend or tiers, the layers below show."),
  mirror: z.boolean().optional().describe("Play the mirror image."),
  speed: z.number().positive().optional().describe("Default: 1."),
  footIk: z.union([share, z.boolean()]).optional().describe("How much the feet are planted. Default: 1."),
  blend: z
    .enum([...BLEND_KINDS, "choice"])
    .optional()
    .describe("How motions are mixed. choice plays one of them."),
  by: z
    .union([name, z.tuple([name, name])])
    .optional()
    .describe("The blend's parameter, or its two."),
  motions: z
    .lazy((): z.ZodType<MotionFields["motions"], MotionFields["motions"]> => z.array(pointSchema).min(1))
    .optional(),
  tiers: z
    .lazy(
      (): z.ZodType<MotionFields["tiers"], MotionFields["tiers"]> =>
        z.partialRecord(z.enum(DAMAGE_TIERS), z.union([name, motionSchema])),
    )
    .optional()
    .describe("A motion for each tier of damage. One that is left out has that of the tier below."),
};
const motionSchema = z.strictObject(motionFields);
const pointSchema = z.strictObject({ ...motionFields, at: z.union([z.number(), z.tuple([z.number(), z.number()])]) });

const fadeFields = {
  seconds: seconds.optional().describe("How long it takes. Default: 0.15."),
  share: seconds.optional().describe("How long it takes, in lengths of the state that is left."),
  inertial: z.boolean().optional().describe("Switch at once, and smooth the jump away."),
  keepPhase: z.boolean().optional().describe("Start as far through the cycle as the state that is left."),
  interruptedBy: z.enum(INTERRUPTERS).optional().describe("Whose transitions may interrupt it. Default: destination."),
};

const transitionSchema = z.strictObject({
  to: name,
  when: z
    .union([name, z.array(name)])
    .optional()
    .describe('Conditions that must all hold, as in "speed > 0.1".'),
  exitTime: z
    .number()
    .positive()
    .optional()
    .describe("In lengths of the state. Default: none, or 1 with no conditions."),
  ...fadeFields,
});

const comboSchema = z.strictObject({
  on: name.describe("The trigger."),
  chain: z.array(name).min(1).describe("The attacks' states, in order."),
  from: z.array(name).optional().describe("The states that it starts from. Default: the layer's start."),
  window: name.optional().describe("The window from which the next attack may start. Default: recovery."),
  bufferSeconds: seconds.optional().describe("How long a press waits for its chance. Default: 0.3."),
  resetSeconds: seconds.optional().describe("How long after an attack the chain may go on. Default: 0.5."),
  ...fadeFields,
});

const stateSchema = z.strictObject({
  ...motionFields,
  speedBy: name.optional().describe("A parameter that multiplies its speed."),
  sync: z.enum(["time", "feet"]).optional().describe("What keeps its clips in step. Default: time."),
  postures: z.record(name, amountSchema).optional().describe("Additive clips over it, each with its weight."),
  transitions: z.array(transitionSchema).optional().describe("The first that is due is taken."),
});

const layerSchema = z.strictObject({
  mode: z.enum(["override", "additive"]).optional().describe("Default: override."),
  weight: amountSchema.optional(),
  mask: name.optional(),
  wholeBody: amountSchema.optional().describe("How far it also covers what its mask leaves out."),
  start: name.optional().describe("Default: the first state."),
  states: z.record(word, z.union([name, stateSchema])).describe("A name alone is a clip."),
  any: z.array(transitionSchema).optional().describe("Transitions from any state."),
  combos: z.array(comboSchema).optional(),
});

export const controllerSchema = z
  .strictObject({
    parameters: z.record(word, parameterSchema),
    layers: z.record(word, layerSchema).describe("From the bottom up."),
    damageTiers: z
      .strictObject({ by: name, light: z.number(), normal: z.number(), hard: z.number(), dramatic: z.number() })
      .describe("The parameter that is damage, and the least of each tier."),
    ...bodyFields,
  })
  .partial();

/** A character can name one of the config's controllers, extend one, or define its own. */
export const characterControllerSchema = z.union([
  name,
  controllerSchema.extend({ extends: name.optional().describe("A controller of the config, to start from.") }),
]);

export type ControllerSettings = z.output<typeof controllerSchema>;
export type LayerSettings = z.output<typeof layerSchema>;
export type StateSettings = z.output<typeof stateSchema>;
export type TransitionSettings = z.output<typeof transitionSchema>;
export type ComboSettings = z.output<typeof comboSchema>;
export type AmountSettings = z.output<typeof amountSchema>;
