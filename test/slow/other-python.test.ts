import { mkdirSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

test.runIf(process.platform === "linux")("a build works inside a Python venv that has no numpy", async () => {
  const python: string = await inBlender(
    root,
    `
    rig, _ = new_character()
    add_action(rig, "Wave", {"arm:location": {1: (0, 0, 0), 3: (0, 0, 0.1)}})
    save("characters/hero.blend")
    answer(sys.executable)`,
  );
  const bin = join(root, "venv/bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(python, join(bin, basename(python)));
  writeFiles(root, { "venv/pyvenv.cfg": `home = ${dirname(python)}\ninclude-system-site-packages = false\n` });
  const result = await run(root, ["build"], { PATH: [bin, process.env.PATH].join(delimiter) });
  expect([result.findings(), result.built("hero")?.clips]).toEqual([[], 1]);
});
