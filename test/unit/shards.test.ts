import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { markdownText } from "../../src/diagnostics/display.js";
import { type ShardRecord, writeRecord } from "../../src/farm/shards/shard-record.js";
import { parseShare } from "../../src/farm/shards/share.js";
import { splitRoster } from "../../src/farm/shards/split.js";
import { build, merge } from "../../src/index.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

test("with no costs, a character's share is fixed for good by its id", () => {
  // Worked out with Python's hashlib.
  expect(splitRoster(["hero", "brawler", "Zoë"], 7)).toEqual([4, 4, 4]);
});

test.each(["0/3", "4/3", "1/0", "2", "1/2/3", "-1/2", "1.5/2", "", "1/10001"])("%j is not a shard", (text) => {
  expect(() => parseShare(text)).toThrow("I/N");
});

test("a name opens no tag, link, formula or cell in Markdown", () => {
  expect(markdownText("<b>|[a](b)\n$x$ http://a www.a")).toBe(String.raw`\<b\>\|\[a\](b) \$x\$ http\://a www\.a`);
});

/** Merges shards that hold no character, and differ as given. Returns what is said against them. */
async function refusals(...differences: Partial<ShardRecord>[]): Promise<string[]> {
  const shards = differences.map((_, index) => `s${index + 1}`);
  for (const [index, own] of differences.entries()) {
    await writeRecord(join(root, shards[index]), {
      formatVersion: 1,
      share: { index: index + 1, count: shards.length },
      run: RUN,
      ...{ blenders: [], status: 0, ms: 0, blenderJobs: 0, findings: [], characters: [] },
      ...own,
    });
  }
  removeFolder(join(root, "out"));
  const { status, diagnostics } = await merge({ cwd: root, shards });
  expect([status, existsSync(join(root, "out"))]).toEqual(diagnostics.length > 0 ? [2, false] : [0, true]);
  return diagnostics.map(({ message }) => message);
}

const RUN = { roster: [], complete: true, settings: "a", code: "a" };
const used = (savedBy: number, version: string, build = "x") => ({
  blenders: [{ savedBy, version, identity: `${version} ${build}` }],
});

test("the shard that differs from the rest is the one that is named", async () => {
  expect(await refusals({ run: { ...RUN, code: "b", roster: ["new"] } }, {}, {})).toEqual([
    's1 (shard 1/3) is not of the same run as s2 (shard 2/3): it has a roster with "new" and another version of Clipwright.',
  ]);
  expect(await refusals({}, { share: { index: 2, count: 3 } })).toEqual([expect.stringContaining("number of shards")]);
  expect(await refusals(used(403, "4.3.2", "y"), used(403, "4.3.2"), used(403, "4.3.2"))).toEqual([
    "s1 (shard 1/3) used Blender 4.3.2 y, where s2 (shard 2/3) used 4.3.2 x.",
  ]);
});

test("shards may use different Blenders only where one machine would have", async () => {
  expect(await refusals(used(304, "3.4.1"), used(403, "5.2.0"))).toEqual([]);
  expect(await refusals(used(304, "4.3.2"), used(403, "5.2.0"))).toHaveLength(1);
});

test("a record that lacks some of its share is refused", async () => {
  expect(await refusals({ run: { ...RUN, roster: ["hero"] } })).toEqual([expect.stringContaining("its share")]);
});

test("shards that were split differently are refused, and so is a split that leaves a character out", async () => {
  const splitAs = (...split: number[]) => ({ run: { ...RUN, roster: ["hero"], split } });
  // Each takes the hero to be in the other's share.
  expect(await refusals(splitAs(2), splitAs(1))).toEqual([
    "s2 (shard 2/2) is not of the same run as s1 (shard 1/2): it has a split that was made from other costs.",
  ]);
  for (const run of [splitAs(3), splitAs()]) expect((await refusals(run, run))[0]).toContain("its share");
});

test("a file that holds no costs is refused and left as it is, and costs need a shard", async () => {
  await refusals({});
  removeFolder(join(root, "out"));
  writeFiles(root, { "prices.json": '{"tea":2}' });
  const refused = (words: string) => ({ status: 2, diagnostics: [{ message: expect.stringContaining(words) }] });
  const options = { cwd: root, costs: "prices.json" };
  expect(await merge({ ...options, shards: ["s1"] })).toMatchObject(refused("not a file of costs"));
  expect(existsSync(join(root, "out"))).toBe(false);
  expect(await build({ ...options, shard: "1/1" })).toMatchObject(refused("not a file of costs"));
  expect(await build(options)).toMatchObject(refused("no shard"));
  expect(readFileSync(join(root, "prices.json"), "utf8")).toBe('{"tea":2}');
});
