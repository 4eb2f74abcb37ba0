import * as z from "zod";

const name = z.string().min(1);
const frame = z.int().min(1);
const yes = z.boolean();
const range = z.tuple([frame, frame]);

const poseOfState = z.union([name, z.strictObject({ state: name, frame: z.union([frame, z.literal("last")]) })]);

/** What a state's motion must do. Each rule turns on one check. See docs/checks.md. */
export const rulesSchema = z
  .strictObject({
    from: z.array(poseOfState).describe("Poses that the clip may start on. A state alone means any frame of it."),
    to: z.array(poseOfState).describe("Poses that it may end on. A state alone means its frame 1. Default: next."),
    snaps: yes.describe("It is meant to jump away from its first pose."),
    sameOpening: z.strictObject({ as: name, frames: frame }).describe("Its first frames are another state's."),
    usualFrames: range.describe("Its usual length."),
    usualWindows: z.record(name, range).describe("The usual length of its first window of a name."),
    facesForward: z.enum(["start", "end"]).describe("When it must face forward."),
    turnsToward: name.describe("The value, left or right, that says which of its own sides it turns through."),
    inPlace: yes.describe("Code moves the character, so the clip must not."),
    endsOnOrigin: yes.describe("It ends standing on the origin."),
    hangsBelowOrigin: yes.describe("The body is below the origin."),
    staysAbove: name.describe("It sinks no lower than it starts, or than this state."),
    touches: z
      .strictObject({ side: z.enum(["wall", "ceiling"]), box: name })
      .describe("It starts against a side of the box that a value gives."),
    staysCentred: yes.describe("It turns about a fixed point."),
    liesFaceUp: yes.describe("It lies on its back."),
    lowestOnFrame: frame.describe("The frame on which the hips are lowest."),
    asTallAs: name.describe("The head stays near its height in this state."),
    staysNear: name.describe("The body stays near this state's first pose."),
    mostlyLimbs: yes.describe("The limbs move, and the body little."),
    fitsIn: name.describe("The value that gives the box that it must fit in."),
    plantsFeet: yes.describe("Feet on the ground do not slide."),
  })
  .partial();

export type Rules = z.input<typeof rulesSchema>;
export type PoseOfState = z.input<typeof poseOfState>;

export function stateOf(pose: PoseOfState): string {
  return typeof pose === "string" ? pose : pose.state;
}

/** Every state whose clip these rules compare the motion with. */
export function statesNamedIn({ from = [], to = [], sameOpening, staysAbove, asTallAs, staysNear }: Rules): string[] {
  return [...from, ...to, sameOpening?.as, staysAbove, asTallAs, staysNear].flatMap((pose) =>
    pose ? [stateOf(pose)] : [],
  );
}

/** Removes the rules that refer to a removed state. */
export function namingOnly(stays: (state: string) => boolean, rules: Rules): Rules {
  const kept = Object.entries(rules).flatMap(([key, rule]): [string, unknown][] => {
    if (key === "from" || key === "to") return [[key, rules[key]?.filter((pose) => stays(stateOf(pose)))]];
    return statesNamedIn({ [key]: rule }).every(stays) ? [[key, rule]] : [];
  });
  return Object.fromEntries(kept);
}
