import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot } from "../support/cli.js";
import {
  ALL_CLIPS,
  checkOut,
  cleanOutput,
  EDITS,
  expectSequenceToMatchClean,
  HERO_SETTINGS,
  LOOKS,
  randomEdits,
  writeVersions,
} from "../support/edits.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
const [versions, project] = [join(root, "versions"), join(root, "project")];
const singles = [...Object.keys(EDITS), ...LOOKS];
const sequence = randomEdits(1, 6);
const builder = new WarmBuilder();
const published = () => snapshot(join(project, "out"));
let base: Record<string, string>;

beforeAll(async () => {
  mkdirSync(versions);
  await writeVersions(versions, [...singles.map((name) => [name]), sequence]);
  checkOut(join(versions, "base"), project);
  expect((await builder.build(project)).changed.clips.sort()).toEqual(ALL_CLIPS);
  base = published();
});
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

function buildAfter(edit: string) {
  checkOut(join(versions, `${singles.indexOf(edit)}-0`), project);
  return builder.build(project);
}

test.each(Object.entries(EDITS))("%s: rebuilds what it touches, and equals a clean build", async (edit, rebuilt) => {
  const { changed } = await buildAfter(edit);
  const clean = await cleanOutput(builder, project);
  expect(clean, "the edit must show in the output").not.toEqual(base);
  expect(published()).toEqual(clean);
  expect({ clips: changed.clips.sort(), model: changed.model }).toEqual(rebuilt);
});

test.each(LOOKS)("%s: resamples nothing and exports no model", async (edit) => {
  const { changed, jobs } = await buildAfter(edit);
  expect(jobs, "the saved file must differ").toBeGreaterThan(0);
  expect(changed).toMatchObject({ clips: [], model: false });
  expect(published()).toEqual(base);
});

test.each([
  ["an event", "Layer] } }", "Layer], events: [{ name: hit, frame: 2 }] } }", false],
  ["a loop", "Layer] } }", "Layer], loop: open } }", false],
  ["the tolerance", "layout:", "toleranceMm: 0.01\nlayout:", false],
  ["the scale", "export: {", "export: { scale: 2,", false],
  ["a clip's name", "layout:", "names: { rename: { Walk: Stroll } }\nlayout:", false],
  ["the choice of bones", "export: {", "export: { bones: { keep: [goal] },", true],
  ["an export option", "export: {", "export: { modifiers: false,", true],
])("setting %s equals a clean build", async (_, from, to, needsBlender) => {
  checkOut(join(versions, "base"), project, HERO_SETTINGS.replace(from, to));
  expect((await builder.build(project)).jobs > 0).toBe(needsBlender);
  expect(published()).toEqual(await cleanOutput(builder, project));
  expect(published(), "the setting must show in the output").not.toEqual(base);
});

test("a texture that displaces a mesh counts even where no texture is exported", async () => {
  const settings = HERO_SETTINGS.replace("export: {", "export: { textures: none,");
  checkOut(join(versions, "base"), project, settings);
  await builder.build(project);
  checkOut(join(versions, `${singles.indexOf("texture file")}-0`), project, settings);
  expect((await builder.build(project)).changed).toMatchObject({ model: true, bundle: true });
  expect(published()).toEqual(await cleanOutput(builder, project));
});

test(`a random sequence of edits equals a clean build at every step: ${sequence.join(", ")}`, async () => {
  const steps = sequence.map((_, step) => join(versions, `${singles.length}-${step}`));
  await expectSequenceToMatchClean(builder, steps, project);
});

test("a font, and an image that displaces what a bone follows, count though the .blend file is the same", async () => {
  const folder = join(root, "outside");
  mkdirSync(folder);
  await inBlender(
    folder,
    `
    import glob, shutil
    fonts = sorted(glob.glob(os.path.join(bpy.utils.system_resource("DATAFILES", path="fonts"), "[DI]*.woff2")))
    shutil.copy(fonts[0], "badge.woff2")
    shutil.copy(fonts[-1], "next.woff2")
    for name, grey in (("hills.png", 0.2), ("next.png", 0.9)):
        image = bpy.data.images.new(name, 2, 2)
        image.pixels = [grey, grey, grey, 1] * 4
        image.filepath_raw, image.file_format = os.path.abspath(name), "PNG"
        image.save()

    rig, _ = new_character()
    badge = add_object("Badge", bpy.data.curves.new("Badge", "FONT"))
    badge.data.body, badge.data.font = "ig", bpy.data.fonts.load(os.path.abspath("badge.woff2"))
    badge.parent, badge.parent_type, badge.parent_bone = rig, "BONE", "hand"
    ground = add_boxes("Ground", [(0, 3, 0)], size=2)
    texture = ground.modifiers.new("Hills", "DISPLACE").texture = bpy.data.textures.new("Hills", "IMAGE")
    texture.image = bpy.data.images.load(os.path.abspath("hills.png"))
    rig.pose.bones["hand"].constraints.new("SHRINKWRAP").target = ground
    add_action(rig, "Wave", {"arm:location": {1: (0, 0, 0), 3: (0.1, 0, 0)}})
    save("characters/hero.blend")`,
  );
  await builder.build(folder);
  renameSync(join(folder, "next.woff2"), join(folder, "badge.woff2"));
  expect((await builder.build(folder)).changed).toMatchObject({ model: true, clips: [], bundle: true });
  renameSync(join(folder, "next.png"), join(folder, "hills.png"));
  expect((await builder.build(folder)).changed).toMatchObject({ clips: ["Wave"], bundle: true });
});
