import { type Diagnostic, note } from "../../diagnostics/diagnostic.js";
import type { CharacterData } from "../../format/character-data.js";

export function wardrobeLeftOut({ costumes, palettes }: CharacterData): Diagnostic[] {
  const kinds = [...(costumes ? ["costume"] : []), ...(palettes ? ["palette"] : [])];
  if (kinds.length === 0) return [];
  const message = `The FBX files have only the default ${kinds.join(" and ")}, because FBX has no way to choose one.`;
  return [note("object-left-out", message, "For the others, load the .glb.")];
}
