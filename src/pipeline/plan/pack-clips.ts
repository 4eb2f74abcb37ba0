import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/wording.js";
import type { ClipNames } from "../../spec/names.js";
import { matchesAny } from "../../spec/wildcards.js";
import type { PlannedClip, PlanRules } from "./planned-clip.js";

/** Puts each clip in the first pack that lists it. A derived clip that none lists goes with its source. */
export function packClips(
  { packs, placeOf }: PlanRules["settings"],
  clips: readonly PlannedClip[],
  names: ClipNames,
  findings: Diagnostic[],
): PlannedClip[] {
  const lists = (pattern: string, { name }: PlannedClip): boolean =>
    matchesAny(name, [pattern]) || names.resolve(pattern) === name;
  for (const [pack, { patterns, isOwn }] of packs) {
    // The project's packs list clips that only some characters have.
    for (const pattern of patterns.filter((each) => isOwn && !clips.some((clip) => lists(each, clip)))) {
      const fix = suggest(
        pattern,
        clips.map(({ name }) => name),
      );
      findings.push(
        warning(
          "unknown-clip",
          `packs.${pack} has "${pattern}", which matches no clip.`,
          fix,
          placeOf(["packs", pack]),
        ),
      );
    }
  }
  const byName = new Map(clips.map((clip) => [clip.name, clip]));
  const packOf = (clip: PlannedClip | undefined): string | undefined =>
    clip &&
    ([...packs].find(([, { patterns }]) => patterns.some((pattern) => lists(pattern, clip)))?.[0] ??
      packOf(byName.get(clip.from ?? "")));
  return clips.map((clip) => ({ ...clip, pack: packOf(clip) }));
}
