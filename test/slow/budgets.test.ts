import { join } from "node:path";
import { PNG } from "pngjs";
import { afterAll, expect, test } from "vitest";
import { inspectCharacters } from "../../src/commands/inspect.js";
import { build, type Config } from "../../src/index.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, writeFiles } from "../support/cli.js";
import { Figure, io, NO_BLENDER } from "../support/gltf-figure.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const CLOTH = PNG.sync.write(new PNG({ width: 64, height: 32 }));
const CLOTH_MEMORY = 4 * (64 * 32 + 32 * 16 + 16 * 8 + 8 * 4 + 4 * 2 + 2 + 1);
// The body has one triangle and a morph. The hat has two triangles, of two materials.
const FIGURES = { triangles: 3, joints: 3, morphs: 1, drawCalls: 3, textureMemoryMb: CLOTH_MEMORY / 1e6 };

function figure(): Figure {
  const made = new Figure();
  made.material.getBaseColorTexture()?.setImage(CLOTH);
  made.hat.getMesh()?.addPrimitive(made.mesh().listPrimitives()[0].setMaterial(made.document.createMaterial("Felt")));
  return made;
}

async function project(name: string, config: Config, yaml = "", made = figure()) {
  const cwd = join(root, name);
  writeFiles(cwd, {
    "pipeline.config.ts": `export default ${JSON.stringify(config)};`,
    "characters/hero/hero.glb": await made.glb(),
    "characters/hero/character.yaml": yaml,
  });
  return cwd;
}

test("a character at its budgets builds, and one over them is told what costs most", async () => {
  const cwd = await project("limits", { budgets: FIGURES });
  expect((await build({ cwd })).status).toBe(0);
  const tight = { triangles: 2, joints: 2, morphs: 0, drawCalls: 1, textureMemoryMb: 0.01 };
  writeFiles(cwd, { "characters/hero/character.yaml": `budgets: ${JSON.stringify(tight)}` });
  const { status, diagnostics } = await build({ cwd });
  const errors = diagnostics.filter(({ code, severity }) => code === "size-budget" && severity === "error");
  expect([status, readManifest(join(cwd, "out")).characters.hero.stale]).toEqual([1, true]);
  expect(errors.map(({ measured, allowed, message }) => [measured, allowed, message])).toEqual([
    [1, 0, expect.stringContaining('meshes: "Body" (1 morph target).')],
    [3, 2, expect.stringContaining('branches: "head" (1 joint)')],
    [
      3,
      2,
      'It has 3 triangles, which is 1 triangle over its budget. Largest of the meshes: "Hat" (2 triangles) and "Body" (1 triangle).',
    ],
    [3, 1, expect.stringContaining('"Hat" (2 draw calls)')],
    [CLOTH_MEMORY, 10_000, expect.stringContaining('textures: "red" (11 kB)')],
  ]);
});

test("the sizes of meshes and morphs are those of their arrays", async () => {
  const cwd = await project("sizes", {});
  await build({ cwd });
  const { bundle, data } = readManifest(join(cwd, "out")).characters.hero;
  const published = (await io.read(join(cwd, "out", bundle.path))).getRoot();
  const [body] =
    published
      .listMeshes()
      .find((mesh) => mesh.getName() === "Body")
      ?.listPrimitives() ?? [];
  // glTF pads each attribute of a vertex to whole words. The triangle's three indices have 16 bits each.
  const words = body.listAttributes().map((each) => Math.ceil((each.getElementSize() * each.getComponentSize()) / 4));
  const bytes = 3 * (4 * words.reduce((all, each) => all + each) + 2);
  const [{ costs }] = (await inspectCharacters({ cwd }, "hero")).characters;
  // The morph moves one vertex, which takes a 16-bit index and three floats.
  expect(costs?.weights.meshes).toContainEqual(expect.objectContaining({ name: "Body", bytes, morphBytes: 14 }));
  expect(costs?.weights.textures).toMatchObject([{ size: [64, 32], bytes: CLOTH.length }]);
  expect(costs?.download).toEqual({ bytes: bundle.bytes + data.bytes, dataBytes: data.bytes, packs: [] });
});

