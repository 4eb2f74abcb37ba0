/** Takes apart the .glb that Blender's exporter wrote for the swatches. */

import type { MaterialsResult } from "../../../blender/jobs.js";
import type { Entry } from "../../../cache/store.js";
import type { Surface, SurfacePrimitive } from "../../../clip/mesh.js";
import { readGlb } from "../../../format/glb.js";
import type { BufferViewJson } from "../../../format/gltf-json.js";
import type { MaterialsJson } from "../../../gltf/add-materials.js";
import type { PlannedPrimitive } from "./surfaces.js";

interface SwatchesJson extends Omit<MaterialsJson, "copyright"> {
  asset: { copyright?: string };
  bufferViews: BufferViewJson[];
  meshes: (Surface["json"] & { primitives: SurfacePrimitive["json"][] })[];
}

export interface PlannedMesh extends Pick<Surface, "json"> {
  primitives: PlannedPrimitive[];
}

export interface ExportedMaterials {
  json: MaterialsJson;
  /** What the file holds for each image. For an image that has a recipe, this is only a token. */
  images: Uint8Array[];
  meshes: PlannedMesh[];
}

export function exportedMaterials({ meta, payload }: Entry<MaterialsResult>): ExportedMaterials {
  const { json, binary } = readGlb<SwatchesJson>(payload);
  const { asset, materials, textures, samplers, images, extensions, extras, extensionsUsed, extensionsRequired } = json;
  const { copyright } = asset;
  return {
    json: {
      ...{ copyright, materials, textures, samplers, extensions, extras, extensionsUsed, extensionsRequired },
      images: images?.map(({ bufferView: _, ...image }) => image),
    },
    images: (images ?? []).map(({ bufferView = 0 }) => {
      const { byteOffset = 0, byteLength } = json.bufferViews[bufferView];
      return binary.subarray(byteOffset, byteOffset + byteLength);
    }),
    meshes: meta.meshes.map(({ mesh, primitives }) => ({
      json: { extensions: json.meshes[mesh].extensions, extras: json.meshes[mesh].extras },
      primitives: primitives.map(({ primitive, attributes, ...plan }) => {
        const { mode, material, extensions, extras } = json.meshes[mesh].primitives[primitive];
        // The first UV map is kept even if nothing uses it, because games put their own textures on characters.
        const lastUvMap = Math.max(0, ...uvMapsOf(materials?.[material ?? -1]));
        const isUsed = ({ name }: { name: string }): boolean =>
          Number(/^TEXCOORD_(\d+)$/.exec(name)?.[1] ?? 0) <= lastUvMap;
        return { ...plan, json: { mode, material, extensions, extras }, attributes: attributes.filter(isUsed) };
      }),
    })),
  };
}

/** Every texture of a material names its UV map as `texCoord`, whichever extension the texture is in. */
export function* uvMapsOf(json: unknown): Iterable<number> {
  for (const [name, value] of Object.entries(json ?? {})) {
    if (name === "texCoord") yield value;
    else if (typeof value === "object" && name !== "extras") yield* uvMapsOf(value);
  }
}
