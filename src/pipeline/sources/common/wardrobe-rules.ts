/** What the settings of costumes and palettes ask of a file of any format. */

import { COLOR, type CostumeSettings, type PaletteSettings } from "../../../config/wardrobe-schema.js";
import { failure } from "../../../diagnostics/failure.js";
import { suggest } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { ListedMesh } from "./source.js";
import type { SourceRequest } from "./source-request.js";

type Placed = Pick<ListedMesh, "name" | "collections">;

export function selects({ collection, objects = [] }: CostumeSettings, { name, collections }: Placed): boolean {
  return matchesAny(name, objects) || (collection !== undefined && collections.includes(collection));
}

/** Such a mesh is read even if the file hides it, since an artist shows one costume at a time. */
export function isInCostume({ costumes }: Pick<SourceRequest["settings"], "costumes">, mesh: Placed): boolean {
  return Object.values(costumes).some((costume) => costume.file === undefined && selects(costume, mesh));
}

/** One line of a palette. `from` is a material's name, and `to` is another's, or a colour. */
export interface Replacement {
  palette: string;
  from: string;
  to: string;
}

export function replacementsOf(palettes: PaletteSettings): Replacement[] {
  return Object.entries(palettes).flatMap(([palette, lines]) =>
    Object.entries(lines).map(([from, to]) => ({ palette, from, to })),
  );
}

/** The replacements that name a material. */
export function swapsOf(palettes: PaletteSettings): Replacement[] {
  return replacementsOf(palettes).filter(({ to }) => !COLOR.test(to));
}

export function absentMaterial(
  { settings }: Pick<SourceRequest, "settings">,
  { palette, from, to }: Replacement,
  file: string,
  known: readonly string[],
): Error {
  const message = `The palette "${palette}" swaps "${from}" for "${to}", but ${file} has no such material.`;
  const fix = `${suggest(to, known)} Blender saves a material that no mesh uses only if it has a fake user.`;
  return failure("content", "unknown-name", message, fix, settings.placeOf(["palettes", palette, from]));
}
