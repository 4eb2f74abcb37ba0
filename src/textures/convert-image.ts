/** Resizes and encodes one image. It tries the smallest encoding first, and takes the first that is close enough. */

import sharp, { type Sharp } from "sharp";
import type { Report } from "../concurrency/progress.js";
import { KTX2, WEBP } from "../format/texture-formats.js";
import type { Ktx2Mode } from "./ktx2.js";
import { CHANNELS, differenceBetween, hasAlpha, type ImageFile, type Picture, type Usage } from "./picture.js";
import { resized } from "./resize.js";
import { BLOCK, eachSide, fitted, inBlocks, longestSide, MOST_PIXELS_AT_ONCE } from "./sizes.js";

export interface Conversion {
  usage: Usage;
  mimeType: string;
  maxSize: number;
}

export interface ConvertedImage {
  bytes: Uint8Array;
  /** How far the encoding typically is from the resized picture, as a share of the range from black to white. */
  difference: number;
}

interface Candidate {
  picture: Picture;
  encode(): Promise<Uint8Array>;
}

const CLOSE_ENOUGH = 0.03;
const QUALITY = 90;
// An image this small is most often a palette, in which one pixel colours a whole part.
const PALETTE_SIDE = 32;
const MOST_ENLARGED_SIDE = 1024;

export async function convertImage(file: ImageFile, conversion: Conversion, report: Report): Promise<ConvertedImage> {
  const { usage, mimeType } = conversion;
  const source = await decode(file);
  const everyPixelCounts = usage.isPixelArt || longestSide(source) <= PALETTE_SIDE;
  const candidates =
    mimeType === KTX2.mimeType
      ? ktx2Candidates(source, conversion, everyPixelCounts, report)
      : plainCandidates(source, conversion, everyPixelCounts, file);
  let converted: ConvertedImage = { bytes: file.bytes, difference: 0 };
  for (const { picture, encode } of candidates) {
    const bytes = await encode();
    const { typical, worst } = differenceBetween(picture, await decode({ mimeType, bytes }), usage);
    converted = { bytes, difference: typical };
    if ((everyPixelCounts ? worst : typical) <= CLOSE_ENOUGH) break;
  }
  return converted;
}

function* ktx2Candidates(
  source: Picture,
  { usage, maxSize }: Conversion,
  everyPixelCounts: boolean,
  report: Report,
): Iterable<Candidate> {
  const candidate = (picture: Picture, mode: Ktx2Mode): Candidate => ({
    picture,
    encode: async () => (await import("./ktx2.js")).encodeKtx2(picture, usage, mode, report),
  });
  const picture = resized(source, inBlocks(fitted(source, maxSize), maxSize), usage);
  // With a block for each pixel, no pixel is mixed with another, either by resizing or by encoding.
  const enlarged = eachSide(source, (side) => side * BLOCK);
  const canEnlarge = everyPixelCounts && longestSide(enlarged) <= Math.min(maxSize, MOST_ENLARGED_SIDE);
  if (usage.role === "color" && !everyPixelCounts && picture.width * picture.height <= MOST_PIXELS_AT_ONCE)
    yield candidate(picture, "etc1s");
  if (picture === source || !canEnlarge) yield candidate(picture, "uastc");
  if (canEnlarge) yield candidate(resized(source, enlarged, usage), "uastc");
}

function* plainCandidates(
  source: Picture,
  { usage, mimeType, maxSize }: Conversion,
  everyPixelCounts: boolean,
  original: ImageFile,
): Iterable<Candidate> {
  const picture = resized(source, fitted(source, maxSize), usage);
  const candidate = (format: (image: Sharp) => Sharp): Candidate => {
    const image = sharp(picture.data, { raw: { width: picture.width, height: picture.height, channels: CHANNELS } });
    return { picture, encode: () => format(hasAlpha(picture) ? image : image.removeAlpha()).toBuffer() };
  };
  if (mimeType === "image/jpeg")
    yield candidate((image) => image.jpeg({ quality: QUALITY, chromaSubsampling: "4:4:4" }));
  else if (mimeType !== WEBP.mimeType) yield candidate((image) => image.png({ adaptiveFiltering: true }));
  else {
    // Lossy WebP mixes the channels, which harms anything but colour, unless JPEG has done so already.
    const mayLose = (usage.role === "color" || original.mimeType === "image/jpeg") && !everyPixelCounts;
    // `exact` keeps the colours under clear pixels.
    if (mayLose) yield candidate((image) => image.webp({ quality: QUALITY, smartSubsample: true, exact: true }));
    yield candidate((image) => image.webp({ lossless: true, exact: true }));
  }
}

async function decode({ mimeType, bytes }: ImageFile): Promise<Picture> {
  if (mimeType === KTX2.mimeType) return (await import("./ktx2.js")).decodeKtx2(bytes);
  // glTF ignores an image's colour profile.
  const image = sharp(bytes, { ignoreIcc: true, failOn: "error", limitInputPixels: false });
  const { data, info } = await image.toColourspace("srgb").ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, data };
}
