/** How a bundle holds its costumes and palettes. */

/** The name of the costume and of the palette that a plain loader shows. */
export const DEFAULT_LOOK = "default";

export const VARIANTS = "KHR_materials_variants";

/** For each costume, the names of its meshes. A mesh that no costume lists is always worn. */
export type Costumes = Record<string, string[]>;

/** `variants` are indices into the file's list of variants. */
export interface VariantMapping {
  material: number;
  variants: number[];
}

export function mappingsOf(primitive: { extensions?: object }): VariantMapping[] {
  return extensionOf<{ mappings: VariantMapping[] }>(primitive)?.mappings ?? [];
}

export function variantNamesOf(file: { extensions?: object }): string[] {
  return extensionOf<{ variants: { name: string }[] }>(file)?.variants.map(({ name }) => name) ?? [];
}

function extensionOf<Json>({ extensions = {} }: { extensions?: object }): Json | undefined {
  return (extensions as Record<string, Json>)[VARIANTS];
}

export function isWorn(mesh: string, costumes: Costumes | undefined, costume = DEFAULT_LOOK): boolean {
  return !costumes || costumes[costume].includes(mesh) || !Object.values(costumes).some((own) => own.includes(mesh));
}
