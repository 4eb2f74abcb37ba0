import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { diffOutputs } from "../../src/commands/diff/diff-outputs.js";
import { readManifest, readPublished } from "../support/cli.js";
import { schemaErrors } from "../support/schema-errors.js";
import { STORED_2 } from "../support/stored.js";
import { expectStoredProject } from "../support/stored-lamp.js";

const [STANDARD, COMPACT] = ["standard", "compact"].map((profile) => join(STORED_2, profile));

test.each([
  ["standard", STANDARD],
  ["compact", COMPACT],
])("the stored %s output shows what Blender showed, and the schemas take it", async (_, out) => {
  await expectStoredProject(out);
  expect(schemaErrors("manifest", readManifest(out))).toEqual([]);
  for (const id of ["bolt", "lamp"]) expect(schemaErrors("data", readPublished(out, id).data)).toEqual([]);
});

test.each(["_shared/look", "bolt/character", "lamp/character"])("the schema takes the stored %s.yaml", (name) => {
  const text = readFileSync(join(STORED_2, `project/characters/${name}.yaml`), "utf8");
  expect(schemaErrors("character", parse(text))).toEqual([]);
});

test("diff finds the same clips in the stored pack as in the stored bundle", async () => {
  const unmoved = { change: "changed", clipsAdded: [], clipsRemoved: [], clipsMoved: [] };
  expect(await diffOutputs(STANDARD, COMPACT)).toMatchObject([unmoved, unmoved]);
});
