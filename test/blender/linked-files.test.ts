import { copyFileSync, cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot, writeFiles } from "../support/cli.js";
import { cleanOutput } from "../support/edits.js";
import { openBundle } from "../support/scenes.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
const builder = new WarmBuilder();

beforeAll(() => inBlender(root, "import linked_scenes\nlinked_scenes.write_all()"));
afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

test.each([
  ["material-input", "a material that is an input of Geometry Nodes"],
  ["image-input", "an input of Geometry Nodes"],
  ["object-input", "the material of an object that Geometry Nodes join"],
  ["collection-input", "the material of an object in a collection that Geometry Nodes copy"],
  ["inner-group", "a group inside Geometry Nodes, with textures turned off"],
  ["ground-nodes", "Geometry Nodes on what a bone follows"],
  ["ground-displace", "a Displace modifier on what a bone follows"],
  ["prop-ground", "a Displace modifier on what a prop follows"],
  ["sequence", "the second of a sequence"],
])("%s: an image that is repainted under one Blender equals a clean build (%s)", async (name) => {
  const project = join(root, name);
  const image = join(project, "characters/hero", name === "sequence" ? "paint2.png" : "paint.png");
  if (name === "inner-group") writeFiles(project, { "characters/hero/character.yaml": "export: { textures: none }" });
  const outputs = [];
  // A clean build opens another file, so none comes between these.
  for (const paint of ["dark", "middle", "light"]) {
    copyFileSync(join(root, `${paint}.png`), image);
    await builder.build(project);
    outputs.push(JSON.stringify(snapshot(join(project, "out"))));
  }
  expect(new Set(outputs).size, "each paint must show in the output").toBe(3);
  expect(JSON.parse(outputs[2])).toEqual(await cleanOutput(builder, project));
});

test.each(["textured", "borrower"])("a link to the folder of %s finds what lies beside the real one", async (name) => {
  const [linked, real] = [join(root, `linked-${name}`), join(root, `real-${name}`)];
  mkdirSync(join(linked, "characters"), { recursive: true });
  symlinkSync(join(root, "art", name), join(linked, "characters", name), "junction");
  cpSync(join(root, "art", name), join(real, "characters", name), { recursive: true });
  cpSync(join(root, "art/_shared"), join(real, "characters/_shared"), { recursive: true });

  const { events } = await builder.build(linked);
  expect(events.filter(({ event }) => event === "diagnostic")).toEqual([]);
  expect((await openBundle(join(linked, "out"), name)).json.images).toHaveLength(1);
  await builder.build(real);
  expect(snapshot(join(linked, "out"))).toEqual(snapshot(join(real, "out")));
});
