import type { ClipSettings } from "../../config/character-schema.js";
import { mirroredClips, mirrorName } from "../../config/controller-settings.js";
import { failure } from "../../diagnostics/failure.js";
import { compareText, suggest } from "../../diagnostics/wording.js";
import type { ClipNames } from "../../spec/names.js";
import type { PlannedClip, PlanRules } from "./planned-clip.js";

/**
 * Adds the clips that settings derive from other clips, and resolves additive references. The result is sorted by name.
 */
export function deriveClips(
  settings: PlanRules["settings"],
  played: readonly PlannedClip[],
  settingsOf: ReadonlyMap<string, ClipSettings>,
  names: ClipNames,
): PlannedClip[] {
  const clips = new Map(played.map((clip) => [clip.name, clip]));
  const wanted = new Map([...settingsOf].filter(([, { from }]) => from !== undefined));
  const has = (name: string): boolean => clips.has(name) || wanted.has(name);
  // A controller's mirrored clips are baked, so they cost a game nothing. Baking the controller reports wrong names.
  for (const written of mirroredClips(settings.controller)) {
    const candidates = [written, settings.states.get(written)?.own.clip ?? written];
    const from = candidates.map((name) => names.resolve(name)).find(has);
    if (from !== undefined && !has(mirrorName(from))) wanted.set(mirrorName(from), { from, mirror: true });
  }
  const placeOf = (clip: string, key: string) => {
    const written = Object.keys(settings.clips).find((name) => names.resolve(name) === clip) ?? clip;
    return { clip, ...settings.placeOf(["clips", written, key]) };
  };
  const existing = (written: string, clip: string, key: string): string => {
    const name = names.resolve(written);
    if (has(name)) return name;
    const message = `clips.${clip}.${key} names "${written}", but the character has no such clip.`;
    const fix = suggest(written, new Set([...clips.keys(), ...wanted.keys()]));
    throw failure("content", "unknown-clip", message, fix, placeOf(clip, key));
  };

  for (const { name, source } of played.filter((clip) => wanted.has(clip.name))) {
    const message = `${name} is made from another clip in settings, and is also claimed by ${source.origin}.`;
    const fix = "Delete the setting, or add the action to names.exclude.";
    throw failure("content", "duplicate-clip", message, fix, placeOf(name, "from"));
  }

  for (const first of wanted.keys()) {
    // The chain of clips that are not made yet. Each clip in it is made from the next.
    const line = new Set<string>();
    let next = first;
    let source = clips.get(next);
    while (!source) {
      if (line.has(next)) {
        const message = `These clips are made from each other: ${[...line, next].join(" → ")}.`;
        throw failure("content", "clip-cycle", message, "Make one of them from an action.", placeOf(next, "from"));
      }
      line.add(next);
      next = existing(wanted.get(next)?.from ?? next, next, "from");
      source = clips.get(next);
    }
    for (const name of [...line].reverse()) {
      source = derivedFrom(source, name, wanted.get(name) ?? {});
      clips.set(name, source);
    }
  }

  const referenceOf = ({ name, from, settings: { additive, mirror } }: PlannedClip): PlannedClip["reference"] => {
    if (typeof additive === "object") return { clip: existing(additive.clip, name, "additive"), frame: additive.frame };
    if (additive !== "first") return additive;
    // Prefer the source clip if the bundle holds its first pose unchanged, so that a game can look that pose up.
    const isInSource = from !== undefined && !mirror && !clips.get(from)?.settings.additive;
    return { clip: isInSource ? from : name, frame: 1 };
  };
  return [...clips.values()]
    .map((clip) => ({ ...clip, reference: referenceOf(clip) }))
    .sort((a, b) => compareText(a.name, b.name));
}

function derivedFrom(source: PlannedClip, name: string, own: ClipSettings): PlannedClip {
  const { additive, rootMotion, footsteps } = source.settings;
  return {
    ...source,
    name,
    settings: { additive, rootMotion, footsteps, ...own },
    from: source.name,
    mirrorings: source.mirrorings + (own.mirror ? 1 : 0),
  };
}
