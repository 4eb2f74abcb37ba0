/** Retargets a clip onto a generated Rigify rig, and saves it as an action. */

import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { askBlender, distanceFromBlender } from "../support/against-blender.js";
import { inBlender, REPO, removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { clipwright, readPublished, run, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

test("the keys are on the FK controls and tweaks, and Blender plays them as three.js plays the retargeted clip", async () => {
  const folder = join(root, "characters/human");
  mkdirSync(folder, { recursive: true });
  await runScript(join(REPO, "bench/blender/make_rigify.py"), [join(folder, "human.blend"), "1", "plain"]);
  copyFileSync(join(folder, "human.blend"), join(root, "library.blend"));
  writeFiles(folder, {
    "character.yaml": `
      sources: [{ file: ../../library.blend, retarget: true }]
      clips: { Lent: { file: ../../library.blend, action: Move0000 } }`,
  });
  expect((await run(root)).status).toBe(0);
  expect((await clipwright(root, ["actions", "human", "Lent", "--to", "polish.blend"])).exitCode).toBe(0);

  const paths = await inBlender<string[]>(
    root,
    `
    load("polish.blend")
    answer([curve.data_path for curve in curves(bpy.data.actions["Lent"])])`,
  );
  expect(paths).toContain('pose.bones["upper_arm_parent.L"]["IK_FK"]');
  expect(paths).toContain('pose.bones["forearm_fk.L"].rotation_quaternion');
  expect(paths.filter((path) => /"(DEF|ORG|MCH)-/.test(path))).toEqual([]);

  const truth = await askBlender(join(root, "polish.blend"), { vertices: true });
  const { verticesMm, frames } = await distanceFromBlender(readPublished(join(root, "out"), "human").glb, truth);
  expect(frames).toBe(11);
  expect(verticesMm).toBeLessThan(1);
});
