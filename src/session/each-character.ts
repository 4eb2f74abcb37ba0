import { mapInOrder } from "../concurrency/in-order.js";
import type { CharacterSettings } from "../config/character-settings.js";
import { loadProject, type Project, type ProjectOptions } from "../config/project.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError, failure } from "../diagnostics/failure.js";
import type { CharacterSource } from "../pipeline/sources/common/source.js";
import { type CharacterLocation, findCharacters, type Roster } from "../pipeline/sources/discovery/discover.js";
import { needsBlender } from "../pipeline/sources/discovery/needs-blender.js";
import { type Attempt, BuildSession } from "./build-session.js";
import type { Listener } from "./events.js";
import { emitFindings } from "./events.js";
import { assertNotAllGone, withPublished } from "./roster.js";
import { type BuildResult, Tally } from "./tally.js";

/** The options of every command that goes through the characters. */
export interface RunOptions extends ProjectOptions {
  /** Each path is one character: a source file or a folder. Default: all of the project's characters. */
  paths?: readonly string[];
  /** Also report why each thing was rebuilt. */
  explain?: boolean;
  onEvent?: Listener;
  /** @internal Opens a session whose work is done elsewhere, and says how many characters to build at once. */
  openSession?(project: Project, emit: Listener): Promise<{ session: BuildSession; charactersAtOnce: number }>;
  /** @internal Narrows the roster to the characters that this run is to work on. */
  select?(session: BuildSession, roster: Roster): Roster;
  /** @internal Called before `out` is changed. If only some characters may change, `only` lists them. */
  beforeChanges?(project: Project, only?: readonly string[]): Promise<void>;
  /** @internal Called for each character that is published. */
  afterBuilt?(
    session: BuildSession,
    source: CharacterSource,
    character: CharacterLocation,
    attempt: Attempt<unknown>,
  ): Promise<void>;
}

/** Works on one character, and says how that went. @internal */
export type Task = (
  session: BuildSession,
  character: CharacterLocation,
  settings: CharacterSettings,
) => Promise<Attempt<unknown>>;

/** What a command does besides its task. @internal */
export interface CommandHooks {
  prepare?(session: BuildSession, roster: Roster): Promise<void>;
  /**
   * Ends a character whose settings have a mistake, or whose files cannot be reached. The cause is already reported.
   */
  refuse?(session: BuildSession, id: string, mistakes: Diagnostic[]): void | Promise<void>;
  /** Runs after the last character. */
  finish?(session: BuildSession): Promise<void>;
}

/** The shared loop of every command that goes through a project's characters once. @internal */
export async function forEachCharacter(
  options: RunOptions,
  task: Task,
  { prepare, refuse, finish }: CommandHooks = {},
): Promise<BuildResult> {
  const tally = new Tally(options.onEvent);
  await tally.guard(async () => {
    const project = await loadProject(options);
    const { session, charactersAtOnce } = await (options.openSession ?? openLocalSession)(project, tally.emit);
    try {
      const roster = await chooseRoster(session, options);
      const ids = roster.characters.map(({ id }) => id);
      const { ready, mistaken } = await readSettings(session, roster.characters);
      await options.beforeChanges?.(project, roster.complete ? undefined : ids);
      if (ready.some(({ character, settings }) => needsBlender(project, character, settings)))
        await session.blenders.assertPresent();
      await prepare?.(session, roster);
      tally.emit({ event: "started", characters: ids });
      for (const [id, { diagnostics, fault }] of mistaken) {
        emitFindings(tally.emit, diagnostics);
        await refuse?.(session, id, [...diagnostics]);
        tally.count(id, fault);
      }
      await mapInOrder(ready, charactersAtOnce, async ({ character, settings }) => {
        const attempt = await task(session, character, settings);
        tally.count(character.id, "fault" in attempt ? attempt.fault : undefined);
      });
      await finish?.(session);
    } finally {
      await session.close();
      tally.blenderJobs = session.blenders.jobsSent;
    }
  });
  return tally.finish();
}

async function chooseRoster(session: BuildSession, { paths = [], select }: RunOptions): Promise<Roster> {
  const { project, publisher } = session;
  const found = findCharacters(project, paths);
  // The manifest is read only if the roster depends on it, so a command that publishes nothing can do without it.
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
  return select ? withPublished(select(session, found), published) : roster;
}

/** All settings are read first, so that a mistake is reported at once. A mistake fails only its own character. */
async function readSettings(session: BuildSession, characters: readonly CharacterLocation[]) {
  const ready: { character: CharacterLocation; settings: CharacterSettings }[] = [];
  const mistaken = new Map<string, ClipwrightError>();
  for (const character of characters) {
    try {
      ready.push({ character, settings: await session.settingsOf(character) });
    } catch (thrown) {
      if (!(thrown instanceof ClipwrightError)) throw thrown;
      mistaken.set(character.id, thrown);
    }
  }
  return { ready, mistaken };
}

/** @internal */
export async function openLocalSession(
  project: Project,
  emit: Listener,
): Promise<{ session: BuildSession; charactersAtOnce: number }> {
  return { session: new BuildSession(project, emit), charactersAtOnce: project.jobs };
}
