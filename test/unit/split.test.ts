import { expect, test } from "vitest";
import type { Cost } from "../../src/farm/shards/costs-file.js";
import { splitRoster } from "../../src/farm/shards/split.js";
import { seeded } from "../support/random.js";

const idsOf = (count: number): string[] => Array.from({ length: count }, (_, index) => `c${index}`);
const timed = (ms: number, shard = 1) => ({ shard, bytes: 1000, measured: { ms, bytes: 1000 } });

/** A cost that is undefined is a character that the last run did not have. */
function split(count: number, costs: (Omit<Cost, "character"> | undefined)[]): number[] {
  const ids = idsOf(costs.length);
  const known = ids.flatMap((character, index) => (costs[index] ? [{ ...costs[index], character }] : []));
  return splitRoster(ids, count, new Map(known.map((cost) => [cost.character, cost])));
}

function totals(count: number, shares: number[], times: number[]): number[] {
  const sums = Array<number>(count).fill(0);
  for (const [index, share] of shares.entries()) sums[share - 1] += times[index];
  return sums;
}

test.each([1, 2, 3, 4, 5])("random rosters end within 5%% of even, and then stay as they are (seed %i)", (seed) => {
  const random = seeded(seed);
  const count = 2 + Math.floor(random() * 20);
  const times = idsOf(count * 12).map(() => Math.ceil(100 * 100 ** random()));
  // Some were last in a shard that no longer exists.
  const shares = split(
    count,
    times.map((ms) => timed(ms, 1 + Math.floor(random() * 30))),
  );
  const mean = times.reduce((sum, ms) => sum + ms) / count;
  expect(Math.max(...totals(count, shares, times))).toBeLessThanOrEqual(mean * 1.05);
  expect(
    split(
      count,
      times.map((ms, index) => timed(ms, shares[index])),
    ),
  ).toEqual(shares);
});

test("a new shard takes only as many characters as it must", () => {
  const before = idsOf(12).map((_, index) => 1 + (index % 3));
  const after = split(
    4,
    before.map((shard) => timed(100, shard)),
  );
  expect(after.filter((share, index) => share !== before[index])).toEqual([4, 4, 4]);
});

test("two characters change places where moving one would not help", () => {
  const shares = split(2, [timed(60), timed(60), timed(40, 2), timed(40, 2)]);
  expect(totals(2, shares, [60, 60, 40, 40])).toEqual([100, 100]);
});

test("with no costs yet, each share has as many characters", () => {
  const shares = split(8, Array(40).fill(undefined));
  expect(totals(8, shares, Array(40).fill(1))).toEqual(Array(8).fill(5));
});

test.each([
  ["has grown since it was measured", [{ ...timed(100), bytes: 3000 }, timed(100), timed(100), timed(100)]],
  [
    "has a size, like all the others, but no measurement",
    [3000, 1000, 1000, 1000].map((bytes) => ({ shard: 1, bytes })),
  ],
  ["is slow, beside one that is new", [timed(300), timed(100), timed(100), undefined]],
])("a character that %s gets a shard to itself", (_, costs) => {
  const [own, ...others] = split(2, costs);
  expect(others).toEqual(Array(3).fill(3 - own));
});

test("a character with no measurement is taken to be like the one that is nearest in size", () => {
  const quick = { shard: 1, bytes: 90_000, measured: { ms: 10, bytes: 90_000 } };
  const shares = split(2, [quick, timed(500), { shard: 1, bytes: 1000 }, { shard: 1, bytes: 90_000 }]);
  expect(totals(2, shares, [10, 500, 500, 10]).every((total) => total >= 500)).toBe(true);
});
