/** The record that a shard leaves beside its bundles. It is written last, so only a finished shard has a record. */

import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { manifestSchema } from "../../config/output-schemas.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { systemCode, writeFailure } from "../../diagnostics/failure.js";
import type { CharacterEntry } from "../../format/manifest.js";
import { assertOurs } from "../../output/publish/ownership.js";
import { transact } from "../../output/publish/transaction.js";
import { MOST_SHARDS } from "./share.js";

// No source's name starts with "_". A leading dot would hide the file from tools that upload build artefacts.
export const RECORD_NAME = "_shard.json";
export const RECORD_VERSION = 1;
const RECORD_MARK = /^\W*"formatVersion":\s*\d+,\s*"share":/;

const [text, figure] = [z.string(), z.number()];
const shardNumber = z.int().min(1).max(MOST_SHARDS);
const findings: z.ZodType<Diagnostic[]> = z.array(
  z.looseObject({ severity: z.enum(["error", "warning", "note"]), code: text, message: text, fix: text }),
);

const entry: z.ZodType<CharacterEntry> = manifestSchema.shape.characters.valueType;

/** Digests of a character's .blend files, settings and linked files. Paths are relative to the project's root. */
const sources = z.object({ path: text, own: z.record(text, text), linked: z.record(text, text) });

const built = z.object({
  event: z.literal("built"),
  character: text,
  sampled: figure,
  cached: figure,
  clips: figure,
  fallbacks: figure,
  missing: figure,
  bytes: figure,
  errorMm: figure,
  changed: z.object({ clips: z.array(text), model: z.boolean(), bundle: z.boolean(), data: z.boolean() }),
  ms: figure,
});
/** Blender's time for the character. Absent if a cache spared it any clip or the model. */
const blenderMs = z.int().min(1).optional();
const failed = z.object({ event: z.literal("failed"), character: text, stale: z.boolean(), ms: figure });

const recordSchema = z.object({
  formatVersion: z.literal(RECORD_VERSION),
  share: z.object({ index: shardNumber, count: shardNumber }).refine(({ index, count }) => index <= count),
  /** What all shards of one run have in common. `settings` and `code` are digests. */
  run: z.object({
    id: text.optional(),
    roster: z.array(text),
    /** The share of each character of the roster. If this is absent, the roster was split without costs. */
    split: z.array(shardNumber).optional(),
    complete: z.boolean(),
    settings: text,
    code: text,
  }),
  /** The ids of the empty folders. Only the merge knows which of these ids are published characters. */
  emptyFolders: z.array(text).optional(),
  /** For each release that saved a file, the Blender that was chosen for such files. */
  blenders: z.array(z.object({ savedBy: figure, version: text, identity: text })),
  status: z.literal([0, 1, 2, 3]),
  ms: figure,
  blenderJobs: figure,
  findings,
  characters: z.array(
    z.union([
      z.object({ ended: built, findings, sources, entry, blenderMs }),
      z.object({ ended: failed, findings, sources }),
    ]),
  ),
});

export type Sources = z.infer<typeof sources>;
export type ShardRecord = z.infer<typeof recordSchema>;

/** The id that the user gave this run, if any. */
export function runId(): string | undefined {
  return process.env.CLIPWRIGHT_RUN_ID || undefined;
}

export function writeRecord(out: string, record: ShardRecord): Promise<void> {
  const bytes = `${JSON.stringify(record, null, 2)}\n`;
  return transact(out, async () => ({ write: [{ path: RECORD_NAME, bytes }], remove: [] }));
}

export async function removeRecord(out: string): Promise<void> {
  await assertOurs(join(out, RECORD_NAME), RECORD_MARK, "--out");
  await rm(join(out, RECORD_NAME), { force: true, maxRetries: 5 }).catch((thrown) => {
    throw writeFailure(thrown, out);
  });
}

export async function readRecord(out: string): Promise<ShardRecord | "absent" | "unreadable"> {
  try {
    return recordSchema.parse(JSON.parse(await readFile(join(out, RECORD_NAME), "utf8")));
  } catch (thrown) {
    return ["ENOENT", "ENOTDIR"].includes(systemCode(thrown) ?? "") ? "absent" : "unreadable";
  }
}
