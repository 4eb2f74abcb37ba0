import type { Budgets } from "../config/budget-settings.js";
import { compareText } from "../diagnostics/wording.js";
import type { CharacterData } from "../format/character-data.js";
import type { Weights } from "../gltf/weigh/weights.js";
import { weightsOf } from "../pipeline/bundle/weigh-step.js";
import { type Compiled, compile } from "../pipeline/compile.js";
import type { BoneMap } from "../pipeline/sources/common/source.js";
import { type Download, downloadOf } from "../pipeline/validate/budgets.js";
import type { FitQuality } from "../retarget/fit.js";
import { forEachCharacter, type RunOptions } from "../session/each-character.js";
import { emitFindings } from "../session/events.js";
import type { BuildResult } from "../session/tally.js";
import { pathOfCharacter } from "./path-of-character.js";

/** A character's data, and where in the sources each clip came from. */
export interface Inspected {
  data: CharacterData;
  origins: Map<string, ClipOrigin>;
  boneMaps: BoneMap[];
  /** Only for a character that was asked for by name. */
  costs?: Costs;
}

export interface Costs {
  weights: Weights;
  download: Download;
  budgets: Budgets;
}

export interface ClipOrigin {
  /** As in `action "full_hop" in characters/hero.blend`. */
  text: string;
  blenderFrames: [first: number, last: number];
  /** For a loop, whether its ends were found to be keyed open or closed. */
  ends?: "open" | "closed";
  fit?: FitQuality;
}

/** Reads characters as a build would, and publishes nothing. `character` is an id or a path. */
export async function inspectCharacters(
  options: RunOptions,
  character?: string,
): Promise<BuildResult & { characters: Inspected[] }> {
  const paths = character === undefined ? [] : [await pathOfCharacter(character, options)];
  const characters: Inspected[] = [];
  const result = await forEachCharacter({ ...options, paths }, async (session, found, settings) => {
    const attempt = await session.attempt(found, settings, async (request, partial): Promise<Inspected> => {
      const compiled = await compile(request, partial);
      return {
        ...inspected(compiled),
        costs: character === undefined ? undefined : await costsOf(compiled, settings.budgets),
      };
    });
    if ("result" in attempt) characters.push(attempt.result);
    else emitFindings(session.emit, attempt.diagnostics);
    return attempt;
  });
  return { ...result, characters: characters.sort((a, b) => compareText(a.data.id, b.data.id)) };
}

async function costsOf(compiled: Compiled, budgets: Budgets): Promise<Costs> {
  return {
    weights: await weightsOf(compiled, compiled.data.costumes),
    download: downloadOf(compiled.summary, compiled.data),
    budgets,
  };
}

function inspected({ source: { boneMaps = [] }, plan, summary, data }: Compiled): Inspected {
  const origins = plan.clips.map(({ name, source, from, pacing }, index): [string, ClipOrigin] => [
    name,
    {
      text: from === undefined ? source.origin : `clip "${from}"`,
      blenderFrames: [pacing.first, pacing.last],
      ends: summary.clips[index].ends,
      fit: from === undefined ? summary.clips[index].fit : undefined,
    },
  ]);
  return { data, origins: new Map(origins), boneMaps };
}
