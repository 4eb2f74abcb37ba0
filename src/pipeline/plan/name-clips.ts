import { type Diagnostic, error, note, warning } from "../../diagnostics/diagnostic.js";
import { throwIfErrors } from "../../diagnostics/failure.js";
import { compareText, list, quoted } from "../../diagnostics/wording.js";
import { ClipNames, words } from "../../spec/names.js";
import { applyRename, matchesAny } from "../../spec/wildcards.js";
import type { Context } from "../sources/blend/context.js";
import { describeOrigin, type FoundClip } from "../sources/blend/found-clip.js";
import { stemOf } from "../sources/blend/model-file.js";
import type { Sources } from "../sources/blend/open-sources.js";

export interface NamedClip {
  name: string;
  found: FoundClip;
}

/** The character's name may stand before a clip's, as its id, its file or its armature spells it. */
export function clipNames(context: Context, { model }: Sources, found: readonly FoundClip[]): ClipNames {
  const { project, settings, character } = context;
  const spellings = [character.id, stemOf(model.file.path), model.armature.name];
  return new ClipNames(project.spec, settings.states, {
    configured: Object.keys(settings.clips),
    actions: found.map((clip) => afterRules(context, clip)),
    prefixes: [...settings.names.prefixes, ...spellings, ...spellings.flatMap(words)],
  });
}

function afterRules({ settings }: Context, { name, declared }: FoundClip): string {
  return (declared ? undefined : applyRename(name, settings.names.rename)) ?? name;
}

/** Gives each clip its name in the game, and leaves out those that settings do not want. Sorted by name. */
export function nameClips(context: Context, found: readonly FoundClip[], names: ClipNames): NamedClip[] {
  const { include, exclude } = context.settings.names;
  const claims = new Map<string, FoundClip[]>();
  const unmatched: NamedClip[] = [];
  const excluded: string[] = [];
  const copies: Diagnostic[] = [];

  for (const clip of found) {
    const renamed = afterRules(context, clip);
    const match = names.match(renamed);
    const name = match?.clip ?? renamed;
    const isIn = (patterns: readonly string[]): boolean =>
      matchesAny(clip.name, patterns) || matchesAny(name, patterns);
    if (!clip.declared && (isIn(exclude) || (include.length > 0 && !isIn(include)))) {
      excluded.push(clip.name);
      continue;
    }
    claims.set(name, [...(claims.get(name) ?? []), clip]);
    if (!match && renamed === clip.name) unmatched.push({ name, found: clip });
    if (match?.isCopy) {
      const fix = `If it is the right one, take the number off its name.`;
      copies.push(
        warning("numbered-copy", `The clip comes from ${describeOrigin(clip)}, which is named like a copy.`, fix, {
          clip: name,
        }),
      );
    }
  }

  const duplicates = [...claims].filter(([, clips]) => clips.length > 1);
  throwIfErrors(
    "content",
    duplicates.map(([name, clips]) =>
      error(
        "duplicate-clip",
        `${name} is claimed by ${list(clips.map(describeOrigin), 10)}.`,
        "Rename or delete all but one, or add the others to names.exclude.",
        { clip: name },
      ),
    ),
  );
  context.diagnostics.push(...copies);
  for (const { name, found: clip } of unmatched) {
    const state = names.nearMiss(name, (wanted) => !claims.has(wanted));
    const meant = state ?? name.trim();
    if (meant === name) continue;
    const message = `The ${describeOrigin(clip)} ${state ? "matches no state" : "has a space at one end of its name"}.`;
    const fix = `Did you mean "${meant}"? Rename it, or keep the name with a rule under names.rename.`;
    context.diagnostics.push(warning("near-miss", message, fix, { clip: name }));
  }
  if (excluded.length > 0) {
    context.diagnostics.push(
      note(
        "action-left-out",
        `Left out by names.include or names.exclude: ${list(quoted(excluded), 20)}.`,
        "Change those settings to build them.",
      ),
    );
  }
  return [...claims].map(([name, [clip]]) => ({ name, found: clip })).sort((a, b) => compareText(a.name, b.name));
}
