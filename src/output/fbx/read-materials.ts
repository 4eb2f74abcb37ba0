import { ImageUtils, type Material, type Root, type Texture, TextureInfo } from "@gltf-transform/core";
import type { Transform } from "@gltf-transform/extensions";
import { type FbxMaterial, type FbxScene, type FbxTexture, packed } from "../../blender/fbx-job.js";
import { sha256 } from "../../cache/digest.js";
import { safeName } from "./file-names.js";

const HASH_DIGITS = 8;

/** Reads the parts of a model's materials that FBX can hold, and the images that those parts use. */
export function readMaterials(root: Root): Pick<FbxScene, "materials" | "images"> {
  const used: Texture[] = [];
  const textureOf = (texture: Texture | null, info: TextureInfo | null): FbxTexture | undefined => {
    if (!texture || !info) return undefined;
    if (!used.includes(texture)) used.push(texture);
    const repeats = info.getWrapS() !== TextureInfo.WrapMode.CLAMP_TO_EDGE;
    return { image: used.indexOf(texture), repeats, ...mappingOf(info) };
  };
  const read = (material: Material): FbxMaterial => {
    const color = textureOf(material.getBaseColorTexture(), material.getBaseColorTextureInfo());
    const isOpaque = material.getAlphaMode() === "OPAQUE";
    return {
      name: material.getName(),
      color: material.getBaseColorFactor().with(3, isOpaque ? 1 : material.getAlpha()),
      emission: material.getEmissiveFactor(),
      // If there is a texture, the factor is not a usable fallback: a factor of 1 would make everything metal.
      metallic: material.getMetallicRoughnessTexture() ? 0 : material.getMetallicFactor(),
      roughness: material.getRoughnessFactor(),
      textures: {
        color,
        alpha: isOpaque ? undefined : color,
        normal: textureOf(material.getNormalTexture(), material.getNormalTextureInfo()),
        emission: textureOf(material.getEmissiveTexture(), material.getEmissiveTextureInfo()),
      },
    };
  };
  const materials = root.listMaterials().map(read);
  return { materials, images: used.map(imageOf) };
}

/** glTF's V runs down from the top, and FBX's up from the bottom. */
function mappingOf(info: TextureInfo): Pick<FbxTexture, "offset" | "rotation" | "scale"> {
  const transform = info.getExtension<Transform>("KHR_texture_transform");
  const [u, v] = transform?.getOffset() ?? [0, 0];
  const [rotation, scale] = [transform?.getRotation() ?? 0, transform?.getScale() ?? [1, 1]];
  return { offset: [u + scale[1] * Math.sin(rotation), 1 - v - scale[1] * Math.cos(rotation)], rotation, scale };
}

/** Engines unpack an image under this name, often beside other characters' images, so the name includes a hash. */
function imageOf(texture: Texture): FbxScene["images"][number] {
  const bytes = texture.getImage() ?? new Uint8Array();
  const stem = safeName(texture.getName() || "texture");
  const suffix = ImageUtils.mimeTypeToExtension(texture.getMimeType());
  return { name: `${stem}_${sha256(bytes).slice(0, HASH_DIGITS)}.${suffix}`, bytes: packed(bytes) };
}