test("the costume and the palette that cost most are the ones that count", async () => {
  const made = figure();
  const { document } = made;
  const gold = document.createTexture("gold").setImage(PNG.sync.write(new PNG({ width: 128, height: 64 })));
  const crown = made.mesh().addPrimitive(made.mesh().listPrimitives()[0]).addPrimitive(made.mesh().listPrimitives()[0]);
  made.node("Crown", made.head).setMesh(crown);
  const spare = made.mesh();
  spare
    .listPrimitives()[0]
    .setMaterial(document.createMaterial("Gold").setBaseColorTexture(gold.setMimeType("image/png")));
  made.node("Spare", made.head).setMesh(spare);
  const wardrobe =
    "costumes:\n  king: { objects: [Crown], replaces: [Hat] }\n  bare: { objects: [Spare], replaces: [Hat, Body] }";
  const cwd = await project("looks", {}, `${wardrobe}\npalettes: { rich: { Felt: Gold } }`, made);
  const [{ costs }] = (await inspectCharacters({ cwd }, "hero")).characters;
  expect(costs?.weights.figures).toMatchObject({
    triangles: { total: 4, look: 'the costume "king"' },
    textureMemory: { total: 4 * 128 * 64 + 2 * CLOTH_MEMORY, look: 'the costume "default" and the palette "rich"' },
  });
});

// KTX2 takes from half a byte to a byte a pixel, and mipmaps add a third.
test.each([
  ["webp", CLOTH_MEMORY, CLOTH_MEMORY],
  ["ktx2", (64 * 32) / 2, 64 * 32 * 1.4],
] as const)("the memory of a %s texture is read from its header", async (textures, least, most) => {
  const cwd = await project(textures, { export: { textures } });
  const [{ costs }] = (await inspectCharacters({ cwd }, "hero")).characters;
  expect(costs?.weights.textures).toMatchObject([{ mimeType: `image/${textures}`, size: [64, 32] }]);
  expect(costs?.weights.figures.textureMemory.total).toBeGreaterThanOrEqual(least);
  expect(costs?.weights.figures.textureMemory.total).toBeLessThanOrEqual(most);
});

test("a pack counts towards budgetMb, and its clips are weighed", async () => {
  const packs = "packs: { extras: [Wave] }\n";
  const cwd = await project("packs", {}, packs);
  await build({ cwd });
  const entry = readManifest(join(cwd, "out")).characters.hero;
  const bytes = entry.bundle.bytes + entry.data.bytes + (entry.packs?.extras.bytes ?? Number.NaN);
  writeFiles(cwd, { "characters/hero/character.yaml": `${packs}budgetMb: ${(bytes - 1) / 1e6}` });
  expect((await build({ cwd })).diagnostics).toContainEqual(
    expect.objectContaining({ code: "size-budget", measured: bytes }),
  );
  const [{ costs }] = (await inspectCharacters({ cwd }, "hero")).characters;
  expect(costs?.weights.clips.map(({ name }) => name)).toEqual(["Wave"]);
});

test("inspect shows the figures of a compact character beside the budgets that it misses", async () => {
  const cwd = await project("inspect", { profile: "compact", budgetMb: 1 }, "budgets: { triangles: 2 }");
  const { stdout } = await clipwright(cwd, ["inspect", "hero"], NO_BLENDER);
  for (const row of [
    /^red +png +64 × 32 +\d+ B +11 kB$/m,
    /^Download +\d+ kB +1.00 MB$/m,
    /^Triangles +3 +2 +over by 1$/m,
    /^Joints +3$/m,
  ])
    expect(stdout).toMatch(row);
});
