import { suggest } from "../diagnostics/wording.js";
import type { SettingsIssue } from "../spec/state-table.js";
import type { CharacterFile } from "./character-schema.js";
import type { ControllerSettings, MotionFields } from "./controller-schema.js";

/**
 * Merges a character's controller into the shared controller that it names. Each parameter, layer or other named part
 * replaces the shared part of the same name.
 */
export function resolveController(
  own: CharacterFile["controller"],
  shared: Readonly<Record<string, ControllerSettings>>,
): { controller?: ControllerSettings; issues: SettingsIssue[] } {
  if (own === undefined) return { issues: [] };
  const { extends: name, ...changes } = typeof own === "string" ? { extends: own } : own;
  if (name === undefined) return { controller: changes, issues: [] };
  if (!Object.hasOwn(shared, name)) {
    const message = `The config's controllers have no "${name}".`;
    return { issues: [{ path: ["controller"], message, fix: suggest(name, Object.keys(shared)) }] };
  }
  const base: Record<string, object | undefined> = shared[name];
  const merged = Object.entries<object>(changes).map(([key, part]) => [key, { ...base[key], ...part }]);
  return { controller: { ...base, ...Object.fromEntries(merged) }, issues: [] };
}

export function mirrorName(clip: string): string {
  return `${clip}_Mirror`;
}

/** The names, as written, of the clips that are played mirrored. */
export function mirroredClips({ layers = {} }: ControllerSettings = {}): string[] {
  const clipsOf = (motion: string | MotionFields, inherited: boolean): string[] => {
    const { clip, mirror = false, motions = [], tiers = {} } = typeof motion === "string" ? { clip: motion } : motion;
    const isMirrored = inherited !== mirror;
    const inner = [...motions, ...Object.values(tiers)].flatMap((child) => clipsOf(child, isMirrored));
    return clip !== undefined && isMirrored ? [clip, ...inner] : inner;
  };
  return Object.values(layers).flatMap(({ states }) => Object.values(states).flatMap((state) => clipsOf(state, false)));
}
