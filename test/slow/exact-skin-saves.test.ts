import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SourceCopies } from "../../src/blender/source-copies.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { useTwoBlenders } from "../support/two-blenders.js";
import { WarmBuilder } from "../support/warm-builder.js";
import { saveAsBlender, Watching } from "../support/watching.js";

useTwoBlenders();

/** Each is made on top of the one before. */
const EDITS = {
  "a key": 'move_key("Punch")',
  "another key": 'move_key("Walk")',
  "a lattice's key": 'move_key("Lean_Cage")',
  "a lattice's shape": "bpy.data.lattices[0].shape_keys.key_blocks[1].data[0].co.x -= 0.2",
  "a bendy bone's ease": 'rig.data.bones["forearm.L"].bbone_easein = 0.3',
  "a bendy bone's segments": 'rig.data.bones["forearm.L"].bbone_segments = 3',
  "Preserve Volume": "body.modifiers['Armature'].use_deform_preserve_volume = False",
  "a weight": 'body.vertex_groups["chest"].add([150], 0.5, "REPLACE")',
};
const SCENES = `from skins import *
def move_key(action):
    max((curve.keyframe_points[1] for curve in curves(bpy.data.actions[action])), key=lambda key: abs(key.co.y)).co.y *= 0.7

rig, body = new_figure()
studio(rig, body)
lattice(rig, body)
save("0.blend")
${Object.values(EDITS)
  .map((edit, at) => `${edit}\nsave("${at + 1}.blend")`)
  .join("\n")}

rig, body = new_figure()
preserve_volume(rig, body)
modifier(body, "SUBSURF", levels=2)
add_action(rig, "Long", {"shin.L:rotation_euler": {1: (0, 0, 0), 450: (-1, 0, 0)}})
save("heavy0.blend")
move_key("Punch")
save("heavy1.blend")

rig, body = new_figure()
preserve_volume(rig, body)
add_action(rig, "Long", {"head:rotation_euler": {1: (0, 0, 0), 2000: (0.1, 0, 0)}})
keyed_prop(rig, body)
bpy.data.actions["Punch_Staff"].name = "Long_Staff"
save("long/characters/hero/hero.blend")

rig, body = new_figure()
preserve_volume(rig, body)
for name in ("Punch", "Lean"):
    bpy.data.actions.remove(bpy.data.actions[name])
save("files/characters/hero/hero.blend")
action = bpy.data.actions["Walk"]
action.name = "Copied"
save("files/characters/hero/copied.blend")
action.name = "Outdated"
body.data.vertices[0].co.x += 0.1
save("files/characters/hero/outdated.blend")
action.name = "Bare"
bpy.data.objects.remove(body)
save("files/characters/hero/bare.blend")

for name, change in (("volume", preserve_volume), ("curved", bendy)):
    rig, body = new_figure()
    bpy.data.batch_remove(bpy.data.actions)
    save(f"elsewhere/characters/{name}/{name}.blend")
    change(*new_figure())
    save(f"elsewhere/characters/{name}/moves.blend")`;

const root = temporaryFolder();
const [warm, cold] = [new WarmBuilder(), new WarmBuilder()];
const outOf = (project: string) => snapshot(join(project, "out"));

beforeAll(() => inBlender(root, SCENES));
afterEach(() => void vi.restoreAllMocks());
afterAll(async () => {
  await Promise.all([warm.close(), cold.close()]);
  removeFolder(root);
});

function checkOut(name: string, save: string | number): string {
  mkdirSync(join(root, name, "characters"), { recursive: true });
  copyFileSync(join(root, `${save}.blend`), join(root, name, "characters/hero.blend"));
  return join(root, name);
}

