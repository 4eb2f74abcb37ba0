import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { REPO } from "../support/blender.js";
import { UNDER_WINE } from "../support/machine.js";
import { publicSurface } from "../support/public-surface.js";

// No tool rewrites this list, so that taking a line out of it is a choice that shows in review.
const promised = readFileSync(join(REPO, "test/fixtures/public-surface.txt"), "utf8").trim().split(/\r?\n/);
let present: string[];

// TypeScript's API never answers under Wine.
describe.skipIf(UNDER_WINE)("the public surface", () => {
  beforeAll(async () => {
    present = await publicSurface();
  });

  test("no public name has disappeared", () => {
    expect(promised.filter((name) => !present.includes(name))).toEqual([]);
  });

  test("whatever is new has been added to test/fixtures/public-surface.txt, to be kept for good", () => {
    expect(present.filter((name) => !promised.includes(name))).toEqual([]);
  });
});
