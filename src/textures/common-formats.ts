/** Reads and writes the formats that need no optional package. */

import jpeg from "jpeg-js";
import { PNG } from "pngjs";
import type { ImageFile, Picture, Size } from "./picture.js";

// jpeg-js's own limits would refuse a texture of 8192 pixels a side.
const JPEG_LIMITS = { maxResolutionInMP: 300, maxMemoryUsageInMB: 8192 };
const JPEG_QUALITY = 90;
const GREY = 0;
const PAETH_FILTER = 4;
// This strategy gives the same bytes on every processor. The others look for matches with a hash that depends on it.
const RUN_LENGTHS = 3;

export function decodePngOrJpeg({ mimeType, bytes }: ImageFile): Picture {
  return mimeType === "image/png" ? PNG.sync.read(Buffer.from(bytes)) : jpeg.decode(bytes, JPEG_LIMITS);
}

export function encodeJpeg(picture: Picture): Uint8Array {
  return jpeg.encode(picture, JPEG_QUALITY).data;
}

export function encodeGreyPng({ width, height }: Size, greys: Uint8Array): Uint8Array {
  const png = Object.assign(new PNG(), { width, height, data: Buffer.from(greys) });
  const options = { inputHasAlpha: false, filterType: PAETH_FILTER, deflateStrategy: RUN_LENGTHS };
  return PNG.sync.write(png, { ...options, colorType: GREY, inputColorType: GREY });
}
