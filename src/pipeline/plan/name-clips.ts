import type { CharacterSettings } from "../../config/character-settings.js";
import { type Diagnostic, error, note, warning } from "../../diagnostics/diagnostic.js";
import { throwIfErrors } from "../../diagnostics/failure.js";
import { compareText, list, quoted } from "../../diagnostics/wording.js";
import { groupBy } from "../../math/group-by.js";
import { ClipNames, words } from "../../spec/names.js";
import { applyRename, matchesAny } from "../../spec/wildcards.js";
import type { CharacterSource, NamedClip, SourceClip } from "../sources/common/source.js";
import type { PlanRules } from "./planned-clip.js";

type NameRules = CharacterSettings["names"];

/** A clip's name may start with the character's name, as spelled by its id, its file or its armature. */
export function clipNames({ id, settings }: PlanRules, { aliases, clips }: CharacterSource): ClipNames {
  const spellings = [id, ...aliases];
  return new ClipNames(settings.spec, settings.states, {
    configured: Object.keys(settings.clips),
    actions: clips.map((clip) => afterRenaming(settings.names, clip)),
    prefixes: [...settings.names.prefixes, ...spellings, ...spellings.flatMap(words)],
  });
}

function afterRenaming({ rename }: NameRules, { name, declared }: SourceClip): string {
  return (declared ? undefined : applyRename(name, rename)) ?? name;
}

/** A character's own clip wins over a library's, then one that settings cut, and then an earlier library's over a later one's. */
function dropOutranked(claims: Map<string, SourceClip[]>): Diagnostic[] {
  const outranked: SourceClip[] = [];
  for (const [name, clips] of claims) {
    const ranks = [clips.filter(({ given }) => !given), clips.filter(({ declared }) => declared)];
    const winners =
      ranks.find((rank) => rank.length > 0) ?? clips.filter(({ file }) => file.path === clips[0].file.path);
    outranked.push(...clips.filter((clip) => !winners.includes(clip)));
    claims.set(name, winners);
  }
  return [...groupBy(outranked, ({ file }) => file.name)].map(([file, clips]) => {
    const names = list(quoted(clips.map(({ name }) => name)), 20);
    const message = `Left out, because the character or an earlier source has a clip for the same name: ${names}.`;
    return note("action-left-out", message, "To build one too, give it another name under clips.", { file });
  });
}

/** Gives each clip its name in the game, and drops the clips that settings leave out. The result is sorted by name. */
export function nameClips(
  rules: NameRules,
  found: readonly SourceClip[],
  names: ClipNames,
  findings: Diagnostic[],
): NamedClip[] {
  const { include, exclude } = rules;
  const claims = new Map<string, SourceClip[]>();
  const unmatched: NamedClip[] = [];
  const excluded: string[] = [];
  const copies: Diagnostic[] = [];

  for (const clip of found) {
    const renamed = afterRenaming(rules, clip);
    const match = names.match(renamed);
    const name = match?.clip ?? renamed;
    const isIn = (patterns: readonly string[]): boolean =>
      matchesAny(clip.name, patterns) || matchesAny(name, patterns);
    if (!clip.declared && (isIn(exclude) || (include.length > 0 && !isIn(include)))) {
      excluded.push(clip.name);
      continue;
    }
    claims.set(name, [...(claims.get(name) ?? []), clip]);
    if (!match && renamed === clip.name) unmatched.push({ name, source: clip });
    if (match?.isCopy) {
      const fix = "If it is the right one, take the number off its name.";
      copies.push(
        warning("numbered-copy", `The clip comes from ${clip.origin}, which is named like a copy.`, fix, {
          clip: name,
        }),
      );
    }
  }

  findings.push(...dropOutranked(claims));
  const duplicates = [...claims].filter(([, clips]) => clips.length > 1);
  throwIfErrors(
    "content",
    duplicates.map(([name, clips]) =>
      error(
        "duplicate-clip",
        `${name} is claimed by ${list(
          clips.map(({ origin }) => origin),
          10,
        )}.`,
        "Rename or delete all but one, or add the others to names.exclude.",
        { clip: name },
      ),
    ),
  );
  findings.push(...copies);
  for (const { name, source: clip } of unmatched) {
    const state = names.nearMiss(name, (wanted) => !claims.has(wanted));
    const meant = state ?? name.trim();
    if (meant === name) continue;
    const message = `The ${clip.origin} ${state ? "matches no state" : "has a space at one end of its name"}.`;
    const fix = `Did you mean "${meant}"? Rename it, or keep the name with a rule under names.rename.`;
    findings.push(warning("near-miss", message, fix, { clip: name }));
  }
  if (excluded.length > 0) {
    findings.push(
      note(
        "action-left-out",
        `Left out by names.include or names.exclude: ${list(quoted(excluded), 20)}.`,
        "Change those settings to build them.",
      ),
    );
  }
  return [...claims].map(([name, [clip]]) => ({ name, source: clip })).sort((a, b) => compareText(a.name, b.name));
}
