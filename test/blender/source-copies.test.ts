import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Blenders } from "../../src/blender/blenders.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { near, openBundle } from "../support/scenes.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
const builder = new WarmBuilder();

// Each character links a rig, which links its hat, whose texture lies beside the hat's file.
beforeAll(() =>
  inBlender(
    root,
    `
    from linked_scenes import save_relative

    for name in ("relative", "absolute", "moved", "borrowed"):
        parts, here = f"{name}/characters/_parts", f"{name}/characters/hero"
        new_file()
        add_texture(add_boxes("Hat", [(0, 0, 0)]), f"{parts}/hats/felt.png")
        save_relative(f"{parts}/hats/hat.blend")

        rig, body = new_character()
        with bpy.data.libraries.load(os.path.abspath(f"{parts}/hats/hat.blend"), link=True) as (_, wanted):
            wanted.meshes = ["Hat"]
        parent_to_bone(add_object("Hat", wanted.meshes[0]), rig, "hand")
        save_library(f"{parts}/rig.blend")
        save_relative(f"{parts}/rig.blend")

        rig = use_library(f"{parts}/rig.blend")
        if name != "borrowed":
            slide(rig, "Walk")
        if name == "absolute":
            save(f"{here}/hero.blend", relative_remap=False, compress=True)
        else:
            save_relative(f"{here}/hero.blend")
        if name == "moved":
            os.rename(parts, f"{name}/characters/_elsewhere")
        if name == "borrowed":
            rig, body = new_character()
            slide(rig, "Walk")
            bpy.data.libraries.write(os.path.abspath(f"{here}/walk.blend"), set(bpy.data.actions), compress=True)

    rig, body = new_character()
    slide(rig, "Walk")
    script = bpy.data.texts.new("reads.py")
    script.write("import bpy; bpy.app.driver_namespace['lift'] = float(open(bpy.path.abspath('//lift.txt')).read())")
    script.use_module = True
    add_driver(rig.pose.bones["hand"], "location", "lift", rig, 1)
    save("scripted/characters/hero/hero.blend")`,
  ),
);
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

test.each(["relative", "absolute", "moved", "borrowed"])(
  "%s: Blender opens none of the sources itself",
  async (name) => {
    const project = join(root, name);
    const spy = vi.spyOn(Blenders.prototype, "run");
    await builder.build(project);
    const [blenders, calls] = [spy.mock.contexts[0] as Blenders, [...spy.mock.calls]];
    spy.mockRestore();
    const { json, meshes, at, frames } = await openBundle(join(project, "out"), "hero");
    expect([meshes, json.images.length, at("Walk", frames.Walk)]).toEqual([["Body", "Hat"], 1, near(1, 2, 0)]);

    const jobs = calls.filter(([, { kind }]) => ["materials", "texture", "sample"].includes(kind));
    expect(jobs).toHaveLength(3);
    for (const [blender, job] of jobs) {
      const withSources = await blenders.run(blender, job);
      renameSync(join(project, "characters"), join(project, "away"));
      // A survey makes the worker open the file again.
      const { meta: survey } = await blenders.run(blender, { kind: "survey", document: job.document });
      const without = await blenders.run(blender, job);
      renameSync(join(project, "away"), join(project, "characters"));
      expect(without).toEqual(withSources);
      for (const { path } of survey.libraries) expect(path.startsWith(project), path).toBe(true);
    }
  },
);

test("a script finds a file that lies beside the .blend, and the .blend is left as it was", async () => {
  const project = join(root, "scripted");
  const blend = () => readFileSync(join(project, "characters/hero/hero.blend"));
  const before = blend();
  writeFiles(project, { "characters/hero/lift.txt": "0.5", "pipeline.config.ts": "export default { scripts: true };" });
  const scripted = new WarmBuilder();
  await scripted.build(project).finally(() => scripted.close());
  expect((await openBundle(join(project, "out"), "hero")).at("Walk", 1)).toEqual(near(0, 2.5, 0));
  expect(blend().equals(before)).toBe(true);
});
