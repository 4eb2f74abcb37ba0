import * as z from "zod";
import { type BodyData, SIDES } from "../format/body-data.js";
import { DAMAGE_TIERS } from "../format/controller-data.js";
import { bodyValues } from "./body-schema.js";

const { name, positive, atLeast0, share, degrees, beyond, range } = bodyValues;
const node = z.int().min(0);
const limb = z.looseObject({ upper: node, middle: node, end: node, bend: z.array(z.number()).length(3) });

export const bodyDataSchema: z.ZodType<BodyData> = z.looseObject({
  hits: z
    .looseObject({
      clips: z.array(name).length(SIDES.length),
      mask: name.optional(),
      attackSeconds: positive,
      decaySeconds: positive,
      pelvis: share,
      hips: node.optional(),
      strengths: z.record(z.enum(DAMAGE_TIERS), atLeast0),
    })
    .optional(),
  feet: z.looseObject({ hips: node, legs: z.array(limb), maxStepMetres: positive, maxTiltDegrees: degrees }).optional(),
  lookAt: z
    .looseObject({
      turns: z.array(z.looseObject({ node, share })).min(1),
      eyes: z.array(node),
      maxDegrees: degrees,
      seconds: positive,
    })
    .optional(),
  reaches: z.array(z.looseObject({ name, limb, socket: node, range, beyond, seconds: positive })).optional(),
  connections: z
    .array(
      z.looseObject({
        name,
        clip: name,
        first: positive,
        last: positive,
        limb,
        socket: node,
        to: z.array(name).min(1),
        withinMetres: positive,
        side: z.enum(SIDES).optional(),
        sideDegrees: degrees,
        seconds: positive,
      }),
    )
    .optional(),
});
