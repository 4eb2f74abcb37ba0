import { readFileSync } from "node:fs";
import { join } from "node:path";
import { read } from "ktx-parse";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readGlb } from "../../src/format/glb.js";
import type { GltfJson } from "../../src/format/gltf-json.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, seenInChromium } from "../support/browser.js";
import { readPublished, run, writeFiles } from "../support/cli.js";
import { Figure, io } from "../support/gltf-figure.js";
import { gltfErrors } from "../support/validate-gltf.js";
import { WarmBuilder } from "../support/warm-builder.js";

const root = temporaryFolder();
const builder = new WarmBuilder();
afterAll(() => builder.close().finally(() => removeFolder(root)));

// Top left, top right, bottom left and bottom right.
const COLORS = [
  [200, 30, 30],
  [30, 160, 60],
  [40, 60, 220],
  [128, 128, 128],
];
const NORMALS = [
  [128, 128, 255],
  [218, 128, 218],
  [128, 218, 218],
  [37, 128, 218],
];
const [ETC1S, UASTC] = [163, 166];
const [LINEAR, SRGB] = [1, 2];

function quarters(colors: number[][], width: number, height: number): Promise<Buffer> {
  const image = sharp(Uint8Array.from(colors.flat()), { raw: { width: 2, height: 2, channels: 3 } });
  return image.resize(width, height, { kernel: "nearest", fit: "fill" }).png().toBuffer();
}

async function figure(color: Uint8Array | Promise<Uint8Array>, normal?: Promise<Uint8Array>): Promise<Figure> {
  const made = new Figure();
  made.material.getBaseColorTexture()?.setImage(await color);
  if (normal)
    made.material.setNormalTexture(
      made.document
        .createTexture("bumps")
        .setImage(await normal)
        .setMimeType("image/png"),
    );
  return made;
}

const painted = (colors = COLORS) => figure(quarters(colors, 400, 232), quarters(NORMALS, 72, 72));

async function write(project: string, id: string, made: Figure, settings: string): Promise<void> {
  writeFiles(join(project, "characters", id), {
    "model.glb": await made.glb(),
    "character.yaml": `export: { ${settings} }`,
  });
}

async function imagesOf(project: string, id: string): Promise<Uint8Array[]> {
  const document = await io.readBinary(readPublished(join(project, "out"), id).glb);
  return document
    .getRoot()
    .listTextures()
    .map((texture) => texture.getImage() ?? new Uint8Array());
}

beforeAll(async () => {
  await write(root, "ktx2", await painted(), "textures: ktx2, maxTextureSize: 100");
  await write(root, "webp", await painted(), "textures: webp, maxTextureSize: 100");
  // It has more pixels than the encoder takes at once.
  await write(root, "large", await figure(quarters(COLORS, 4096, 3080)), "textures: ktx2");
  await write(root, "plain", await figure(quarters(COLORS, 96, 64)), "textures: ktx2");
  await write(root, "palette", await figure(quarters(COLORS, 2, 2)), "textures: ktx2");
  const { events } = await builder.run(root);
  expect(events.filter(({ event }) => event === "diagnostic")).toEqual([]);
});

test("the bundles are valid, and require their extension", async () => {
  for (const [id, extension] of Object.entries({ ktx2: "KHR_texture_basisu", webp: "EXT_texture_webp" })) {
    const { glb, data } = readPublished(join(root, "out"), id);
    expect(await gltfErrors(glb)).toEqual([]);
    expect([readGlb<GltfJson>(glb).json.extensionsRequired, data.formatVersion]).toEqual([[extension], 1]);
  }
});

test("colour and normals each get their mode and colour space, in whole blocks with all their mipmaps", async () => {
  const described = (await Promise.all(["plain", "ktx2", "large"].map((id) => imagesOf(root, id))))
    .flat()
    .map((image) => {
      const {
        pixelWidth,
        pixelHeight,
        levels,
        dataFormatDescriptor: [format],
      } = read(image);
      return [pixelWidth, pixelHeight, levels.length, format.colorModel, format.transferFunction];
    });
  expect(described).toEqual([
    [96, 64, 7, ETC1S, SRGB],
    // Its colours meet within blocks, which ETC1S cannot hold.
    [100, 60, 7, UASTC, SRGB],
    [72, 72, 7, UASTC, LINEAR],
    [4096, 3080, 13, UASTC, SRGB],
  ]);
  const [color, normal] = await imagesOf(root, "webp");
  expect(await sharp(color).metadata()).toMatchObject({ format: "webp", width: 100, height: 58 });
  const exact = await sharp(await quarters(NORMALS, 72, 72))
    .raw()
    .toBuffer();
  expect((await sharp(normal).raw().toBuffer()).equals(exact)).toBe(true);
});

