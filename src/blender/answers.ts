/**
 * The schemas of everything that a worker can send. `blender-scripts/extract/protocol/answers.py` is the Python side.
 * Import this file with `import()`, so that a build with nothing to do does not spend time making the schemas.
 */

import * as z from "zod";
import { IMPORT_REFUSALS } from "./results/importing.js";
import { inspectionSchema } from "./results/inspection.js";
import { bakeSchema, materialsSchema, meshSchema, shapeKeySchema, textureSchema } from "./results/model.js";
import { actionsResultSchema, colorsResultSchema, sampleResultSchema, skinResultSchema } from "./results/sampling.js";
import { surveySchema } from "./results/survey.js";

const failedAddonSchema = z.strictObject({
  name: z.string(),
  /** The installed modules that the name could mean. */
  modules: z.array(z.string()),
  /** The error that Python raised, if the name means just one module. */
  error: z.string().nullable(),
});

export const greetingSchema = z.strictObject({
  version: z.string(),
  build: z.string(),
  binary: z.string(),
  hasNumpy: z.boolean(),
  hasExporter: z.boolean(),
  failedAddons: z.array(failedAddonSchema),
  /** Blender's own temporary folder, which it removes when it ends. */
  tempFolder: z.string(),
});

/** Why a worker would not do a job. Each `error` is the text that Blender raised. */
export const refusalSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("unknown-job"), job: z.string() }),
  /** `path` is the path that Blender opened, which may be that of a temporary copy. */
  z.strictObject({ kind: z.literal("unreadable-file"), path: z.string(), error: z.string() }),
  z.strictObject({
    kind: z.literal("unknown-exporter-options"),
    options: z.array(z.string()),
    blenderVersion: z.string(),
  }),
  z.strictObject({ kind: z.literal("wrong-exporter-value"), error: z.string() }),
  ...IMPORT_REFUSALS,
]);

/** How far a job has got. */
export const progressSchema = z.strictObject({ done: z.number(), total: z.number() });

/** The result of each kind of job. The `fbx` job has only a payload. */
export const RESULT_SCHEMAS = {
  survey: surveySchema,
  inspect: inspectionSchema,
  mesh: meshSchema,
  shapeKey: shapeKeySchema,
  materials: materialsSchema,
  texture: textureSchema,
  bake: bakeSchema,
  colors: colorsResultSchema,
  sample: sampleResultSchema,
  skin: skinResultSchema,
  actions: actionsResultSchema,
  fbx: z.null(),
};

export type FailedAddon = z.infer<typeof failedAddonSchema>;
export type Greeting = z.infer<typeof greetingSchema>;
export type Refusal = z.infer<typeof refusalSchema>;
export type Results = { [Kind in keyof typeof RESULT_SCHEMAS]: z.infer<(typeof RESULT_SCHEMAS)[Kind]> };

/** Says where a message differs from its schema, as in `result.bones.3.length: Invalid input`. */
export interface Malformed {
  malformed: string;
}

export type Answer<Result> = { result: Result } | { refusal: Refusal } | z.infer<typeof exceptionAnswer> | Malformed;

const greetingAnswer = z.strictObject({ result: greetingSchema });
const progressReport = z.strictObject({ progress: progressSchema });
const resultAnswer = z.strictObject({ result: z.unknown() });
const refusalAnswer = z.strictObject({ refusal: refusalSchema });
const exceptionAnswer = z.strictObject({ exception: z.string(), diskFull: z.boolean() });

export function checkGreeting(json: unknown): { result: Greeting } | Malformed {
  return check(greetingAnswer, json);
}

/** Returns undefined if the message is not a report of progress, and so is the job's answer. */
export function progressIn(json: unknown): z.infer<typeof progressSchema> | undefined {
  return has(json, "progress") ? progressReport.safeParse(json).data?.progress : undefined;
}

/** Checks what a worker answered to a job of the given kind. The answer to a cancelled job is never read. */
export function checkAnswer<Kind extends keyof Results>(kind: Kind, json: unknown): Answer<Results[Kind]> {
  if (has(json, "refusal")) return check(refusalAnswer, json);
  if (has(json, "exception")) return check(exceptionAnswer, json);
  const answer = check(resultAnswer, json);
  if ("malformed" in answer) return answer;
  const schemas: { [Each in keyof Results]: z.ZodType<Results[Each]> } = RESULT_SCHEMAS;
  const parsed = schemas[kind].safeParse(answer.result);
  return parsed.success ? { result: parsed.data } : malformed(parsed.error, ["result"]);
}

function has(json: unknown, key: string): boolean {
  return typeof json === "object" && json !== null && key in json;
}

function check<Value>(schema: z.ZodType<Value>, json: unknown): Value | Malformed {
  const parsed = schema.safeParse(json);
  return parsed.success ? parsed.data : malformed(parsed.error, []);
}

function malformed({ issues: [{ path, message }] }: z.ZodError, within: string[]): Malformed {
  const place = [...within, ...path].join(".");
  return { malformed: place ? `${place}: ${message}` : message };
}
