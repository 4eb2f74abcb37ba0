/** The formats of images that glTF has through an extension. */

import type { TextureJson } from "./gltf-json.js";

export const KTX2 = { mimeType: "image/ktx2", extension: "KHR_texture_basisu" } as const;
export const WEBP = { mimeType: "image/webp", extension: "EXT_texture_webp" } as const;

export function isPngOrJpeg(mimeType: string | undefined): boolean {
  return mimeType === "image/png" || mimeType === "image/jpeg";
}

/** The texture's images, the one that needs no extension first. */
export function imagesOf({ source, extensions = {} }: TextureJson): number[] {
  return [source, ...Object.values(extensions).map((each) => each.source)].filter((image) => image !== undefined);
}

/** glTF names every member that refers to a texture in this way, in extensions too. */
export function* textureSlotsIn(json: object): Iterable<[slot: string, info: { index: number }]> {
  for (const [name, value] of Object.entries(json)) {
    if (typeof value !== "object" || value === null || name === "extras") continue;
    if (name.endsWith("Texture") && "index" in value) yield [name, value];
    else yield* textureSlotsIn(value);
  }
}
