/** Saves a library's clips as actions. Blender, with none of our code, then plays the saved file. */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, run, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
const POLISH = "characters/hero/polish/moves.blend";

beforeAll(async () => {
  await inBlender(
    root,
    `
    rig, body = new_character(fps=30)
    add_action(rig, "Bend", {"arm:rotation_quaternion": {0: (1, 0, 0, 0), 8: (0.5 ** 0.5, 0.5 ** 0.5, 0, 0)}})
    bpy.context.scene.frame_start = 0
    bpy.ops.export_scene.gltf(filepath="moves.glb")

    rig, body = new_character(bones=[*THREE_BONES, ("goal", "root", (0, 0, 3), (0, 1, 3))], controls=["goal"])
    ik = rig.pose.bones["hand"].constraints.new("IK")
    ik.target, ik.subtarget, ik.chain_count = rig, "goal", 2
    body.modifiers["Armature"].use_deform_preserve_volume = True
    body.vertex_groups["root"].add(range(8, 16), 1, "REPLACE")
    add_texture(body, "characters/hero/skin.png")
    slide(rig, "Own", path="goal:location")
    save("characters/hero/hero.blend")
    bpy.ops.file.make_paths_relative()
    save("characters/hero/hero.blend")`,
  );
  const settings = `
    export: { skin: exact }
    sources: [{ file: ../../moves.glb }]
    clips: { Bow: { action: Bend } }`;
  writeFiles(root, { "characters/hero/character.yaml": settings });
});
afterAll(() => removeFolder(root));

test("a library's clip gets an exact skin, and passes verify", async () => {
  const built = await run(root);
  expect(built.findings("hero", "skin-fitted")).toHaveLength(1);
  const verified = await run(root, ["verify"]);
  expect([verified.status, verified.findings()]).toEqual([0, []]);
  expect(verified.of("verified")[0].clips.map(({ clip }) => clip)).toEqual(["Bow", "Own"]);
});

test("the saved file has the clip as its only action, with the rig's IK out of the way and its texture found", async () => {
  const source = readFileSync(join(root, "characters/hero/hero.blend"));
  const saved = await clipwright(root, ["actions", "hero", "--to", POLISH]);
  expect([saved.exitCode, saved.stdout]).toEqual([0, expect.stringContaining("Saved 1 action")]);
  expect(readFileSync(join(root, "characters/hero/hero.blend")).equals(source)).toBe(true);
  expect(readdirSync(join(root, POLISH, ".."))).toEqual(["moves.blend"]);
  const { tip, ...facts } = await inBlender<{ tip: number[] }>(
    root,
    `
    load("${POLISH}")
    bpy.context.scene.frame_set(17)
    answer({
        "actions": [[each.name, each.use_fake_user, *each.frame_range] for each in bpy.data.actions],
        "images": [[each.filepath.replace(os.sep, "/"), *each.size] for each in bpy.data.images if each.source == "FILE"],
        "tip": bpy.data.objects["Rig"].pose.bones["hand"].tail[:],
    })`,
  );
  // Eight frames at 30 a second are sixteen at the model's 60. The arm and the hand then lie flat.
  expect(facts).toEqual({ actions: [["Bow", true, 1, 17]], images: [["//../skin.png", 4, 4]] });
  expect(tip).toEqual([0, -2, 1].map((value) => expect.closeTo(value, 3)));
});

test("its action is then built in place of the library's clip, and plays the same", async () => {
  const built = await run(root, ["build", "--out", "polished"]);
  expect(built.findings("hero", "action-left-out")).toMatchObject([{ file: "moves.glb" }]);
  const compared = await clipwright(root, ["diff", "out", "polished"]);
  expect([compared.exitCode, compared.stdout]).toEqual([0, expect.not.stringContaining("Bow")]);
});

test.each([
  [["--to", POLISH], /exists already/],
  [["--to", "moves.txt"], /not a \.blend file/],
])("it refuses %j", async (args, message) => {
  const { exitCode, stdout } = await clipwright(root, ["actions", "hero", ...args]);
  expect([exitCode, stdout]).toEqual([2, expect.stringMatching(message)]);
});
