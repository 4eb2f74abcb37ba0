import * as z from "zod";
import type { CustomCheck } from "../checks/check.js";
import { PROFILES } from "../gltf/packers.js";
import type { CustomPass } from "../passes/custom-pass.js";
import { SPEC_NAMES } from "../spec/presets.js";
import { specSchema } from "../spec/schema.js";
import { sharedFields } from "./character-schema.js";
import { controllerSchema } from "./controller-schema.js";
import { dataShapesSchema } from "./data-shapes.js";
import { fbxSchema } from "./fbx-schema.js";

const text = z.string().min(1);
const code = <Run>() => z.custom<Run>((value) => typeof value === "function", "It must be a function");
const amount = z.int().min(1);

export const DEFAULT_LIMITS = {
  framesPerClip: 20_000,
  clips: 5_000,
  bones: 5_000,
  yamlBytes: 1_000_000,
  yamlAliases: 1_000,
  jobSeconds: 300,
  workerWaitSeconds: 60,
};

const limitsSchema = z
  .strictObject({
    framesPerClip: amount,
    clips: amount,
    bones: amount,
    yamlBytes: amount,
    yamlAliases: amount,
    jobSeconds: z.number().positive().max(2_000_000),
    workerWaitSeconds: z.number().positive().max(2_000_000),
  })
  .partial();

const blenderSchema = z
  .strictObject({
    executables: z.array(text).min(1).describe("Each file goes to the first of these that can open it."),
    version: text.describe('The versions allowed, as in ">=4.2 <5" or "4.3".'),
  })
  .partial();

const sharedCacheSchema = z
  .strictObject({
    location: text.describe("A folder, or s3://bucket/prefix."),
    readOnly: z.boolean().describe("Take entries, and add none. Default: false."),
    timeoutSeconds: z.number().positive().describe("How long it may go without answering. Default: 10."),
  })
  .partial();

const origin = text.refine(
  (value) => URL.canParse(value) && new URL(value).origin === value,
  "An origin is a scheme, a host and a port, with no path, as in http://localhost:5173",
);

const previewSchema = z
  .strictObject({
    port: z.int().min(0).max(65_535).describe("If it is taken, the next free one is used. Default: 5270."),
    host: text.describe("The address to serve on. Default: 127.0.0.1, this machine only."),
    origins: z.array(origin).describe("The web pages that may read the bundles and follow their changes."),
  })
  .partial();

const csharpFile = text.regex(/\.cs$/, "It must end in .cs");

const csharpSchema = z.strictObject({
  file: csharpFile,
  namespace: text
    .regex(/^[A-Za-z]\w*(\.[A-Za-z]\w*)*$/, "A namespace is words joined by dots, as in Game.Animation")
    .optional()
    .describe("Default: Clipwright."),
});

export const projectSchema = z
  .strictObject({
    ...sharedFields,
    characters: text.describe("The folder of characters. Default: characters."),
    out: text.describe("Where bundles are published. Default: out."),
    cacheDir: text.describe("Default: .clipwright/cache."),
    cacheLimitMb: z
      .number()
      .positive()
      .describe("The least used entries go when the cache passes this. Default: 2048."),
    sharedCache: z.union([text, sharedCacheSchema]).describe("A cache that machines share. Default: none."),
    spec: z.union([z.enum(SPEC_NAMES), specSchema]).describe("The game's states. Default: none."),
    specs: z.record(text, specSchema).describe("More specs, which characters choose by these names."),
    profile: z.enum(PROFILES).describe("standard is core glTF, and compact uses meshopt. Default: standard."),
    strict: z.boolean().describe("Warnings fail a character. Default: false."),
    hashedNames: z.boolean().describe("Put each file's hash in its name. Default: false."),
    fbx: fbxSchema.describe("Also write FBX files, for Unreal or Unity. Default: none."),
    jobs: amount.max(256).describe("Blenders to run at once. Default: one for each core, up to 8."),
    blender: z.union([text, z.array(text).min(1), blenderSchema]).describe("Which Blender to use."),
    scripts: z.boolean().describe("Run the scripts and Python drivers inside .blend files. Default: false."),
    addons: z.array(text).describe("Blender add-ons to turn on, by module name."),
    baseline: text.describe("The file of known findings. Default: clipwright-baseline.json."),
    customChecks: z
      .array(
        z.strictObject({
          code: z.string().regex(/^[a-z][a-z\d-]*$/, "A code is lower case with dashes"),
          run: code<CustomCheck["run"]>(),
        }),
      )
      .describe("The project's own checks."),
    passes: z
      .array(z.strictObject({ name: text, run: code<CustomPass["run"]>() }))
      .describe("The project's own passes, in order."),
    controllers: z.record(text, controllerSchema).describe("Controllers that characters share, by name."),
    events: z
      .union([z.array(text), z.record(text, z.union([z.literal(true), z.array(z.union([text, z.number()]))]))])
      .describe("The events that clips may have, each with its arguments or true for any. Default: any event."),
    data: dataShapesSchema.describe("The fields of the game's data on states, windows and boxes. Default: any JSON."),
    types: text
      .regex(/\.[cm]?ts$/, "It must end in .ts")
      .describe("A TypeScript file to write the characters' names to. Default: none."),
    csharp: z.union([csharpFile, csharpSchema]).describe("A C# file to write names and frame data to. Default: none."),
    preview: previewSchema.describe("The preview's server."),
    limits: limitsSchema.describe("Sizes past which input is refused."),
  })
  .partial();

/** What `pipeline.config.ts` exports. See docs/settings.md. */
export type Config = z.input<typeof projectSchema>;
export type Limits = typeof DEFAULT_LIMITS;

/** Adds TypeScript types to a config. The config is validated later, when a command loads it. */
export function defineConfig(config: Config): Config {
  return config;
}
