import * as z from "zod";
import {
  BLEND_KINDS,
  COMPARISONS,
  type ControllerData,
  INTERRUPTERS,
  type MotionData,
  PARAMETER_TYPES,
} from "../format/controller-data.js";
import { bodyDataSchema } from "./body-data-schema.js";

const index = z.int().min(0);
const seconds = z.number().min(0);
const yes = z.literal(true).optional();

const amount = z.union([z.number(), z.looseObject({ parameter: index, from: z.number(), to: z.number() })]);

const motion: z.ZodType<MotionData> = z.union([
  z.looseObject({ clip: z.string().nullable(), speed: z.number().positive(), footIk: z.number() }),
  z.looseObject({
    blend: z.enum([...BLEND_KINDS, "choice"]),
    by: z.array(index),
    points: z.array(z.array(z.number())),
    motions: z.array(z.lazy(() => motion)),
  }),
]);

const fade = z.looseObject({
  duration: seconds,
  normalised: yes,
  inertial: yes,
  keepPhase: yes,
  interruptedBy: z.enum(INTERRUPTERS),
});

const transition = fade.extend({
  to: index,
  when: z.array(z.looseObject({ parameter: index, is: z.enum(COMPARISONS), value: z.number() })),
  exitTime: z.number().optional(),
});

const state = z.looseObject({
  name: z.string(),
  motion,
  speedBy: index.optional(),
  syncsFeet: yes,
  postures: z.array(z.looseObject({ clip: z.string(), weight: amount })),
  transitions: z.array(transition),
});

const combo = fade.extend({
  on: index,
  from: z.array(index),
  chain: z.array(index),
  window: z.string(),
  cancels: z
    .array(z.array(z.looseObject({ first: index, last: index, parameter: index.optional() })).nullable())
    .optional(),
  bufferSeconds: seconds,
  resetSeconds: seconds,
});

export const controllerDataSchema = z.looseObject({
  parameters: z.array(
    z.looseObject({
      name: z.string(),
      type: z.enum(PARAMETER_TYPES),
      default: z.number(),
      smoothSeconds: seconds.optional(),
      bufferSeconds: seconds.optional(),
    }),
  ),
  layers: z.array(
    z.looseObject({
      name: z.string(),
      additive: yes,
      weight: amount,
      mask: z.string().optional(),
      wholeBody: amount.optional(),
      start: index,
      states: z.array(state),
      any: z.array(transition),
      combos: z.array(combo),
    }),
  ),
  damageTiers: z.looseObject({ parameter: index, thresholds: z.array(z.number()) }).optional(),
  body: bodyDataSchema,
}) satisfies z.ZodType<ControllerData>;
