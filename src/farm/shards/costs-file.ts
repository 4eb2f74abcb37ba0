/** The file in which a merge tells the next run's shards what each character costs, and which shard has it cached. */

import { readFile } from "node:fs/promises";
import * as z from "zod";
import { replaceFile } from "../../cache/rename.js";
import { failure, systemCode } from "../../diagnostics/failure.js";
import { compareText } from "../../diagnostics/wording.js";
import type { ShardRecord } from "./shard-record.js";

const COSTS_VERSION = 1;

const positive = z.int().min(1);
const costSchema = z.object({
  character: z.string(),
  /** The shard that it was last in. */
  shard: positive,
  /** The size of its output. Absent if it has never been built. */
  bytes: positive.optional(),
  /** Blender's time in its last build from nothing, and the size of its output then. */
  measured: z.object({ ms: positive, bytes: positive }).optional(),
});
const fileSchema = z.object({ formatVersion: z.literal(COSTS_VERSION), costs: z.array(costSchema) });

export type Cost = z.infer<typeof costSchema>;
/** Keyed by the character's id. */
export type Costs = ReadonlyMap<string, Cost>;

/** A missing file holds no costs, as on the first night. Any other file is refused, so it is never overwritten. */
export async function readCosts(path: string): Promise<Costs> {
  try {
    const { costs } = fileSchema.parse(JSON.parse(await readFile(path, "utf8")));
    return new Map(costs.map((cost) => [cost.character, cost]));
  } catch (thrown) {
    const code = systemCode(thrown);
    if (code === "ENOENT") return new Map();
    const problem = code ? `cannot be read (${code})` : "is damaged, or is not a file of costs that a merge wrote";
    throw failure("usage", "bad-shards", `${path} ${problem}.`, "Delete it, or give another file to --costs.");
  }
}

export function writeCosts(path: string, costs: Costs): Promise<void> {
  const sorted = [...costs.values()].sort((a, b) => compareText(a.character, b.character));
  return replaceFile(path, `${JSON.stringify({ formatVersion: COSTS_VERSION, costs: sorted }, null, 2)}\n`);
}

/** The costs after a run. A character that failed, or came partly from a cache, keeps its earlier measurement. */
export function costsAfter(earlier: Costs, shards: readonly ShardRecord[]): Costs {
  // A run that was given paths says nothing of the other characters.
  const costs = new Map(shards[0].run.complete ? [] : earlier);
  for (const { share, characters } of shards) {
    for (const item of characters) {
      const { character } = item.ended;
      const cost = { ...earlier.get(character), character, shard: share.index };
      if ("entry" in item) {
        cost.bytes = item.ended.bytes;
        if (item.blenderMs) cost.measured = { ms: item.blenderMs, bytes: cost.bytes };
      }
      costs.set(character, cost);
    }
  }
  return costs;
}
