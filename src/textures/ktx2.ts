/** Reads and writes KTX2 files with Basis Universal, as `KHR_texture_basisu` asks for them. */

import { KHR_DF_PRIMARIES_UNSPECIFIED, type KTX2Container, read, write } from "ktx-parse";
import { NodeBasisEncoder } from "ktx2-encoder";
import type { Report } from "../concurrency/progress.js";
import { CHANNELS, hasAlpha, type Picture, type Usage } from "./picture.js";
import { resized } from "./resize.js";
import { BLOCK, MOST_PIXELS_AT_ONCE } from "./sizes.js";

/** ETC1S is small, and holds one hue in each block. UASTC is large, and close to any picture. */
export type Ktx2Mode = "etc1s" | "uastc";

type Switch =
  | "CheckForAlpha"
  | "CreateKTX2File"
  | "ForceAlpha"
  | "KTX2AndBasisSRGBTransferFunc"
  | "KTX2UASTCSupercompression"
  | "MipGen"
  | "MipRenormalize"
  | "MipSRGB"
  | "Perceptual"
  | "StatusOutput"
  | "UASTC";
type Level = "ETC1SCompressionLevel" | "MipFilter" | "PackUASTCFlags" | "QualityLevel";

/** The package's own function and types leave out the settings for mipmaps, and the decoder. */
interface Basis {
  BasisEncoder: new () => Record<`set${Switch}`, (isOn: boolean) => void> &
    Record<`set${Level}`, (level: number) => void> & {
      setSliceSourceImage(slice: number, data: Uint8Array, width: number, height: number, type: number): boolean;
      encode(file: Uint8Array): number;
      delete(): void;
    };
  KTX2File: new (
    file: Uint8Array,
  ) => {
    getWidth(): number;
    getHeight(): number;
    startTranscoding(): number;
    transcodeImage(data: Uint8Array, ...imageFormatAndChannels: number[]): number;
    close(): void;
    delete(): void;
  };
}

const RAW_SOURCE = 0;
const RGBA_FORMAT = 13;
// It is what a GPU makes mipmaps with, and it takes nothing from across an edge.
const BOX_FILTER = 0;
const BEST_ETC1S = 255;
// The next level of effort takes over half as long again, for a gain that is hard to see.
const EFFORT = 1;
const HEADER_ROOM = 2 ** 16;
const STRIP_PIXELS = 2 ** 20;

const basis = (await new NodeBasisEncoder().init()) as unknown as Basis;

export function decodeKtx2(bytes: Uint8Array): Picture {
  const file = new basis.KTX2File(bytes);
  try {
    const [width, height] = [file.getWidth(), file.getHeight()];
    const data = new Uint8Array(width * height * CHANNELS);
    if (!file.startTranscoding() || !file.transcodeImage(data, 0, 0, 0, RGBA_FORMAT, 0, -1, -1))
      throw new Error("Basis Universal cannot read it");
    return { width, height, data };
  } finally {
    file.close();
    file.delete();
  }
}

/** The file has all its mipmaps. Only UASTC can hold more than `MOST_PIXELS_AT_ONCE`. */
export function encodeKtx2(picture: Picture, usage: Usage, mode: Ktx2Mode, report: Report): Uint8Array {
  const container = withMipmaps(picture, { usage, mode, withAlpha: hasAlpha(picture) }, report);
  if (usage.role !== "color") container.dataFormatDescriptor[0].colorPrimaries = KHR_DF_PRIMARIES_UNSPECIFIED;
  return write(container, { keepWriter: true });
}

interface Encoding {
  usage: Usage;
  mode: Ktx2Mode;
  withAlpha: boolean;
}

/** UASTC's blocks stand alone, and Zstandard's frames may follow each other. So strips join into one level. */
function withMipmaps(picture: Picture, encoding: Encoding, report: Report): KTX2Container {
  const { width, height, data } = picture;
  if (width * height <= MOST_PIXELS_AT_ONCE) return encode(picture, encoding, true);
  const rows = Math.floor(STRIP_PIXELS / width / BLOCK) * BLOCK;
  const strips = Array.from({ length: Math.ceil(height / rows) }, (_, strip) => {
    report(strip * rows, height);
    const own = data.subarray(strip * rows * width * CHANNELS, (strip + 1) * rows * width * CHANNELS);
    return encode({ width, height: own.length / width / CHANNELS, data: own }, encoding, false).levels[0];
  });
  const largest = {
    levelData: Buffer.concat(strips.map(({ levelData }) => levelData)),
    uncompressedByteLength: strips.reduce((sum, strip) => sum + strip.uncompressedByteLength, 0),
  };
  const half = resized(picture, { width: width >> 1, height: height >> 1 }, encoding.usage);
  const rest = withMipmaps(half, encoding, () => {});
  const levels = [largest, ...rest.levels];
  return { ...rest, pixelWidth: width, pixelHeight: height, levels, levelCount: levels.length };
}

function encode({ width, height, data }: Picture, encoding: Encoding, hasMipmaps: boolean): KTX2Container {
  const { usage, mode, withAlpha } = encoding;
  const isColor = usage.role === "color";
  const encoder = new basis.BasisEncoder();
  try {
    encoder.setStatusOutput(false);
    encoder.setCreateKTX2File(true);
    encoder.setUASTC(mode === "uastc");
    encoder.setKTX2UASTCSupercompression(true);
    encoder.setPackUASTCFlags(EFFORT);
    encoder.setETC1SCompressionLevel(EFFORT);
    if (mode === "etc1s") encoder.setQualityLevel(BEST_ETC1S);
    encoder.setPerceptual(isColor);
    encoder.setKTX2AndBasisSRGBTransferFunc(isColor);
    encoder.setCheckForAlpha(withAlpha);
    encoder.setForceAlpha(withAlpha);
    encoder.setMipGen(hasMipmaps);
    encoder.setMipFilter(BOX_FILTER);
    encoder.setMipSRGB(isColor);
    encoder.setMipRenormalize(usage.role === "normal");
    encoder.setSliceSourceImage(0, data, width, height, RAW_SOURCE);
    const file = new Uint8Array(data.length + HEADER_ROOM);
    const length = encoder.encode(file);
    if (length === 0) throw new Error("Basis Universal could not encode it");
    return read(file.slice(0, length));
  } finally {
    encoder.delete();
  }
}
