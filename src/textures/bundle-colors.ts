/** Works out the colour that a bundle's material gives a point, before any light falls on it. */

import { Filter, Wrap } from "../format/gltf-json.js";
import { memberAt } from "../format/material-values.js";
import { imagesOf, isPngOrJpeg } from "../format/texture-formats.js";
import type { BundlePlayer } from "../gltf/bundle-player.js";
import { materialValueAt } from "../gltf/bundle-properties.js";
import { fromSrgb } from "../math/srgb.js";
import { decodePngOrJpeg } from "./common-formats.js";
import type { ImageFile, Picture } from "./picture.js";

/** Gives one of a point's attributes, by its name in glTF. */
export type Attributes = (name: string) => number[] | undefined;

const WHITE = [1, 1, 1, 1];

export class BundleColors {
  readonly #pictures = new Map<number, Picture>();

  /** `files` stand in for the bundle's own images. */
  constructor(
    private readonly player: BundlePlayer,
    private readonly files = imageFilesOf(player),
  ) {}

  get canReadImages(): boolean {
    return this.files.every(({ mimeType }) => isPngOrJpeg(mimeType));
  }

  /** The base colour plus the emission, times the alpha. */
  colorAt(material: number, attributes: Attributes, clip: string, seconds: number): number[] {
    const json = this.player.json.materials?.[material] ?? {};
    const numbersAt = (pointer: string): number[] => materialValueAt(this.player, clip, seconds, material, pointer);
    const texel = (pointer: string): number[] => {
      const info = memberAt(json, pointer) as { index: number; texCoord?: number } | undefined;
      if (!info) return WHITE;
      const [u, v] = attributes(`TEXCOORD_${info.texCoord ?? 0}`) ?? [0, 0];
      const [offset, [angle], scale] = ["offset", "rotation", "scale"].map((part) =>
        numbersAt(`${pointer}/extensions/KHR_texture_transform/${part}`),
      );
      const [x, y, cosine, sine] = [u * scale[0], v * scale[1], Math.cos(angle), Math.sin(angle)];
      return this.#sample(info.index, offset[0] + x * cosine + y * sine, offset[1] - x * sine + y * cosine);
    };
    const times = (...colors: number[][]): number[] =>
      WHITE.map((_, k) => colors.reduce((all, color) => all * (color[k] ?? 1), 1));

    const pbr = "pbrMetallicRoughness";
    const base = times(
      numbersAt(`${pbr}/baseColorFactor`),
      texel(`${pbr}/baseColorTexture`),
      attributes("COLOR_0") ?? WHITE,
    );
    const glow = times(numbersAt("emissiveFactor"), texel("emissiveTexture"));
    const [strength] = numbersAt("extensions/KHR_materials_emissive_strength/emissiveStrength");
    const alpha = { BLEND: base[3], MASK: Number(base[3] >= numbersAt("alphaCutoff")[0]) }[json.alphaMode ?? ""] ?? 1;
    return [0, 1, 2].map((k) => (base[k] + glow[k] * strength) * alpha);
  }

  #sample(texture: number, u: number, v: number): number[] {
    const { textures = [], samplers = [] } = this.player.json;
    const { sampler = -1 } = textures[texture];
    const [source = 0] = imagesOf(textures[texture]);
    const { magFilter, wrapS, wrapT } = samplers[sampler] ?? {};
    const { width, height, data } = this.#picture(source);
    const [x, y] = [u * width - 0.5, v * height - 0.5].map((at) =>
      magFilter === Filter.nearest ? Math.round(at) : at,
    );
    const mixed = [0, 0, 0, 0];
    for (const row of [Math.floor(y), Math.floor(y) + 1]) {
      for (const column of [Math.floor(x), Math.floor(x) + 1]) {
        const at = (wrapped(row, height, wrapT) * width + wrapped(column, width, wrapS)) * 4;
        const weight = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
        for (let k = 0; k < 4; k++) mixed[k] += (data[at + k] / 255) * weight;
      }
    }
    return mixed.map((value, k) => (k === 3 ? value : fromSrgb(value)));
  }

  #picture(image: number): Picture {
    const picture = this.#pictures.get(image) ?? decodePngOrJpeg(this.files[image]);
    this.#pictures.set(image, picture);
    return picture;
  }
}

export function imageFilesOf(player: BundlePlayer): ImageFile[] {
  const { images = [] } = player.json;
  return images.map(({ mimeType = "", bufferView = 0 }) => ({ mimeType, bytes: player.bytesOf(bufferView) }));
}

function wrapped(pixel: number, size: number, wrap: number | undefined): number {
  if (wrap === Wrap.clamp) return Math.min(Math.max(pixel, 0), size - 1);
  const within = pixel - Math.floor(pixel / size) * size;
  return wrap === Wrap.mirror && Math.floor(pixel / size) % 2 !== 0 ? size - 1 - within : within;
}
