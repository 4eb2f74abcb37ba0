import { readGlb, writeGlb } from "../format/glb.js";
import type { GltfJson } from "../format/gltf-json.js";
import { BinaryChunk } from "./binary-chunk.js";
import { mapPalettes } from "./palettes.js";

/** The parts of a glTF's JSON that say how its meshes look. They are passed on as the source gives them. */
export interface MaterialsJson extends Pick<GltfJson, "materials" | "textures" | "samplers" | "images"> {
  copyright?: string;
  extensions?: object;
  extras?: unknown;
  extensionsUsed?: string[];
  extensionsRequired?: string[];
}

export interface Materials {
  json: MaterialsJson;
  /** The file of each of the images. */
  images: Uint8Array[];
  /** The names of the materials that are known to differ from the source's. */
  approximated: string[];
}

/** Adds the materials that a written model's primitives refer to. */
export function addMaterials(glb: Uint8Array, materials: Materials): Uint8Array {
  const { json, binary } = readGlb<GltfJson & MaterialsJson & { asset: object }>(glb);
  const { copyright, images, extensionsUsed, extensionsRequired, ...rest } = materials.json;
  const chunk = new BinaryChunk(json);
  const viewOf = (image: number): number => json.bufferViews.push(chunk.plainView(materials.images[image])) - 1;
  const whole = {
    ...json,
    ...rest,
    asset: { ...json.asset, copyright },
    images: images?.map((image, index) => ({ ...image, bufferView: viewOf(index) })),
    extensionsUsed: joined(json.extensionsUsed, extensionsUsed),
    extensionsRequired: joined(json.extensionsRequired, extensionsRequired),
  };
  mapPalettes(whole);
  return writeGlb(JSON.stringify(whole), [binary, ...chunk.parts]);
}

/** glTF allows no empty list. */
function joined(first: readonly string[] = [], second: readonly string[] = []): string[] | undefined {
  return first.length + second.length > 0 ? [...new Set([...first, ...second])] : undefined;
}
