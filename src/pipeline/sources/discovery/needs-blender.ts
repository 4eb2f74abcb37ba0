import type { CharacterSettings } from "../../../config/character-settings.js";
import type { Project } from "../../../config/project.js";
import { type CharacterLocation, listSources } from "./discover.js";
import { formatOf } from "./formats.js";

/**
 * Whether building the character is likely to take a Blender. It goes by names alone, so that Blender can be started, or
 * missed, before any file is read. If a glob such as `moves/*` hides the need, the first job reports a missing Blender.
 */
export function needsBlender(
  project: Pick<Project, "fbx">,
  character: CharacterLocation,
  { model, sources = [], costumes = {} }: Partial<Pick<CharacterSettings, "model" | "sources" | "costumes">> = {},
): boolean {
  const names = [
    ...listSources(character),
    ...(model === undefined ? [] : [model]),
    ...sources.map(({ file }) => file),
    ...Object.values(costumes).flatMap(({ file }) => file ?? []),
  ];
  return Boolean(project.fbx) || names.some((name) => (formatOf(name) ?? "gltf") !== "gltf");
}
