/** Decides what becomes of each of the materials' images, and rewrites the JSON to match. It reads no pixel. */

import type { TextureJson } from "../format/gltf-json.js";
import { imagesOf, KTX2, WEBP } from "../format/texture-formats.js";
import type { Materials, MaterialsJson } from "../gltf/add-materials.js";
import { imageSize } from "../gltf/image-header.js";
import { groupBy } from "../math/group-by.js";
import type { ImageFile, Role, Size, Usage } from "./picture.js";
import { longestSide } from "./sizes.js";
import { sharedUsage, type TextureUse, textureUses } from "./texture-uses.js";

export interface TextureRules {
  /** Without it, each image keeps its own format. */
  format?: typeof KTX2 | typeof WEBP;
  maxSize?: number;
}

export interface PlannedImage {
  name: string;
  original: ImageFile;
  /** Absent if the file's header cannot be read. */
  size?: Size;
  /** `unreadable` is an image that the rules apply to, in a format that can only be passed on. */
  fate: "kept" | "unreadable" | { mimeType: string; usage: Usage };
}

export interface TexturePlan {
  json: MaterialsJson;
  /** One for each of the images in `json`. */
  images: PlannedImage[];
}

const READABLE = ["image/png", "image/jpeg", WEBP.mimeType, KTX2.mimeType];

export function planTextures(materials: Materials, rules: TextureRules): TexturePlan {
  const json = structuredClone(materials.json);
  const { textures = [], images = [] } = json;
  const originals = images.map(({ name, mimeType = "" }, at) => {
    const original = { mimeType, bytes: materials.images[at] };
    return { name: name ?? `image ${at}`, original, size: sizeOf(original) };
  });
  const extensionsBefore = extensionsOf(textures);
  if (rules.format) for (const texture of textures) keepOneImage(texture, originals, rules.format);

  const isToChange = ({ original, size }: Original): boolean =>
    (rules.format !== undefined && original.mimeType !== rules.format.mimeType) ||
    (rules.maxSize !== undefined && (!size || longestSide(size) > rules.maxSize));
  const isConverted = (image: number): boolean => isToChange(originals[image]) && isReadable(originals[image]);
  const uses = textureUses(json);
  const roles = splitByRole(textures, uses, (texture) => imagesOf(texture).some(isConverted));

  const planned = new Map<string, PlannedImage & { source: number }>();
  const place = (source: number, role: Role): number => {
    const key = isConverted(source) ? `${source} ${role}` : `${source}`;
    const own = uses.filter((use) => use.role === role && imagesOf(textures[use.info.index]).includes(source));
    const image = originals[source];
    const converted = { mimeType: rules.format?.mimeType ?? image.original.mimeType, usage: sharedUsage(role, own) };
    const passedOn = isToChange(image) ? "unreadable" : "kept";
    planned.set(key, { ...image, source, fate: isConverted(source) ? converted : passedOn });
    return [...planned.keys()].indexOf(key);
  };
  const placed = textures.map((texture, at) => withImages(texture, (image) => place(image, roles[at])));

  const list = [...planned.values()];
  const described = list.map(({ source, original, fate }) => ({
    ...images[source],
    mimeType: (typeof fate === "string" ? original : fate).mimeType,
  }));
  const whole = list.length > 0 ? { ...json, textures: placed, images: described } : { ...json, images: undefined };
  return { json: withExtensionLists(whole, extensionsBefore), images: list };
}

type Original = Omit<PlannedImage, "fate">;

function isReadable({ original }: Original): boolean {
  return READABLE.includes(original.mimeType);
}

function sizeOf({ bytes, mimeType }: ImageFile): Size | undefined {
  const size = imageSize(bytes, mimeType);
  return size && { width: size[0], height: size[1] };
}

/** A fallback would be downloaded too, and never shown. An image that has the format already is the one to keep. */
function keepOneImage(texture: TextureJson, originals: readonly Original[], format: typeof KTX2 | typeof WEBP): void {
  const readable = imagesOf(texture).filter((image) => isReadable(originals[image]));
  const source = readable.find((image) => originals[image].original.mimeType === format.mimeType) ?? readable.at(0);
  if (source === undefined) return;
  const others = Object.entries(texture.extensions ?? {}).filter(([, extension]) => extension.source === undefined);
  texture.source = undefined;
  texture.extensions = { ...Object.fromEntries(others), [format.extension]: { source } };
}

/** Copies each texture that is converted for several roles, and returns the role of each texture. */
function splitByRole(
  textures: TextureJson[],
  uses: readonly TextureUse[],
  isConverted: (texture: TextureJson) => boolean,
): Role[] {
  const roles = textures.map((): Role => "color");
  for (const [index, own] of groupBy(uses, ({ info }) => info.index)) {
    const [[firstRole], ...others] = groupBy(own, ({ role }) => role);
    roles[index] = firstRole;
    for (const [role, moved] of isConverted(textures[index]) ? others : []) {
      for (const { info } of moved) info.index = textures.length;
      textures.push(textures[index]);
      roles.push(role);
    }
  }
  return roles;
}

function withImages(texture: TextureJson, renumber: (image: number) => number): TextureJson {
  const moved = <Holder extends { source?: number }>(holder: Holder): Holder =>
    holder.source === undefined ? holder : { ...holder, source: renumber(holder.source) };
  const own = moved(texture);
  const extensions = Object.entries(texture.extensions ?? {}).map(([name, extension]) => [name, moved(extension)]);
  return extensions.length > 0 ? { ...own, extensions: Object.fromEntries(extensions) } : own;
}

function extensionsOf(textures: readonly TextureJson[]): string[] {
  return textures.flatMap(({ extensions = {} }) => Object.keys(extensions));
}

/** An extension is required if a texture has no image without it. */
function withExtensionLists(json: MaterialsJson, before: readonly string[]): MaterialsJson {
  const { textures = [], extensionsUsed = [], extensionsRequired = [] } = json;
  const used = extensionsOf(textures);
  const needed = extensionsOf(textures.filter(({ source }) => source === undefined));
  const required = [KTX2, WEBP].map(({ extension }) => extension).filter((name) => needed.includes(name));
  const isKept = (name: string): boolean => used.includes(name) || !before.includes(name);
  return {
    ...json,
    extensionsUsed: [...new Set([...extensionsUsed.filter(isKept), ...used])],
    extensionsRequired: [...new Set([...extensionsRequired.filter(isKept), ...required])],
  };
}
