import * as z from "zod";
import { LEVELS } from "../checks/levels.js";
import { BODY_PARTS, type BodyPart } from "../clip/body-parts.js";
import { MASK_PRESETS } from "../passes/make-mask.js";
import { ROOT_MODES } from "../passes/take-root-motion.js";
import { SPEC_NAMES } from "../spec/presets.js";
import { stateFields } from "../spec/schema.js";
import { budgetsSchema } from "./budget-settings.js";
import { hurtboxesSchema, stateBoxFields } from "./combat-schema.js";
import { characterControllerSchema } from "./controller-schema.js";
import { exportSchema } from "./export-settings.js";
import { costumesSchema, palettesSchema } from "./wardrobe-schema.js";

const name = z.string().min(1);
const names = z.array(name);

const namesSchema = z
  .strictObject({
    rename: z.record(name, name).describe('From an action\'s name to a clip\'s, as in { "Hero_*": "*" }.'),
    include: names.describe("If given, only these actions become clips. * stands for any text."),
    exclude: names.describe("Actions that are not clips."),
    prefixes: names.describe("More prefixes to ignore when matching actions to states."),
  })
  .partial();

const levels = z.record(name, z.enum(LEVELS)).describe("The level of a finding, by its code.");

/** The settings that both a project and a character can have. The character's value wins. */
export const sharedFields = {
  checks: levels,
  body: z
    .strictObject(Object.fromEntries(BODY_PARTS.map((part) => [part, name])) as Record<BodyPart, typeof name>)
    .partial()
    .describe("The bones of body parts that are not recognised by name."),
  export: exportSchema.describe("What goes into the model."),
  names: namesSchema.describe("Which actions become clips, and under what names."),
  layout: z
    .enum(["auto", "actions", "tracks", "markers"])
    .describe("Whether clips are actions, NLA tracks, or stretches between timeline markers. Default: auto."),
  retime: z
    .enum(["duration", "frames"])
    .describe("For a file at another frame rate: keep its duration, or its frame numbers. Default: duration."),
  toleranceMm: z.number().min(0.01).max(1000).describe("How far a bone may be from Blender's. Default: 0.5."),
  budgetMb: z.number().positive().describe("The most that its published files may weigh together. Default: no limit."),
  packs: z
    .record(
      z.string().regex(/^[A-Za-z][\w-]*$/, "A pack's name starts with a letter, and has only letters, digits, _ and -"),
      names,
    )
    .describe("Clips that a game loads later, by the name of their pack. * stands for any text."),
  budgets: budgetsSchema.describe("The most that it may cost to draw."),
  unkeyed: z
    .record(name, z.union([z.number(), z.boolean()]))
    .describe("Values for channels that only some actions key."),
};

const eventSchema = z.strictObject({
  name,
  frame: z.int().min(1).describe("In clip frames."),
  argument: z.union([z.string(), z.number()]).optional(),
});
const events = z.array(eventSchema).describe("Events, in place of markers of the same names.");

const rootMode = z.enum(ROOT_MODES);
/** The settings that a derived clip takes from its source clip. */
const SOURCE_KEYS = ["action", "tracks", "range", "file", "turn", "loop", "leadIn"] as const;

const clipSchema = z
  .strictObject({
    action: name.describe("Make the clip from this action."),
    tracks: names.min(1).describe("Make the clip from these NLA tracks, played together."),
    range: z
      .tuple([z.number(), z.number()])
      .refine(([first, last]) => first <= last, "The first frame must not come after the last")
      .describe("First and last Blender frame. Alone, it cuts the clip from the timeline."),
    file: name.describe("The file that action, tracks or range refers to, where there are several."),
    turn: z.number().describe("Degrees by which a library's clip is turned to the character's left."),
    loop: z
      .union([z.boolean(), z.enum(["open", "closed"])])
      .describe("Whether it loops. closed: the last pose repeats the first. open: it does not."),
    leadIn: z.int().min(0).describe("Frames of the loop that play once."),
    events,
    checks: levels,
    from: name.describe("Make the clip from this other clip, which is kept."),
    mirror: z.boolean().describe("Swap left and right in the clip that from names."),
    additive: z
      .union([z.enum(["rest", "first"]), z.strictObject({ clip: name, frame: z.int().min(1) })])
      .describe("Store differences from the rest pose, the first frame, or a frame of a clip."),
    rootMotion: z
      .union([
        rootMode,
        z
          .strictObject({ from: z.enum(["root", "hips"]), x: rootMode, y: rootMode, z: rootMode, yaw: rootMode })
          .partial(),
      ])
      .describe("What becomes of the clip's travel. One word stands for x, z and yaw."),
    footsteps: z.boolean().describe("Find foot contacts, sync markers and footstep events."),
  })
  .partial()
  .refine((clip) => !(clip.action && clip.tracks), "A clip comes from an action or from tracks, not both")
  .superRefine((clip, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    if (clip.mirror && clip.from === undefined) refuse("mirror", "it needs from, to name the clip that is mirrored");
    for (const key of SOURCE_KEYS.filter((other) => clip.from !== undefined && clip[other] !== undefined))
      refuse(key, `the clip is made from "${clip.from}", so set it there`);
  });

