import * as z from "zod";
import { HIT_DIRECTIONS, PLAY_KINDS, SCENERY_KINDS } from "../format/character-data.js";
import type { GameData } from "../format/combat-data.js";
import { rulesSchema } from "./rules.js";

const frames = z.int().min(1).max(1_000_000);
const name = z.string().min(1);
const flags = z.array(name);

const WINDOW_OPTIONS = ["flags", "clipFrames"];

/** `{ startup: 3 }`: the one key that is not an option is the window's name. */
export interface WindowSpec {
  flags?: string[];
  /** How many clip frames the window plays, where that is not its own length. */
  clipFrames?: number;
  [name: string]: number | string[] | undefined;
}

export function windowNames(window: object): string[] {
  const names = Object.keys(window).filter((key) => !WINDOW_OPTIONS.includes(key));
  // A window may itself be named data.
  const isName = (key: string): boolean =>
    key !== "data" || (names.length === 1 && frames.safeParse((window as WindowSpec).data).success);
  return names.filter(isName);
}

export function windowData(window: WindowSpec): GameData | undefined {
  return windowNames(window).includes("data") ? undefined : window.data;
}

export const gameDataSchema = z.json().describe("The game's own JSON, which is passed on.") as z.ZodType<
  GameData,
  GameData
>;

export const duringSchema = z
  .union([
    name,
    frames,
    z.tuple([frames, frames]).refine(([first, last]) => first <= last, "The first frame must not come after the last"),
  ])
  .describe("A window's name, one state frame, or the first and the last.");
export type During = z.output<typeof duringSchema>;

const cancelSchema = z.strictObject({
  during: duringSchema,
  into: z.array(name).min(1).describe("The states that may start."),
  when: name.optional().describe("The game's word for a condition, such as hit."),
});

const windowSchema = z
  .object({
    flags: flags.optional().describe("What holds during the window, such as invulnerable."),
    clipFrames: frames.optional().describe("How many clip frames it plays, if not its own length."),
    data: gameDataSchema.optional(),
  })
  .catchall(frames)
  .refine((window) => windowNames(window).length === 1, "A window is one name and its length, as in { startup: 3 }")
  .describe("A name and a length in frames, as in { startup: 3 }.") as z.ZodType<WindowSpec, WindowSpec>;

const nextState = z.union([name, z.strictObject({ state: name, frame: frames })]);

/** The fields of a state that a spec sets and a character may override. */
export const stateFields = {
  play: z.enum(PLAY_KINDS).describe("How the clip is played."),
  clip: name.describe("The clip, if it is not named after the state."),
  air: name.describe("The clip to play in the air, if it is not <Clip>_Air."),
  fallback: name.nullable().describe("The state whose clip stands in for a missing one. null for none."),
  frames: frames.describe("The state's length. By default, that of its windows."),
  windows: z.array(windowSchema).describe("Consecutive windows, from frame 1."),
  actionable: frames.describe("The first frame on which the player may act."),
  iasa: frames.describe("The frame from which an attack can be interrupted."),
  flags: flags.describe("Passed on to the game."),
  next: z.array(nextState).describe("The states that may follow, the usual one first."),
  landing: name.describe("An attack's own landing clip."),
  landingLag: z.int().min(0).describe("An attack's landing lag, in frames."),
  startsBackward: z.boolean().describe("The clip starts facing backward, and the game flips the facing."),
  cancels: z.array(cancelSchema).describe("On which frames the state may be cut short, and by which states."),
  data: gameDataSchema,
};

const specOnlyFields = {
  rules: rulesSchema.describe("What the motion must do."),
  aliases: z.array(name).describe("Other names that an action for this state may have."),
  framesFrom: name.describe("The character's value that gives the length."),
  leadIn: frames.describe("Frames of a loop that play once."),
  stretch: z
    .strictObject({ to: name, times: z.number().positive().optional(), clipShare: z.number().gt(0).max(1).optional() })
    .describe("The length that the clip is scaled to."),
  lasts: z.strictObject({ min: frames.optional(), max: frames.optional() }).describe("Lengths that the game may give."),
  scenery: z.enum(SCENERY_KINDS).describe("What it is played against. Default: what it touches, or a floor."),
  onLanding: z.array(name).describe("The states that landing leads to."),
  cues: z.record(name, frames).describe("Things that the game does on a fixed frame."),
  defaultWindows: z.boolean().describe("The windows are only a default, which a character's own replace."),
  conditionalWindows: z.array(windowSchema).describe("Windows after the state's end, entered when the game says."),
  flagUntil: z
    .strictObject({ flag: name, window: name, which: z.enum(["first", "last"]) })
    .describe("Sets a flag on every window up to the first or last one of a name."),
};

const stateChanges = z.strictObject({ ...stateFields, ...specOnlyFields }).partial();
const stateSchema = stateChanges.extend({
  play: stateFields.play,
  when: z.record(name, stateChanges).optional().describe("Changes that apply to characters with a flag value set."),
});

const valueSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.enum(["frames", "number", "size"]) }),
  z.strictObject({ type: z.literal("bone"), required: z.boolean().optional() }),
  z.strictObject({ type: z.literal("flag") }),
  z.strictObject({ type: z.literal("choice"), choices: z.array(name).min(1) }),
]);

export const specSchema = z.strictObject({
  name,
  fps: z.number().positive().max(1000).optional(),
  synonyms: z.record(name, name).optional(),
  values: z.record(name, valueSchema).optional(),
  bones: z.array(name).optional(),
  thresholds: z.record(name, z.number().min(0)).optional(),
  hitReactions: z
    .array(
      z.strictObject({
        state: name,
        maxFrames: frames.optional(),
        direction: z.enum(HIT_DIRECTIONS).optional(),
        grounded: z.boolean().optional(),
      }),
    )
    .optional(),
  fidgets: z.strictObject({ during: name, afterFrames: frames, states: z.array(name).min(1) }).optional(),
  states: z.record(name, stateSchema),
});

export type StateSpec = z.input<typeof stateSchema>;

/** A game's states, as data. See docs/specs.md. */
export type Spec = z.input<typeof specSchema>;
