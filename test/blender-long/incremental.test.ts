import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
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
  // Blender deforms the meshes again for the check of the skin, whose frames are not cached.
  ["the scale", "export: {", "export: { scale: 2,", true],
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