test.each(["exact", "plain"] as const)("with the %s skin, each save equals a clean build", async (skin) => {
  const copying = vi.spyOn(SourceCopies.prototype, "of");
  const resultOf = async (builder: WarmBuilder, project: string) => {
    const { events } = await builder.build(project, { skin });
    return {
      files: outOf(project),
      findings: events.filter((event) => event.event === "diagnostic" && event.code !== "joints-changed"),
    };
  };
  let before = await resultOf(warm, checkOut(skin, 0));
  for (const [at, edit] of Object.keys(EDITS).entries()) {
    copying.mockClear();
    const kept = await resultOf(warm, checkOut(skin, at + 1));
    if (edit.endsWith(" key")) expect(copying, `${edit} must not open the file`).not.toHaveBeenCalled();
    expect(kept, edit).toEqual(await resultOf(cold, checkOut(`${skin}-${at}`, at + 1)));
    if (skin === "exact") expect(kept.files, `${edit} must show`).not.toEqual(before.files);
    before = kept;
  }
});

test("a save of keys deforms only its clip, and a setting deforms none", async () => {
  const deformed = async (project: string) =>
    (await warm.build(project, { skin: "exact" })).events.flatMap((event) =>
      event.event === "explain" && event.kind === "deformed meshes" ? event.subject : [],
    );
  expect((await deformed(checkOut("one", 0))).sort()).toEqual(["Lean", "Punch", "Walk"]);
  expect(await deformed(checkOut("one", 1))).toEqual(["Punch"]);
  writeFiles(root, {
    "one/pipeline.config.mjs": 'export default { toleranceMm: 1, names: { rename: { Walk: "Stroll" } } };',
  });
  expect(await deformed(join(root, "one"))).toEqual([]);
});

test("a watch marks its draft of a slow fit, and then publishes what a clean build does", async () => {
  const project = checkOut("watched", "heavy0");
  const drafts: unknown[] = [];
  const watching = new Watching();
  onTestFinished(() => watching.close());
  const { push } = watching.events;
  // The data is read as each event comes, before the next build can replace it.
  vi.spyOn(watching.events, "push").mockImplementation((event) => {
    if (event.event === "built") drafts.push(readPublished(join(project, "out"), "hero").data.skin?.draft);
    return push.call(watching.events, event);
  });
  await watching.start({ cwd: project, skin: "exact" });
  await watching.until("watching");
  await saveAsBlender(join(root, "heavy1.blend"), join(project, "characters/hero.blend"));
  expect(await watching.until("built")).toMatchObject({ draft: true, sampled: 1, codes: ["skin-fitted"] });
  expect((await watching.until("built")).draft).toBeUndefined();
  expect(drafts).toEqual([undefined, true, undefined]);
  await cold.build(checkOut("unwatched", "heavy1"), { skin: "exact" });
  expect(outOf(project)).toEqual(outOf(join(root, "unwatched")));
});

test("a long character's plain skin is measured until a difference is found", async () => {
  const messages = (await run(join(root, "long"))).findings("hero", "skin-differs").map(({ message }) => message);
  expect(messages.sort()).toEqual([
    expect.stringMatching(/"Body" is at least \d+ mm/),
    // It differs only in the least bent clip, so every frame was needed to find it.
    expect.stringMatching(/"Staff" is \d+ mm/),
  ]);
});

test("clips whose files lack the mesh, or have an older copy, are named and not fitted to", async () => {
  const result = await run(join(root, "files"), ["build", "--skin", "exact"]);
  expect(result.findings("hero", "skin-differs")).toEqual([]);
  expect(result.findings("hero", "skin-unmeasured")).toMatchObject([
    { severity: "warning", message: expect.stringContaining("in Bare and Outdated.") },
  ]);
});

test("what deforms a mesh only in an animation file is found, and fitted", async () => {
  const project = join(root, "elsewhere");
  expect(
    (await run(project))
      .findings(undefined, "skin-differs")
      .map(({ character }) => character)
      .sort(),
  ).toEqual(["curved", "volume"]);
  await run(project, ["build", "--skin", "exact"]);
  expect(await run(project, ["verify"])).toMatchObject({ status: 0 });
});
