import { existsSync } from "node:fs";
import { loadCharacterSettings } from "../config/character-settings.js";
import type { Project } from "../config/project.js";
import { ClipwrightError } from "../diagnostics/failure.js";
import { findCharacters, settingsPaths } from "../pipeline/sources/discovery/discover.js";
import { needsBlender } from "../pipeline/sources/discovery/needs-blender.js";

/** Whether the project has characters, and none of them needs a Blender. If that cannot be told, one is needed. */
export async function goesWithoutBlender(project: Project): Promise<boolean> {
  try {
    const { characters } = findCharacters(project, []);
    for (const character of characters) {
      const settings = await loadCharacterSettings(project, settingsPaths(project, character).find(existsSync));
      if (needsBlender(project, character, settings)) return false;
    }
    return characters.length > 0;
  } catch (thrown) {
    if (thrown instanceof ClipwrightError) return false;
    throw thrown;
  }
}

export function isBlenderMissing(thrown: unknown): boolean {
  return thrown instanceof ClipwrightError && thrown.diagnostics[0].code === "no-blender";
}
