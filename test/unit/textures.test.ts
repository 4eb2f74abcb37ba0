import { expect, test } from "vitest";
import { KTX2, WEBP } from "../../src/format/texture-formats.js";
import type { MaterialsJson } from "../../src/gltf/add-materials.js";
import { encodersFor } from "../../src/textures/packages.js";
import type { Usage } from "../../src/textures/picture.js";
import { planTextures } from "../../src/textures/plan-textures.js";
import { resized } from "../../src/textures/resize.js";
import { fitted, inBlocks } from "../../src/textures/sizes.js";
import { pixel } from "../support/gltf-figure.js";

function mixed(pixels: number[][], usage: Partial<Usage>): number[] {
  const picture = { width: pixels.length, height: 1, data: Uint8Array.from(pixels.flat()) };
  return [
    ...resized(picture, { width: 1, height: 1 }, { role: "color", isCutOut: false, isPixelArt: false, ...usage }).data,
  ];
}

test("colours are averaged as light, data as numbers, and normals as directions", () => {
  const blackAndWhite = [
    [0, 0, 0, 255],
    [255, 255, 255, 255],
  ];
  expect(mixed(blackAndWhite, { role: "color" })).toEqual([188, 188, 188, 255]);
  expect(mixed(blackAndWhite, { role: "data" })).toEqual([128, 128, 128, 255]);
  expect(
    mixed(
      [
        [255, 128, 128, 255],
        [128, 128, 255, 255],
      ],
      { role: "normal" },
    ),
  ).toEqual([218, 128, 218, 255]);
});

test("a clear pixel tints only an image whose alpha is not coverage, and keeps its colour among its like", () => {
  const [red, clearGreen] = [
    [255, 0, 0, 255],
    [0, 255, 0, 0],
  ];
  expect(mixed([red, clearGreen], { isCutOut: true })).toEqual([255, 0, 0, 128]);
  expect(mixed([red, clearGreen], { isCutOut: false })).toEqual([188, 188, 0, 128]);
  expect(mixed([clearGreen, clearGreen], { isCutOut: true })).toEqual(clearGreen);
});

test("sizes keep their aspect, never grow to the limit, and are whole blocks within it", () => {
  expect(fitted({ width: 500, height: 2000 }, 1024)).toEqual({ width: 256, height: 1024 });
  expect(fitted({ width: 4096, height: 1 }, 64)).toEqual({ width: 64, height: 1 });
  expect(fitted({ width: 30, height: 20 }, 64)).toEqual({ width: 30, height: 20 });
  expect(inBlocks({ width: 102, height: 1 }, 102)).toEqual({ width: 100, height: 4 });
});

function plan(json: MaterialsJson, rules: Parameters<typeof planTextures>[1]) {
  return planTextures({ json, images: (json.images ?? []).map(() => pixel(0)), approximated: [] }, rules);
}

test("an image that is both colour and data is stored for each, but only if it is converted", () => {
  const slots = {
    emissiveTexture: { index: 0 },
    extensions: { KHR_materials_clearcoat: { clearcoatTexture: { index: 0 } } },
  };
  const json = { materials: [slots], textures: [{ source: 0 }], images: [{ mimeType: "image/png" }] };
  const converted = plan(json, { format: KTX2 });
  expect(converted.images).toMatchObject(["color", "data"].map((role) => ({ fate: { usage: { role } } })));
  expect(converted.json).toMatchObject({
    materials: [{ extensions: { KHR_materials_clearcoat: { clearcoatTexture: { index: 1 } } } }],
    textures: [0, 1].map((source) => ({ extensions: { KHR_texture_basisu: { source } } })),
  });
  expect(plan(json, { maxSize: 4 }).json).toMatchObject(json);
});

test("a fallback is dropped with its extension, and an image that cannot be read is passed on", () => {
  const textures: MaterialsJson["textures"] = [
    { source: 0, extensions: { KHR_texture_basisu: { source: 1 } } },
    { extensions: { MSFT_texture_dds: { source: 2 } } },
  ];
  const images = ["image/png", "image/ktx2", "image/vnd-ms.dds"].map((mimeType) => ({ mimeType }));
  const lists = {
    extensionsUsed: ["KHR_texture_basisu", "MSFT_texture_dds"],
    extensionsRequired: ["MSFT_texture_dds"],
  };
  const planned = plan({ textures, images, ...lists }, { format: WEBP });
  expect(planned.images[1].fate).toBe("unreadable");
  expect(planned.json).toEqual({
    textures: [
      { extensions: { EXT_texture_webp: { source: 0 } } },
      { extensions: { MSFT_texture_dds: { source: 1 } } },
    ],
    images: [{ mimeType: "image/webp" }, { mimeType: "image/vnd-ms.dds" }],
    extensionsUsed: ["MSFT_texture_dds", "EXT_texture_webp"],
    extensionsRequired: ["MSFT_texture_dds", "EXT_texture_webp"],
  });
});

test("only the packages that a format needs are asked for", () => {
  const versions = { sharp: "1.0.0", "ktx2-encoder": null };
  expect(encodersFor(["image/png", "image/webp"], versions)).toEqual({ sharp: "1.0.0" });
  expect(() => encodersFor(["image/png", "image/ktx2"], versions)).toThrow("need the package ktx2-encoder.");
});
