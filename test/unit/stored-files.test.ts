import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { REPO } from "../support/blender.js";
import { clipwright, readManifest, readPublished, run, snapshot } from "../support/cli.js";
import { schemaErrors } from "../support/schema-errors.js";
import { STORED, storedProject, storedText } from "../support/stored.js";

const [STANDARD, COMPACT] = ["standard", "compact"].map((profile) => join(STORED, profile));

test("the published schemas take the stored files", () => {
  for (const out of [STANDARD, COMPACT]) {
    expect(schemaErrors("manifest", readManifest(out))).toEqual([]);
    expect(schemaErrors("data", readPublished(out, "hero").data)).toEqual([]);
  }
  expect(schemaErrors("character", parse(storedText("project/characters/hero/character.yaml")))).toEqual([]);
});

test("diff reads both stored profiles, and finds the same clips and frame data in them", async () => {
  const { stdout } = await clipwright(REPO, ["diff", STANDARD, COMPACT, "--format", "json"]);
  expect(JSON.parse(stdout).characters).toMatchObject([
    { character: "hero", change: "changed", clipsAdded: [], clipsRemoved: [], clipsMoved: [], frameData: [] },
    { character: "post", change: "added", clipsAdded: ["Slide"] },
  ]);
});

test("under the stored config, a merge of the stored shard replaces a stored output and its generated code", async () => {
  const root = storedProject("compact");
  const generated = ["game/characters.ts", "game/Characters.cs"].map((name) => join(root, name));
  for (const file of generated) appendFileSync(file, "// out of date\n");

  const merged = await run(root, ["merge", STANDARD, "--report", "report", "--previous", COMPACT]);
  expect([merged.status, merged.built("hero")?.clips]).toEqual([0, 14]);
  const { "_shard.json": _, ...published } = snapshot(STANDARD);
  expect(Object.keys(snapshot(join(root, "out")))).toEqual(Object.keys(published));
  expect(readManifest(join(root, "out")).characters).toMatchObject(readManifest(STANDARD).characters);
  expect(JSON.parse(readFileSync(join(root, "report/report.json"), "utf8"))).toMatchObject({
    changes: [
      { character: "hero", clipsMoved: [], frameData: [] },
      { character: "post", change: "removed" },
    ],
    notCompared: [],
  });
  for (const text of generated.map((file) => readFileSync(file, "utf8"))) {
    expect([text.includes("JabRight"), text.includes("out of date")]).toEqual([true, false]);
  }
});
