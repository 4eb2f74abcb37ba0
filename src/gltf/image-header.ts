import { ImageUtils } from "@gltf-transform/core";
import { EXTTextureAVIF, EXTTextureWebP, KHRTextureBasisu } from "@gltf-transform/extensions";

for (const format of [EXTTextureAVIF, EXTTextureWebP, KHRTextureBasisu]) format.register();

export function imageSize(image: Uint8Array, mimeType: string): [width: number, height: number] | undefined {
  return unlessDamaged(() => ImageUtils.getSize(image, mimeType));
}

/** In video memory, with mipmaps. An image that cannot be read takes none. */
export function imageMemoryBytes(image: Uint8Array, mimeType: string): number {
  return Math.ceil(unlessDamaged(() => ImageUtils.getVRAMByteLength(image, mimeType)) ?? 0);
}

/** A source's image is passed on unread, so it may be damaged. */
function unlessDamaged<Value>(read: () => Value | null): Value | undefined {
  try {
    return read() ?? undefined;
  } catch {
    return undefined;
  }
}