// Each texture fills the canvas. On the small canvas it is drawn from a mipmap.
const GAME = `
  import * as THREE from "three";
  import { openLibrary } from "clipwright/runtime";
  import { loadCharacter } from "clipwright/three";

  const library = await openLibrary("out/manifest.json");
  const renderer = new THREE.WebGLRenderer();
  const draw = (map, size, space) => {
    renderer.setSize(size, size);
    renderer.outputColorSpace = space;
    const quad = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.MeshBasicMaterial({ map }));
    renderer.render(quad, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1));
    const gl = renderer.getContext();
    return [[1, 1], [3, 1], [1, 3], [3, 3]].map(([x, y]) => {
      const pixel = new Uint8Array(4);
      gl.readPixels((x * size) / 4, (y * size) / 4, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      return [...pixel.subarray(0, 3)];
    });
  };
  const seen = {};
  for (const id of library.ids) {
    const { map, normalMap } = (await loadCharacter(library, id)).createModel().getObjectByName("Body").material;
    seen[id] = {
      isCompressed: map.isCompressedTexture === true && map.format !== THREE.RGBAFormat,
      colors: [draw(map, 16, THREE.SRGBColorSpace), draw(map, 400, THREE.SRGBColorSpace)],
      normals: normalMap ? [draw(normalMap, 16, THREE.LinearSRGBColorSpace)] : [],
    };
  }
  window.seen = seen;`;

test.skipIf(!CHROMIUM)("three.js draws both formats in their own colours, near and far", async () => {
  type Drawn = { isCompressed: boolean; colors: number[][][]; normals: number[][][] };
  const seen = await seenInChromium<Record<string, Drawn>>(root, GAME);
  const furthest = (drawings: number[][][], wanted: number[][]): number =>
    Math.max(0, ...drawings.flatMap((drawn) => drawn.flat().map((value, at) => Math.abs(value - wanted.flat()[at]))));
  expect(Object.keys(seen)).toEqual(["ktx2", "large", "palette", "plain", "webp"]);
  for (const [id, { isCompressed, colors, normals }] of Object.entries(seen)) {
    expect(isCompressed, id).toBe(id !== "webp");
    expect(furthest(colors, COLORS), id).toBeLessThan(10);
    expect(furthest(normals, NORMALS), id).toBeLessThan(4);
  }
});

test("only a changed image is encoded again, and the result is a clean build's", async () => {
  const project = join(root, "edited");
  const encodedFor = async (made: Figure): Promise<unknown[]> => {
    await write(project, "hero", made, "textures: ktx2, maxTextureSize: 100");
    const steps = (await builder.build(project)).events.filter((event) => event.event === "explain");
    return steps.flatMap(({ kind, subject = "" }) => (kind === "encoded texture" ? subject.split(" ")[0] : [])).sort();
  };
  const first = await painted(COLORS.toReversed());
  expect(await encodedFor(first)).toEqual(["bumps", "red"]);
  first.key(first.head, "translation", [0, 1], [0, 0.3, 0, 0, 0.5, 0]);
  expect(await encodedFor(first)).toEqual([]);
  expect(await encodedFor(await painted())).toEqual(["red"]);
  expect(await imagesOf(project, "hero")).toEqual(await imagesOf(root, "ktx2"));
});

test("an image that is damaged, or too large, is refused by its name", async () => {
  const project = join(root, "bad");
  const damaged = await quarters(COLORS, 400, 232);
  await write(project, "damaged", await figure(damaged.fill(7, 80, 300)), "textures: webp");
  await write(project, "wide", await figure(quarters(COLORS, 9000, 2)), "textures: ktx2");
  expect((await builder.run(project)).events.filter(({ event }) => event === "diagnostic")).toMatchObject([
    { code: "texture-failed", message: expect.stringMatching(/"red".*\w\.$/s) },
    { code: "limit", fix: expect.stringContaining("maxTextureSize") },
  ]);
});

const BAKED_POST = `
  from nodes import Material, add_card
  rig, body = new_character()
  m = Material(add_card(rig))
  m.feed("Base Color", m.node("Invert", 1, m.picture(colors=[(0.2, green, 0.8, 1) for green in (0.3, 0.35, 0.4, 0.45)])))
  slide(rig, "Slide")
  save("characters/post.blend")`;

test("a baked texture is converted, its FBX file keeps PNG, and verify compares its colours and its image", async () => {
  const project = join(root, "blend");
  const configure = (maxTextureSize: number) =>
    writeFiles(project, {
      "pipeline.config.ts": `export default ${JSON.stringify({ fbx: "unity", export: { textures: "ktx2", maxTextureSize } })};`,
    });
  configure(4);
  await inBlender(project, BAKED_POST);
  await builder.build(project);
  expect(readFileSync(join(project, "out/post/SK_post.fbx")).includes("PNG\r\n")).toBe(true);
  expect((await imagesOf(project, "post")).map((image) => read(image).pixelWidth)).toEqual([4]);
  const verify = async () => (await run(project, ["verify"])).findings().map(({ code }) => code);
  expect(await verify()).toEqual([]);
  configure(8);
  expect(await verify()).toEqual(["look-differs"]);
});
