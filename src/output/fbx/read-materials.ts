import { ImageUtils, type Material, type Root, type Texture, TextureInfo } from "@gltf-transform/core";
import type { Transform } from "@gltf-transform/extensions";
import { type FbxMaterial, type FbxScene, type FbxTexture, packed } from "../../blender/fbx-job.js";
import { sha256 } from "../../cache/digest.js";
import { isPngOrJpeg } from "../../format/texture-formats.js";
import { safeName } from "./file-names.js";
import { type PackedInput, TextureSplitter } from "./split-texture.js";

/** `source` is the texture that the image comes from. */
interface UsedImage {
  source: Texture;
  bytes: Uint8Array;
  input?: PackedInput;
}

const HASH_DIGITS = 8;

/** Reads the parts of a model's materials that FBX can hold, and the images that those parts use. */
export function readMaterials(root: Root): Pick<FbxScene, "materials" | "images"> {
  const used: UsedImage[] = [];
  const splitter = new TextureSplitter();
  const use = (image: UsedImage, info: TextureInfo): FbxTexture => {
    const known = used.findIndex(({ source, bytes }) => source === image.source && bytes === image.bytes);
    const repeats = info.getWrapS() !== TextureInfo.WrapMode.CLAMP_TO_EDGE;
    return { image: known < 0 ? used.push(image) - 1 : known, repeats, ...mappingOf(info) };
  };
  const textureOf = (source: Texture | null, info: TextureInfo | null): FbxTexture | undefined => {
    const bytes = source?.getImage();
    return source && bytes && info ? use({ source, bytes }, info) : undefined;
  };
  const unpack = (material: Material, input: PackedInput, factor: number): { value: number; texture?: FbxTexture } => {
    const [source, info] = [material.getMetallicRoughnessTexture(), material.getMetallicRoughnessTextureInfo()];
    if (!source || !info) return { value: factor };
    // This is for an engine that does not connect the texture. A factor of 1 would make everything metal there.
    const value = input === "metallic" ? 0 : factor;
    if (!isPngOrJpeg(source.getMimeType())) return { value };
    const split = splitter.split(source, input, factor);
    return typeof split === "number"
      ? { value: split }
      : { value, texture: use({ source, bytes: split, input }, info) };
  };
  const read = (material: Material): FbxMaterial => {
    const color = textureOf(material.getBaseColorTexture(), material.getBaseColorTextureInfo());
    const isOpaque = material.getAlphaMode() === "OPAQUE";
    const metallic = unpack(material, "metallic", material.getMetallicFactor());
    const roughness = unpack(material, "roughness", material.getRoughnessFactor());
    return {
      name: material.getName(),
      color: material.getBaseColorFactor().with(3, isOpaque ? 1 : material.getAlpha()),
      emission: material.getEmissiveFactor(),
      metallic: metallic.value,
      roughness: roughness.value,
      textures: {
        color,
        alpha: isOpaque ? undefined : color,
        normal: textureOf(material.getNormalTexture(), material.getNormalTextureInfo()),
        emission: textureOf(material.getEmissiveTexture(), material.getEmissiveTextureInfo()),
        metallic: metallic.texture,
        roughness: roughness.texture,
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
function imageOf({ source, bytes, input }: UsedImage): FbxScene["images"][number] {
  const stem = safeName(source.getName() || "texture") + (input ? `_${input}` : "");
  const suffix = input ? "png" : ImageUtils.mimeTypeToExtension(source.getMimeType());
  return { name: `${stem}_${sha256(bytes).slice(0, HASH_DIGITS)}.${suffix}`, bytes: packed(bytes) };
}
