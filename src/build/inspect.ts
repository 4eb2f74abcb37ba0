import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { folded } from "../config/disk-spelling.js";
import { loadProject } from "../config/project.js";
import { failure } from "../diagnostics/failure.js";
import { compareText, suggest } from "../diagnostics/wording.js";
import type { CharacterData } from "../format/character-data.js";
import { type Compiled, compile } from "./compile.js";
import { findCharacters } from "./discover.js";
import { forEachCharacter, type RunOptions } from "./each-character.js";
import { emitFindings } from "./events.js";
import { describeOrigin } from "./takes/found-clip.js";
import type { BuildResult } from "./tally.js";
import { isPattern, tooManyMatches } from "./wildcards.js";

/** A character's data, with what only its sources can tell. */
export interface Inspected {
  data: CharacterData;
  origins: Map<string, ClipOrigin>;
}

export interface ClipOrigin {
  /** As in `action "full_hop" in characters/hero.blend`. */
  text: string;
  blenderFrames: [first: number, last: number];
  /** How a loop's ends were found to be keyed. */
  ends?: "open" | "closed";
}

/** Reads characters as a build would, and publishes nothing. `character` is an id or a path. */
export async function inspectCharacters(
  options: RunOptions,
  character?: string,
): Promise<BuildResult & { characters: Inspected[] }> {
  const paths = character === undefined ? [] : [await pathOf(character, options)];
  const characters: Inspected[] = [];
  const result = await forEachCharacter({ ...options, paths }, async (workshop, found, settings) => {
    const attempt = await workshop.attempt(found, settings, (context) => compile(context));
    if ("result" in attempt) characters.push(inspected(attempt.result));
    else emitFindings(workshop.emit, attempt.diagnostics);
    return attempt;
  });
  return { ...result, characters: characters.sort((a, b) => compareText(a.data.id, b.data.id)) };
}

async function pathOf(character: string, options: RunOptions): Promise<string> {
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

function inspected({ plan, summary, data }: Compiled): Inspected {
  const origins = plan.clips.map(({ name, found, from, pacing }, index): [string, ClipOrigin] => [
    name,
    {
      text: from === undefined ? describeOrigin(found) : `clip "${from}"`,
      blenderFrames: [pacing.first, pacing.last],
      ends: summary.clips[index].ends,
    },
  ]);
  return { data, origins: new Map(origins) };
}
