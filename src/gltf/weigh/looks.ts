import type { GltfJson, PrimitiveJson } from "../../format/gltf-json.js";
import { imagesOf, textureSlotsIn } from "../../format/texture-formats.js";
import { type Costumes, isWorn, mappingsOf, variantNamesOf } from "../../format/wardrobe.js";

/** What a game can draw of a character at one time: one costume in one palette. */
export interface Look {
  costume?: string;
  palette?: string;
  /** A mesh that clips hide is among them, since some clip shows it. */
  meshes: number[];
  images: number[];
}

/** The default palette has no name here, and comes first. */
export function looksOf(json: GltfJson, costumes: Costumes | undefined): Look[] {
  const { meshes = [], materials = [], textures = [] } = json;
  // A texture's last image is the one that a loader prefers.
  const imagesIn = materials.map((material) =>
    [...textureSlotsIn(material)].flatMap(([, { index }]) => imagesOf(textures[index]).slice(-1)),
  );
  const palettes = [undefined, ...variantNamesOf(json)];
  return (costumes ? Object.keys(costumes) : [undefined]).flatMap((costume) => {
    const worn = [...meshes.keys()].filter((mesh) => isWorn(meshes[mesh].name ?? "", costumes, costume));
    const primitives = worn.flatMap((mesh) => meshes[mesh].primitives);
    return palettes.map((palette, index) => {
      const shown = primitives.flatMap((primitive) => materialIn(primitive, index - 1) ?? []);
      return { costume, palette, meshes: worn, images: [...new Set(shown.flatMap((material) => imagesIn[material]))] };
    });
  });
}

function materialIn(primitive: PrimitiveJson, variant: number): number | undefined {
  return mappingsOf(primitive).find(({ variants }) => variants.includes(variant))?.material ?? primitive.material;
}