const maskSchema = z.union([z.enum(MASK_PRESETS), z.strictObject({ bones: z.record(name, z.number().min(0).max(1)) })]);

const sourceSchema = z.strictObject({
  file: name.describe("A .blend, .glb, .gltf, .fbx or .bvh file or a glob, relative to the character's folder."),
  armature: name.optional().describe("The character's armature in that file."),
  relativeTo: z
    .strictObject({ armature: name.optional(), bone: name })
    .optional()
    .describe("Make poses relative to a bone of the other armature, as for the victim of a throw."),
  useModelRig: z.boolean().optional().describe("Play the file's actions on the model's rig, not on the file's own."),
  retarget: z.boolean().optional().describe("Fit the file's clips to the character's skeleton. Default: false."),
  bones: z
    .record(name, name.nullable())
    .optional()
    .describe("Corrects the map for retarget: a bone of the character, and the file's bone that it follows, or null."),
});

const size = z.strictObject({ width: z.number().positive(), height: z.number().positive() });

export const VALUE_SCHEMAS = {
  frames: z.int().min(1),
  number: z.number(),
  bone: name,
  size,
  flag: z.boolean(),
};

const stateSchema = z.strictObject({ ...stateFields, ...stateBoxFields, events }).partial();

const sharedFile = name.regex(/\.ya?ml$/i, "It must be the path of a .yaml or .yml file");

export const extendsSchema = z
  .union([sharedFile, z.array(sharedFile)])
  .describe("Shared settings files to start from, relative to this file. A later one goes over an earlier one.");

export const characterSchema = z
  .strictObject({
    $schema: z.string(),
    extends: extendsSchema,
    spec: name.meta({ description: "Its states: a preset, or one of the config's specs.", examples: SPEC_NAMES }),
    ...sharedFields,
    model: name.describe("The file that holds the mesh, where several could."),
    sources: z.array(z.union([name, sourceSchema])).describe("More animation files, or options for some."),
    costumes: costumesSchema.describe("Sets of meshes that a game can switch between."),
    palettes: palettesSchema.describe("For each palette, the material or the colour that stands in for a material."),
    clips: z.record(name, clipSchema).describe("Settings of single clips."),
    masks: z.record(name, maskSchema).describe("Weights for layers: a preset, or bones, each with its subtree."),
    sockets: z
      .record(name, name)
      .describe("Points that things attach to: a bone, or an empty that is parented to one."),
    limbs: z.record(name, z.strictObject({ from: name, to: name })).describe("Chains of bones, with their reach."),
    hurtboxes: hurtboxesSchema,
    controller: characterControllerSchema.describe("Its layers, blend trees, hit reactions and IK."),
    values: z
      .record(name, z.union([z.number(), z.boolean(), z.string(), size]))
      .describe("The character's numbers, as the spec lists them."),
    states: z.record(name, stateSchema).describe("Changes to the spec's states."),
    attacks: z.record(name, stateSchema).describe("The character's attacks and their frame data."),
  })
  .partial();

export type CharacterFile = z.output<typeof characterSchema>;
export type SharedSettings = Pick<CharacterFile, keyof typeof sharedFields>;
export type ClipSettings = z.output<typeof clipSchema>;
export type SourceSettings = z.output<typeof sourceSchema>;
