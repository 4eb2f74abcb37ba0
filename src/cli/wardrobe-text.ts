import { printable } from "../diagnostics/display.js";
import type { CharacterData } from "../format/character-data.js";
import { tableText } from "./text.js";

export function wardrobeText({ costumes, palettes }: CharacterData): string[] {
  const rows = Object.entries(costumes ?? {}).map(([name, meshes]) => [name, meshes.join(", ") || "none"]);
  return [
    ...(costumes ? [tableText([["Costume", "Its own meshes"], ...rows], 2)] : []),
    ...(palettes ? [`Palettes: ${printable(palettes.join(", "))}`] : []),
  ];
}
