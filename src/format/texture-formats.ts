/** The formats of images that glTF has through an extension. */

import type { TextureJson } from "./gltf-json.js";

export const KTX2 = { mimeType: "image/ktx2", extension: "KHR_texture_basisu" } as const;
export const WEBP = { mimeType: "image/webp", extension: "EXT_texture_webp" } as const;

/** The texture's images, the one that needs no extension first. */
export function imagesOf({ source, extensions = {} }: TextureJson): number[] {
  return [source, ...Object.values(extensions).map((each) => each.source)].filter((image) => image !== undefined);
}
