import type { CharacterSettings } from "../config/character-settings.js";
import { loadProject, type Project, type ProjectOptions } from "../config/project.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError, failure } from "../diagnostics/failure.js";
import { inParallel } from "./concurrency.js";
import { type Character, findCharacters, type Roster } from "./discover.js";
import type { Listener } from "./events.js";
import { emitFindings } from "./events.js";
import type { Plan } from "./plan.js";
import { assertNotAllGone, withPublished } from "./roster.js";
import type { Inputs } from "./sources/inputs.js";
import { type BuildResult, Tally } from "./tally.js";
import { type Attempt, Workshop } from "./workshop.js";

/** What every command that goes through the characters takes. */
export interface RunOptions extends ProjectOptions {
  /** Each is one character: a .blend file or a folder. Default: all of the project's. */
  paths?: readonly string[];
  /** Also report why each thing was rebuilt. */
  explain?: boolean;
  onEvent?: Listener;
  /** @internal Gives a workshop whose work is done elsewhere, and how many characters to have under way in it. */
  openWorkshop?(project: Project, emit: Listener): Promise<{ workshop: Workshop; lanes: number }>;
  /** @internal Narrows the roster to the characters that this run is to work on. */
  select?(workshop: Workshop, roster: Roster): Roster;
  /** @internal Called while `out` is as it was. `only` are the characters that may change, where not all may. */
  beforeChanges?(project: Project, only?: readonly string[]): Promise<void>;
  /** @internal Called for each character that is published. */
  afterBuilt?(workshop: Workshop, plan: Plan, character: Character, inputs: Inputs): Promise<void>;
}

/** Works on one character, and says how that went. @internal */
export type Task = (workshop: Workshop, character: Character, settings: CharacterSettings) => Promise<Attempt<unknown>>;

/** What a command does besides its task. @internal */
export interface Duties {
  prepare?(workshop: Workshop, roster: Roster): Promise<void>;
  /** Ends a character whose settings have a mistake, or whose files cannot be reached. That has been reported. */
  refuse?(workshop: Workshop, id: string, mistakes: Diagnostic[]): void | Promise<void>;
  /** Runs after the last character. */
  finish?(workshop: Workshop): Promise<void>;
}

/** The frame of every command that goes through a project's characters once. @internal */
export async function forEachCharacter(
  options: RunOptions,
  task: Task,
  { prepare, refuse, finish }: Duties = {},
): Promise<BuildResult> {
  const tally = new Tally(options.onEvent);
  await tally.guard(async () => {
    const project = await loadProject(options);
    const { workshop, lanes } = await (options.openWorkshop ?? openLocalWorkshop)(project, tally.emit);
    try {
      const roster = await chooseRoster(workshop, options);
      const ids = roster.characters.map(({ id }) => id);
      const { ready, mistaken } = await readSettings(workshop, roster.characters);
      await options.beforeChanges?.(project, roster.complete ? undefined : ids);
      if (ready.length > 0) await workshop.blenders.assertPresent();
      await prepare?.(workshop, roster);
      tally.emit({ event: "started", characters: ids });
      for (const [id, { diagnostics, fault }] of mistaken) {
        emitFindings(tally.emit, diagnostics);
        await refuse?.(workshop, id, [...diagnostics]);
        tally.count(id, fault);
      }
      await inParallel(ready, lanes, async ({ character, settings }) => {
        const attempt = await task(workshop, character, settings);
        tally.count(character.id, "fault" in attempt ? attempt.fault : undefined);
      });
      await finish?.(workshop);
    } finally {
      await workshop.close();
      tally.blenderJobs = workshop.blenders.jobsSent;
    }
  });
  return tally.finish();
}

async function chooseRoster(workshop: Workshop, { paths = [], select }: RunOptions): Promise<Roster> {
  const { project, publisher } = workshop;
  const found = findCharacters(project, paths);
  // Where nothing depends on it, a command that publishes nothing does not need a manifest that it can read.
  const published = found.characters.length === 0 || found.empty?.length ? await publisher.entries() : new Map();
  const roster = withPublished(found, published);
  assertNotAllGone(project, roster, published);
  if (roster.characters.length === 0) {
    throw failure(
      "usage",
      "no-characters",
      `There are no characters in ${project.charactersDir}.`,
      "Save a .blend file there, or in a folder of its own there.",
    );
  }
  return select ? withPublished(select(workshop, found), published) : roster;
}

/** All settings are read first, so that a mistake is told at once. It fails only its own character. */
async function readSettings(workshop: Workshop, characters: readonly Character[]) {
  const ready: { character: Character; settings: CharacterSettings }[] = [];
  const mistaken = new Map<string, ClipwrightError>();
  for (const character of characters) {
    try {
      ready.push({ character, settings: await workshop.settingsOf(character) });
    } catch (thrown) {
      if (!(thrown instanceof ClipwrightError)) throw thrown;
      mistaken.set(character.id, thrown);
    }
  }
  return { ready, mistaken };
}

/** @internal */
export async function openLocalWorkshop(
  project: Project,
  emit: Listener,
): Promise<{ workshop: Workshop; lanes: number }> {
  return { workshop: new Workshop(project, emit), lanes: project.jobs };
}
