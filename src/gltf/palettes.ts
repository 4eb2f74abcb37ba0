/** Writes the palettes of a model's primitives as `KHR_materials_variants`. */

import { failure } from "../diagnostics/failure.js";
import type { GltfJson, MaterialJson, PrimitiveJson } from "../format/gltf-json.js";
import { VARIANTS, variantNamesOf } from "../format/wardrobe.js";
import { groupBy } from "../math/group-by.js";

type Written = PrimitiveJson & { palettes?: Record<string, number> };

/** Changes `json`, which already has the palettes' names and materials. */
export function mapPalettes(json: GltfJson): void {
  const { materials = [], meshes = [] } = json;
  const names = variantNamesOf(json);
  const recolored = (original: number | undefined, palette: string): number | undefined => {
    const copy = materials.findLastIndex(({ extras }) => extras?.palette === palette && extras.recolors === original);
    return copy < 0 ? undefined : copy;
  };
  for (const { name: mesh, primitives } of names.length > 0 ? meshes : []) {
    for (const primitive of primitives as Written[]) {
      const swaps = new Map(Object.entries(primitive.palettes ?? {}));
      const shown = names.flatMap((palette, variant) => {
        const material = recolored(primitive.material, palette) ?? swaps.get(palette);
        return material === undefined || material === primitive.material ? [] : { palette, variant, material };
      });
      for (const { palette, material } of shown.filter((each) => swaps.has(each.palette))) {
        if (uvSetsOf(materials[material]).every((set) => `TEXCOORD_${set}` in primitive.attributes)) continue;
        const message = `The palette "${palette}" shows "${materials[material].name}" on "${mesh}", which lacks a UV map that it reads.`;
        throw failure(
          "content",
          "bad-palette",
          message,
          "Give the mesh that UV map, or use a material with no texture.",
        );
      }
      const mappings = [...groupBy(shown, ({ material }) => material)].map(([material, own]) => ({
        material,
        variants: own.map(({ variant }) => variant),
      }));
      primitive.palettes = undefined;
      if (mappings.length > 0) primitive.extensions = { ...primitive.extensions, [VARIANTS]: { mappings } };
    }
  }
}

/** The sets of texture coordinates that a material's textures read. */
export function uvSetsOf(material: MaterialJson | undefined): number[] {
  return Object.entries(material ?? {}).flatMap(([key, value]) => {
    if (typeof value !== "object" || key === "extras") return [];
    return key.endsWith("Texture")
      ? (value.extensions?.KHR_texture_transform?.texCoord ?? value.texCoord ?? 0)
      : uvSetsOf(value);
  });
}
