import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { folded } from "../config/disk-spelling.js";
import { loadProject, type ProjectOptions } from "../config/project.js";
import { failure } from "../diagnostics/failure.js";
import { suggest } from "../diagnostics/wording.js";
import { findCharacters } from "../pipeline/sources/discovery/discover.js";
import { isPattern, tooManyMatches } from "../pipeline/sources/discovery/wildcards.js";

/** `character` is an id, a path, or a pattern that matches one character. */
export async function pathOfCharacter(character: string, options: ProjectOptions): Promise<string> {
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
