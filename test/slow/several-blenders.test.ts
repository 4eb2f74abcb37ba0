import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Config } from "../../src/index.js";
import { dedent, inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, sha256, writeFiles } from "../support/cli.js";
import { blenderVersion } from "../support/machine.js";
import { near, openBundle } from "../support/scenes.js";
import { useTwoBlenders } from "../support/two-blenders.js";

useTwoBlenders();

const VERSIONS = ["3.4", "4.3", "5.2"] as const;
const executables = VERSIONS.flatMap((version) => blenderVersion(version) ?? []);
const hasAll = executables.length === VERSIONS.length;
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

describe.skipIf(!hasAll)("what differs between Blenders", () => {
  const [oldest, , newest] = executables;
  const folder = temporaryFolder();
  afterAll(() => removeFolder(folder));

  async function saveWith(blender: string, name: string, python: string): Promise<string> {
    await inBlender(
      folder,
      `rig, body = new_character()\n${dedent(python)}\nsave("${name}/characters/hero.blend")`,
      blender,
    );
    return join(folder, name);
  }

  test("5.2 plays the actions of a 3.4 file that were never assigned to the rig", async () => {
    const project = await saveWith(
      oldest,
      "unassigned",
      `
      for name, metres in (("Near", 1), ("Far", 2)):
          action = bpy.data.actions.new(name)
          action.use_fake_user = True
          curve = action.fcurves.new('pose.bones["arm"].location', index=0)
          for frame, value in ((1, 0), (5, metres)):
              curve.keyframe_points.insert(frame, value)`,
    );
    expect((await run(project, ["build", "--jobs", "1"], { CLIPWRIGHT_BLENDER: newest })).findings()).toEqual([]);
    const { at } = await openBundle(join(project, "out"), "hero");
    expect([at("Near", 5), at("Far", 5)]).toEqual([near(1, 2, 0), near(2, 2, 0)]);
  });

  test.each(VERSIONS)(
    "%s gives the same bytes each time for a Boolean whose cutters have no material",
    async (version) => {
      const blender = executables[VERSIONS.indexOf(version)];
      const project = await saveWith(
        blender,
        `boolean-${version}`,
        `
      slide(rig, "Walk")
      cutters = bpy.data.collections.new("Cutters")
      cutters.objects.link(add_boxes("Cutter", [(0.1, 0.05, 0.5)], size=0.15))
      boolean = body.modifiers.new("Boolean", "BOOLEAN")
      boolean.operand_type, boolean.collection = "COLLECTION", cutters`,
      );
      const digests = new Set<string>();
      for (let round = 0; round < (blender === oldest ? 8 : 2); round++) {
        await run(project, ["build", "--jobs", "1", "--cache-dir", `cache-${round}`], { CLIPWRIGHT_BLENDER: blender });
        digests.add(sha256(readPublished(join(project, "out"), "hero").glb));
      }
      expect(digests.size).toBe(1);
    },
  );

  test("a Bevel with UVs gets a note only from the Blender that does not repeat it", async () => {
    const python = `
      slide(rig, "Walk")
      prop = add_boxes("Prop", [(0, 0, 0)])
      parent_to_bone(prop, rig, "hand")
      prop.modifiers.new("Edges", "BEVEL")`;
    const project = await saveWith(oldest, "bevel", python);
    const findings = [];
    for (const blender of executables)
      findings.push((await run(project, ["build"], { CLIPWRIGHT_BLENDER: blender })).findings());
    const message = expect.stringContaining('"Edges" on "Prop"');
    expect(findings).toMatchObject([[], [], [{ code: "not-repeatable", severity: "note", message }]]);
  });
});
