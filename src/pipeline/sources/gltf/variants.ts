/** A file's own material variants become palettes. */

import { DEFAULT_LOOK, mappingsOf, variantNamesOf } from "../../../format/wardrobe.js";
import { damaged } from "./faults.js";
import type { FileJson, FilePrimitive } from "./file-json.js";
import { uniqueNames } from "./unique-names.js";

export function paletteNames(json: FileJson): string[] {
  const names = variantNamesOf(json).map((name, index) => name || `variant_${index}`);
  return uniqueNames([DEFAULT_LOOK, ...names]).slice(1);
}

/** The file's material for each of the palettes that change the primitive. */
export function palettesOf(json: FileJson, primitive: FilePrimitive): Record<string, number> | undefined {
  const mappings = mappingsOf(primitive);
  if (mappings.length === 0) return undefined;
  const names = paletteNames(json);
  const pairs = mappings.flatMap(({ material, variants }) => variants.map((variant) => [names[variant], material]));
  if (pairs.some(([name]) => name === undefined)) throw damaged("it refers to a variant that it does not have");
  return Object.fromEntries(pairs);
}
