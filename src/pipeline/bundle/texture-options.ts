import type { ExportSettings } from "../../config/export-settings.js";
import { KTX2, WEBP } from "../../format/texture-formats.js";
import { type EncoderVersions, encoderVersions } from "../../textures/packages.js";
import type { TextureRules } from "../../textures/plan-textures.js";

export interface TextureOptions extends TextureRules {
  encoders: EncoderVersions;
}

const FORMATS: Partial<Record<ExportSettings["textures"], TextureRules["format"]>> = { ktx2: KTX2, webp: WEBP };

/** Undefined if the settings leave the images as the source gives them. */
export function textureOptions({ textures, maxTextureSize: maxSize }: ExportSettings): TextureOptions | undefined {
  const format = FORMATS[textures];
  return format || maxSize ? { format, maxSize, encoders: encoderVersions() } : undefined;
}
