import type { CharacterData } from "../format/character-data.js";
import { tableText } from "./text.js";

export function lodsText({ lods }: CharacterData): string[] {
  if (!lods) return [];
  const rows = lods.map(({ triangles, errorMm }, level) => [
    String(level),
    String(triangles),
    `${Math.round((triangles / (lods[0].triangles || 1)) * 100)}%`,
    `${errorMm.toFixed(1)} mm`,
  ]);
  return [tableText([["Level of detail", "Triangles", "Share", "Error"], ...rows])];
}
