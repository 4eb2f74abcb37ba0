import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Budgets } from "../config/budget-settings.js";
import { folded } from "../config/disk-spelling.js";
import { loadProject } from "../config/project.js";
import { failure } from "../diagnostics/failure.js";
import { compareText, suggest } from "../diagnostics/wording.js";
import type { CharacterData } from "../format/character-data.js";
import type { Weights } from "../gltf/weigh/weights.js";
import { weightsOf } from "../pipeline/bundle/weigh-step.js";
import { type Compiled, compile } from "../pipeline/compile.js";
import type { BoneMap } from "../pipeline/sources/common/source.js";
import { findCharacters } from "../pipeline/sources/discovery/discover.js";
import { isPattern, tooManyMatches } from "../pipeline/sources/discovery/wildcards.js";
import { type Download, downloadOf } from "../pipeline/validate/budgets.js";
import type { FitQuality } from "../retarget/fit.js";
import { forEachCharacter, type RunOptions } from "../session/each-character.js";
import { emitFindings } from "../session/events.js";
import type { BuildResult } from "../session/tally.js";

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

export async function pathOfCharacter(character: string, options: RunOptions): Promise<string> {
  const project = await loadProject(options);
  if (isPattern(project.cwd, character)) {
    const { characters } = findCharacters(project, [character]);
    if (characters.length === 1) return characters[0].path;
    const ids = characters.map(({ id }) => id);
    throw tooManyMatches(character, ids, "one character, or none for a line about each");
  }
  const known =
    basename(character) === character && existsSync(project.charactersDir)
      ? findCharacters(project, []).characters
      : [];
  const found = known.find(({ id }) => folded(id) === folded(character));
  if (found || known.length === 0 || existsSync(resolve(project.cwd, character))) return found?.path ?? character;
  throw failure(
    "usage",
    "no-characters",
    `There is no character "${character}".`,
    suggest(
      character,
      known.map(({ id }) => id),
    ),
  );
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
