import * as z from "zod";
import { SIDES } from "../format/body-data.js";
import { DAMAGE_TIERS } from "../format/controller-data.js";

const name = z.string().min(1);
const positive = z.number().positive();
const atLeast0 = z.number().min(0);
const share = z.number().min(0).max(1);
const degrees = z.number().min(0).max(180);
const beyond = z.enum(["edge", "authored"]);
const range = z.union([
  z.strictObject({ sphere: positive }),
  z.strictObject({ disc: positive }),
  z.strictObject({ box: z.array(atLeast0).length(3) }),
]);

/** The value schemas that the body's settings share with the data that is baked from those settings. */
export const bodyValues = { name, positive, atLeast0, share, degrees, beyond, range };

/** The controller settings that adjust the pose after the layers are blended. */
export const bodyFields = {
  // The clips are optional here, so that a character can change one key of a controller that it extends.
  hits: z
    .strictObject({
      front: name.describe("The additive clip for a blow from the front."),
      back: name,
      left: name,
      right: name,
      mask: name,
      attackSeconds: positive.describe("Default: 0.08."),
      decaySeconds: positive.describe("Default: 0.45."),
      pelvis: share.describe("Multiplies the hips' share. Default: 1."),
      strengths: z.partialRecord(z.enum(DAMAGE_TIERS), atLeast0).describe("For each tier of damage."),
    })
    .partial()
    .describe("Additive reactions to blows from any side."),
  feet: z
    .strictObject({
      left: name.describe("A limb. Default: the bones between the hips and the foot."),
      right: name,
      maxStepMetres: positive.describe("How far up or down a foot follows the ground. Default: 0.5."),
      maxTiltDegrees: z.number().min(0).max(60).describe("Default: 30."),
    })
    .partial()
    .describe("Plants the feet on the ground, and holds them during a hit."),
  lookAt: z
    .strictObject({
      body: share.describe("The spine's share of the turn. Default: 0.3."),
      head: share.describe("The neck's and head's share of what is left. Default: 1, or 0.7 with eyes."),
      eyes: z.array(name).describe("Bones, which take the rest."),
      maxDegrees: degrees.describe("Default: 80."),
      seconds: positive.describe("The time to take up a target or let go. Default: 0.3."),
    })
    .partial()
    .describe("Turns the spine, head and eyes toward a point."),
  reaches: z
    .record(
      name,
      z.strictObject({
        limb: name,
        socket: name.optional().describe("What goes to the target. Default: the limb's end."),
        range: range.describe("In metres, about where the clip has the socket."),
        beyond: beyond.optional().describe("What it does out of range. Default: edge."),
        seconds: positive.optional().describe("The time to take up a target or let go. Default: 0.15."),
      }),
    )
    .describe("Limbs that move toward a target."),
  connections: z
    .record(
      name,
      z.strictObject({
        clip: name,
        window: name.optional().describe("Default: active."),
        limb: name,
        socket: name,
        to: z.union([name, z.array(name).min(1)]).describe("The other character's socket, or several in turn."),
        withinMetres: positive.optional().describe("The farthest that the socket is moved. Default: 0.3."),
        side: z.enum(SIDES).optional().describe("The side of the other character on which this one must stand."),
        sideDegrees: degrees.optional().describe("How far from that side it may stand. Default: 60."),
        seconds: positive.optional().describe("The time to ease in and out. Default: 0.1."),
      }),
    )
    .describe("Sockets that meet another character's during a window."),
};
