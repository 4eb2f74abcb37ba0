/** The costume, the palette and the level of detail that the viewer has chosen. A save changes none of them. */

import { signal } from "@preact/signals";
import type { CharacterData } from "../../../format/character-data.js";
import { DEFAULT_LOOK } from "../../../format/wardrobe.js";

export interface Look {
  costume: string;
  palette: string;
  level: number;
}

export const chosenLook = signal<Look>({ costume: DEFAULT_LOOK, palette: DEFAULT_LOOK, level: 0 });

/** The nearest to the chosen look that a build has. The choice itself stays, since a later build may have it again. */
export function lookOf({ costumes = {}, palettes = [], lods = [] }: CharacterData): Look {
  const { costume, palette, level } = chosenLook.value;
  return {
    costume: Object.hasOwn(costumes, costume) ? costume : DEFAULT_LOOK,
    palette: palettes.includes(palette) ? palette : DEFAULT_LOOK,
    level: Math.max(0, Math.min(level, lods.length - 1)),
  };
}
