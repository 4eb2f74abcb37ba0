import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, run, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

test("diff measures an additive clip on the rest pose, where a turn of the root swings the hand", async () => {
  await inBlender(
    root,
    `
    for version, turn in (("old", (1, 0, 0, 0)), ("new", (0.5 ** 0.5, 0.5 ** 0.5, 0, 0))):
        rig, _ = new_character()
        add_action(rig, "Bow", {"root:rotation_quaternion": {1: (1, 0, 0, 0), 4: turn}})
        save(f"{version}/characters/hero/hero.blend")`,
  );
  for (const version of ["old", "new"]) {
    writeFiles(join(root, version), { "characters/hero/character.yaml": "clips: { Bow: { additive: rest } }" });
    await run(join(root, version), ["build"]);
  }
  const { stdout } = await clipwright(root, ["diff", "old/out", "new/out", "--format", "json"]);
  // The hand's head is 2 m up, and its farthest vertex is a corner of a box, 0.6 m along it.
  const farthestMm = 2000 + Math.hypot(600, 100, 100);
  expect(JSON.parse(stdout).characters[0].clipsMoved).toEqual([
    { clip: "Bow", bone: "hand", frame: 4, distanceMm: expect.closeTo(farthestMm * Math.SQRT2, 0) },
  ]);
});
