/** glTF packs roughness and metallic into one image, and multiplies each by a factor. FBX has a slot for each, and no factor. */

import type { Texture } from "@gltf-transform/core";
import { failure } from "../../diagnostics/failure.js";
import { decodePngOrJpeg, encodeGreyPng } from "../../textures/common-formats.js";
import { CHANNELS, FULL, type Picture } from "../../textures/picture.js";

const CHANNEL_OF = { roughness: 1, metallic: 2 };

export type PackedInput = keyof typeof CHANNEL_OF;

/** A grey PNG file, or one number if every pixel would be the same. */
export type SplitInput = Uint8Array | number;

/** Materials often share one image, so the results are kept. Only the last picture is, since pictures are large. */
export class TextureSplitter {
  readonly #results = new Map<Texture, Map<string, SplitInput>>();
  #last?: { texture: Texture; picture: Picture };

  split(texture: Texture, input: PackedInput, factor: number): SplitInput {
    if (factor === 0) return 0;
    const results = this.#results.get(texture) ?? new Map<string, SplitInput>();
    const key = `${input} ${factor}`;
    const result = results.get(key) ?? channelOf(this.#pictureOf(texture), CHANNEL_OF[input], factor);
    this.#results.set(texture, results.set(key, result));
    return result;
  }

  #pictureOf(texture: Texture): Picture {
    if (this.#last?.texture !== texture) this.#last = { texture, picture: decode(texture) };
    return this.#last.picture;
  }
}

function channelOf(picture: Picture, channel: number, factor: number): SplitInput {
  const greys = new Uint8Array(picture.width * picture.height);
  for (let pixel = 0; pixel < greys.length; pixel++)
    greys[pixel] = Math.min(FULL, Math.round(picture.data[pixel * CHANNELS + channel] * factor));
  return greys.every((grey) => grey === greys[0])
    ? (picture.data[channel] / FULL) * factor
    : encodeGreyPng(picture, greys);
}

function decode(texture: Texture): Picture {
  try {
    return decodePngOrJpeg({ mimeType: texture.getMimeType(), bytes: texture.getImage() ?? new Uint8Array() });
  } catch {
    const message = `The image "${texture.getName()}" cannot be read, so its metallic and roughness cannot go into FBX.`;
    throw failure("content", "texture-failed", message, "Save the image again, as PNG or JPEG.");
  }
}
