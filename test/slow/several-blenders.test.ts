import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Config } from "../../src/index.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { blenderVersion } from "../support/machine.js";

const VERSIONS = ["3.4", "4.3", "5.2"] as const;
const executables = VERSIONS.flatMap((version) => blenderVersion(version) ?? []);
const hasAll = executables.length === VERSIONS.length;
if (!hasAll) console.warn("SKIPPED: the tests of several Blenders need 3.4, 4.3 and 5.2 in CLIPWRIGHT_TEST_TOOLS.");
const root = temporaryFolder();

async function buildWith(blender: Config["blender"]) {
  writeFiles(root, { "pipeline.config.ts": `export default ${JSON.stringify({ blender })};` });
  const result = await run(root, ["build"], { CLIPWRIGHT_BLENDER: "" });
  const built = result.of("built").map(({ character }) => character);
  return { ...result, ids: built.sort() };
}

afterAll(() => removeFolder(root));

describe.skipIf(!hasAll)("files saved by three Blenders", () => {
  beforeAll(async () => {
    for (const [index, version] of VERSIONS.entries()) {
      const python = `
        rig, body = new_character()
        add_action(rig, "Walk", {"arm:location": {1: (0, 0, 0), 5: (${version}, 0, 0)}})
        save("characters/v${version}.blend", compress=True)`;
      await inBlender(root, python, executables[index]);
    }
  });

  test("each go to one that can open it", async () => {
    const result = await buildWith(executables);
    expect([result.ids, result.findings()]).toEqual([["v3.4", "v4.3", "v5.2"], []]);
    for (const id of result.ids) expect(readPublished(join(root, "out"), id).data.clips.Walk.frames).toBe(5);
  });

  test("go to the first in the list, so that the list's order decides what is cached", async () => {
    const result = await buildWith(executables.toReversed());
    expect(["v3.4", "v4.3", "v5.2"].map((id) => result.built(id)?.sampled)).toEqual([1, 1, 0]);
  });

  test("name the version needed where the project's range rules it out", async () => {
    const result = await buildWith({ executables, version: "<5" });
    expect([result.status, result.ids]).toEqual([1, ["v3.4", "v4.3"]]);
    const fix = expect.stringContaining("Blender 5.2");
    expect(result.findings()).toMatchObject([{ code: "blender-too-old", character: "v5.2", fix }]);
  });

  test("never reach a Blender that would crash on them", async () => {
    const result = await buildWith(executables[0]);
    expect(result.ids).toEqual(["v3.4"]);
    expect(result.findings().map(({ code }) => code)).toEqual(["blender-too-old", "blender-too-old"]);
  });
});
