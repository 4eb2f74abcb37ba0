/** Passes on the materials that the character uses, with their extensions and textures. */

import type { ExportSettings } from "../../../config/export-settings.js";
import type { Materials, MaterialsJson } from "../../../gltf/add-materials.js";
import type { DecodedFile } from "./decoded-file.js";
import { isPassedOn } from "./extensions.js";
import { damaged, unreadable } from "./faults.js";
import { isEmbedded } from "./uris.js";

type Textures = ExportSettings["textures"];

/** An image is told by how it starts, since a wrong label is common. */
const SIGNATURES = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "image/ktx2": /^\xabKTX 20/,
  "image/avif": /^.{4}ftypavi[fs]/s,
  "image/vnd-ms.dds": /^DDS /,
};

/** Gives new indices, in the order of first use, to the items of one list that are used. */
class Renumbering<Item> {
  readonly used: number[] = [];

  constructor(
    private readonly kind: string,
    private readonly all: readonly Item[],
  ) {}

  get items(): Item[] {
    return this.used.map((index) => this.all[index]);
  }

  use(index: unknown): number | undefined {
    if (index === undefined) return undefined;
    if (typeof index !== "number" || !this.all[index])
      throw damaged(`it refers to ${this.kind}.${index}, which it does not have`);
    return this.used.includes(index) ? this.used.indexOf(index) : this.used.push(index) - 1;
  }
}

export async function readMaterials(file: DecodedFile, used: readonly number[], format: Textures): Promise<Materials> {
  const { json } = file;
  const textures = new Renumbering("textures", json.textures);
  const samplers = new Renumbering("samplers", json.samplers);
  const images = new Renumbering("images", json.images);
  // glTF names every member that refers to a texture in this way, in extensions too.
  const materials = used.map((index) =>
    rewritten(json.materials[index], (key, value) => {
      if (!key.endsWith("Texture") || typeof value !== "object" || value === null || !("index" in value)) return value;
      return format === "none" ? undefined : { ...value, index: textures.use(value.index) };
    }),
  );
  const textureList = textures.items.map((texture) =>
    rewritten(texture, (key, value) =>
      key === "source" ? images.use(value) : key === "sampler" ? samplers.use(value) : value,
    ),
  );
  const files = [];
  for (const index of images.used) files.push(await readImage(file, index, format));

  const extensionsUsed = extensionsIn([materials, textureList]);
  const described: MaterialsJson = {
    copyright: json.asset.copyright,
    materials: unlessEmpty(materials),
    textures: unlessEmpty(textureList),
    samplers: unlessEmpty(samplers.items),
    images: unlessEmpty(files.map(({ name, mimeType }) => ({ name, mimeType }))),
    extensionsUsed,
    extensionsRequired: json.extensionsRequired.filter((name) => extensionsUsed.includes(name)),
  };
  return { json: described, images: files.map(({ bytes }) => bytes), approximated: [] };
}

/** A deep copy with each member converted. Extensions that may refer to the rest of the file are left out. */
function rewritten(item: object, convert: (key: string, value: unknown) => unknown): object {
  const copy = (key: string, value: unknown): unknown => {
    if (Array.isArray(value) || typeof value !== "object" || value === null || key === "extras") return value;
    const members = Object.entries(value)
      .filter(([name]) => key !== "extensions" || isPassedOn(name))
      .map(([name, member]) => [name, copy(name, convert(name, member))]);
    return Object.fromEntries(members.filter(([, member]) => member !== undefined));
  };
  return copy("", item) as object;
}

function extensionsIn(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const names = Object.entries(value).flatMap(([key, member]) =>
    key === "extras" ? [] : [...(key === "extensions" ? Object.keys(member ?? {}) : []), ...extensionsIn(member)],
  );
  return [...new Set(names)];
}

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

async function readImage(file: DecodedFile, index: number, format: Textures) {
  const image = file.json.images[index];
  const bytes = await file.image(index);
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const [mimeType] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  const refusal = () =>
    unreadable(
      `The image "${image.name ?? (image.uri && !isEmbedded(image.uri) ? image.uri : index)}" cannot be read.`,
      "Save the image again, as PNG or JPEG.",
    );
  if (!mimeType || isCutOff(bytes, mimeType)) throw refusal();
  if (format !== "jpeg" || mimeType !== "image/png") return { name: image.name, mimeType, bytes };
  const { decodePngOrJpeg, encodeJpeg } = await import("../../../textures/common-formats.js");
  try {
    return { name: image.name, mimeType: "image/jpeg", bytes: encodeJpeg(decodePngOrJpeg({ mimeType, bytes })) };
  } catch {
    throw refusal();
  }
}

function isCutOff(image: Uint8Array, mimeType: string): boolean {
  const end = { "image/png": "IEND", "image/jpeg": "\xff\xd9" }[mimeType];
  return end !== undefined && !Buffer.from(image.buffer, image.byteOffset, image.length).includes(end, 0, "latin1");
}
