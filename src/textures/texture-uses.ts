/** Finds what the materials use each texture for. */

import { Filter, type GltfJson } from "../format/gltf-json.js";
import { textureSlotsIn } from "../format/texture-formats.js";
import type { Role, Usage } from "./picture.js";

export interface TextureUse extends Usage {
  /** The object in the material that names the texture. */
  info: { index: number };
}

// These are the textures that glTF and its extensions store in sRGB.
const COLOR_SLOT = /(Color|^emissive|^diffuse|^specularGlossiness)Texture$/;
const NORMAL_SLOT = /normalTexture$/i;
const COVERAGE_SLOTS = ["baseColorTexture", "diffuseTexture"];

export function textureUses(json: Pick<GltfJson, "materials" | "textures" | "samplers">): TextureUse[] {
  const { materials = [], textures = [], samplers = [] } = json;
  return materials.flatMap((material) =>
    [...textureSlotsIn(material)].map(([slot, info]) => ({
      info,
      role: roleOf(slot),
      isCutOut: COVERAGE_SLOTS.includes(slot) && (material.alphaMode ?? "OPAQUE") !== "OPAQUE",
      isPixelArt: samplers[textures[info.index].sampler ?? -1]?.magFilter === Filter.nearest,
    })),
  );
}

/** What one image must be to serve all these uses, which have one role. */
export function sharedUsage(role: Role, uses: readonly Usage[]): Usage {
  const all = (has: (use: Usage) => boolean): boolean => uses.length > 0 && uses.every(has);
  return { role, isCutOut: all((use) => use.isCutOut), isPixelArt: all((use) => use.isPixelArt) };
}

function roleOf(slot: string): Role {
  if (COLOR_SLOT.test(slot)) return "color";
  return NORMAL_SLOT.test(slot) ? "normal" : "data";
}
