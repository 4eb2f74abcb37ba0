import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { distanceFromMixer, openInThree } from "../support/against-mixer.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { run } from "../support/cli.js";
import { realCharacters } from "../support/machine.js";

const REAL_CHARACTERS = realCharacters();
const root = temporaryFolder();
const SOURCES = {
  "quaternius-alien": "quaternius-alien",
  "tps-red-robot": "tps-red-robot",
  "openclonk-wipf": "openclonk-wipf",
  RobotExpressive: "khronos-scenes/RobotExpressive.blend",
};
afterAll(() => removeFolder(root));

test.skipIf(!REAL_CHARACTERS).each(["standard", "compact"])(
  "the runtime poses real characters as three's mixer does, in %s",
  async (profile) => {
    const paths = Object.values(SOURCES).map((path) => join(REAL_CHARACTERS ?? "", path));
    expect((await run(root, ["build", ...paths, "--profile", profile, "--out", profile])).status).toBe(0);
    for (const id of Object.keys(SOURCES)) {
      // The two differ only in whether a 16-bit rotation is normalised, so by less than the tolerance.
      expect(distanceFromMixer((await openInThree(join(root, profile), id)).model), id).toBeLessThan(0.5);
    }
  },
);
