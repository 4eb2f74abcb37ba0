import { join } from "node:path";
import { type Costs, readCosts } from "../src/farm/shards/costs-file.js";
import { splitRoster } from "../src/farm/shards/split.js";
import { merge } from "../src/index.js";
import { forgetBuilds, writeHumans } from "./farm.js";
import { clipwright, printTable, seconds } from "./measure.js";

const CLIP_COUNTS = [60, 48, 36, 24, 24, 12, 12, 12, 6, 6, 3, 3];
const SHARDS = 3;
const LARGE = { characters: 1000, shards: 50 };
const COSTS = "costs.json";

/** How even the shards are when ids decide them, and when the costs that those shards measured do. */
export async function shards(folder: string, blender: string): Promise<void> {
  await writeHumans(folder, blender, CLIP_COUNTS);
  const byId = await night(folder, blender, []);
  const costs = await readCosts(join(folder, COSTS));
  const byCost = await night(folder, blender, ["--costs", COSTS]);
  const listed = (times: number[]): string =>
    `${overMean(times)} (${times.map((time) => time.toFixed(1)).join(", ")} s)`;
  printTable("The longest shard over the mean, with empty caches", [
    ["", "Split by id", "Split by cost"],
    [`${CLIP_COUNTS.length} Rigify characters in ${SHARDS} shards, timed`, listed(byId), listed(byCost)],
    [`${LARGE.characters} like them in ${LARGE.shards} shards, worked out from their costs`, ...largeRoster(costs)],
  ]);
}

/** Builds each shard in turn and merges them. Returns the seconds that each took. */
async function night(project: string, blender: string, flags: string[]): Promise<number[]> {
  const folders = Array.from({ length: SHARDS }, (_, index) => `shard${index + 1}`);
  const times: number[] = [];
  for (const [index, out] of folders.entries()) {
    forgetBuilds(project);
    const args = ["build", "--shard", `${index + 1}/${SHARDS}`, "--out", out, ...flags];
    times.push(await seconds(() => clipwright(project, blender, args)));
  }
  const { status, diagnostics } = await merge({ cwd: project, shards: folders, costs: COSTS });
  if (status !== 0) throw new Error(diagnostics[0].message);
  return times;
}

function largeRoster(measured: Costs): string[] {
  const models = [...measured.values()];
  const roster = Array.from({ length: LARGE.characters }, (_, index) => `c${index}`);
  const byId = splitRoster(roster, LARGE.shards);
  const all = roster.map((character, index) => ({ ...models[index % models.length], character, shard: byId[index] }));
  const byCost = splitRoster(roster, LARGE.shards, new Map(all.map((cost) => [cost.character, cost])));
  const unevenness = (split: number[]): string => {
    const totals = Array<number>(LARGE.shards).fill(0);
    for (const [index, share] of split.entries()) totals[share - 1] += all[index].measured?.ms ?? Number.NaN;
    return overMean(totals);
  };
  const moved = byCost.filter((share, index) => share !== byId[index]).length;
  return [unevenness(byId), `${unevenness(byCost)} (${moved} characters moved)`];
}

function overMean(values: number[]): string {
  return `${((Math.max(...values) * values.length) / values.reduce((sum, value) => sum + value)).toFixed(2)}×`;
}
