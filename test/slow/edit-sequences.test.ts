import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { expectSequenceToMatchClean, randomEdits, writeVersions } from "../support/edits.js";
import { WarmBuilder } from "../support/warm-builder.js";

const SEEDS = [11, 12, 13];
const LENGTH = 30;
const root = temporaryFolder();
const versions = join(root, "versions");
const builder = new WarmBuilder();

beforeAll(async () => {
  mkdirSync(versions);
  await writeVersions(
    versions,
    SEEDS.map((seed) => randomEdits(seed, LENGTH)),
  );
});
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

test.each(SEEDS)(`${LENGTH} random edits equal a clean build at every step (seed %i)`, async (seed) => {
  const steps = Array.from({ length: LENGTH }, (_, step) => join(versions, `${SEEDS.indexOf(seed)}-${step}`));
  await expectSequenceToMatchClean(builder, steps, join(root, `project-${seed}`));
});
