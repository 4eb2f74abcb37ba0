import { type Diagnostic, note } from "../../diagnostics/diagnostic.js";
import type { CharacterData } from "../../format/character-data.js";

export function lodsLeftOut({ lods }: CharacterData): Diagnostic[] {
  if (!lods) return [];
  const message = "The FBX files have only the full model, and none of its levels of detail.";
  return [note("object-left-out", message, "Make them in the engine, or load the .glb.")];
}
