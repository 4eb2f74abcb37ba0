import type { CharacterSettings } from "../config/character-settings.js";
import { loadProject, type Project, type ProjectOptions } from "../config/project.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError, failure } from "../diagnostics/failure.js";
import { type BuildFigures, buildCharacter } from "./build-character.js";
import { type Character, findCharacters, type Roster } from "./discover.js";
import type { Listener } from "./events.js";
import { keepFindings } from "./last-findings.js";
import { outline, type Workings } from "./outline.js";
import type { Plan } from "./plan.js";
import { type BuildResult, Tally } from "./tally.js";
import { type Attempt, Workshop } from "./workshop.js";

export type { BuildResult };

export interface BuildOptions extends ProjectOptions {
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
  afterBuilt?(workshop: Workshop, plan: Plan): Promise<void>;
}

/** Works on one character, and says how that went. @internal */
export type Task = (workshop: Workshop, character: Character, settings: CharacterSettings) => Promise<Attempt<unknown>>;

/** What a command does besides its task. @internal */
export interface Duties {
  prepare?(workshop: Workshop, roster: Roster): Promise<void>;
  /** Ends a character whose settings have a mistake, which has been reported. */
  refuse?(workshop: Workshop, id: string, mistakes: Diagnostic[]): void | Promise<void>;
}

/** Faults that every character would meet alike. */
const SHARED_FAULTS = ["no-blender", "blender-incomplete", "no-queue", "no-worker"];

/** Builds characters and publishes them. Failures come back in the result, and are not thrown. */
export function build(options: BuildOptions = {}): Promise<BuildResult> {
  const task: Task = (workshop, character, settings) =>
    buildAndReport(workshop, character, settings, { explain: options.explain, afterBuilt: options.afterBuilt });
  return forEachCharacter(options, task, { prepare: prepareOutput, refuse: failUnbuilt });
}

/** @internal */
export async function openLocalWorkshop(
  project: Project,
  emit: Listener,
): Promise<{ workshop: Workshop; lanes: number }> {
  return { workshop: new Workshop(project, emit), lanes: project.jobs };
}

async function failUnbuilt({ publisher, store, emit }: Workshop, id: string, mistakes: Diagnostic[]): Promise<void> {
  const stale = await publisher.markStale(id);
  await keepFindings(store, (await publisher.entries()).get(id), mistakes);
  emit({ event: "failed", character: id, stale, ms: 0 });
}

/** @internal */
export async function prepareOutput(
  { publisher, generatedCode, emit }: Workshop,
  { characters, complete }: Roster,
): Promise<void> {
  await publisher.entries();
  await publisher.recover();
  const removed = complete ? await publisher.keepOnly(characters.map(({ id }) => id)) : [];
  for (const character of removed) emit({ event: "removed", character });
  if (removed.length > 0) await generatedCode.update();
}

/** @internal */
export async function buildAndReport(
  workshop: Workshop,
  character: Character,
  settings: CharacterSettings,
  report: Pick<BuildOptions, "explain" | "afterBuilt"> & { outline?: boolean },
): Promise<Attempt<BuildFigures>> {
  const { emit, publisher } = workshop;
  const start = performance.now();
  let workings: Workings = {};
  const attempt = await workshop.attempt(character, settings, (context) => {
    workings = {};
    return buildCharacter(context, publisher, workings);
  });
  const shared = attempt.diagnostics.filter(({ code }) => SHARED_FAULTS.includes(code));
  if (shared.length > 0)
    throw new ClipwrightError(
      "machine",
      shared.map(({ character: _, ...rest }) => rest),
    );

  // If out cannot be written, the failure that is being reported says so already.
  const stale = "fault" in attempt && (await publisher.markStale(character.id).catch(() => false));
  if ("result" in attempt || stale) await workshop.generatedCode.update();
  if ("result" in attempt && workings.planned) await report.afterBuilt?.(workshop, workings.planned.plan);
  await keepFindings(workshop.store, (await publisher.entries()).get(character.id), attempt.diagnostics);
  const ms = Math.round(performance.now() - start);
  if (report.outline)
    emit({ event: "outlined", character: character.id, ...outline(workshop.project, character, workings) });
  if (report.explain)
    for (const made of attempt.steps.made) emit({ event: "explain", character: character.id, ...made });
  for (const diagnostic of attempt.diagnostics) emit({ event: "diagnostic", ...diagnostic });
  if ("fault" in attempt) emit({ event: "failed", character: character.id, stale, ms });
  else emit({ event: "built", character: character.id, ...attempt.result, ms });
  return attempt;
}

/** The frame of every command that goes through a project's characters once. @internal */
export async function forEachCharacter(
  options: BuildOptions,
  task: Task,
  { prepare, refuse }: Duties = {},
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
      for (const [id, { diagnostics }] of mistaken) {
        for (const diagnostic of diagnostics) tally.emit({ event: "diagnostic", ...diagnostic });
        await refuse?.(workshop, id, [...diagnostics]);
        tally.count(id, "usage");
      }
      await inParallel(ready, lanes, async ({ character, settings }) => {
        const attempt = await task(workshop, character, settings);
        tally.count(character.id, "fault" in attempt ? attempt.fault : undefined);
      });
    } finally {
      await workshop.close();
      tally.blenderJobs = workshop.blenders.jobsSent;
    }
  });
  return tally.finish();
}

async function chooseRoster(workshop: Workshop, { paths = [], select }: BuildOptions): Promise<Roster> {
  const { project, publisher } = workshop;
  const roster = findCharacters(project, paths);
  if (roster.characters.length === 0 && (await publisher.entries()).size === 0) {
    throw failure(
      "usage",
      "no-characters",
      `There are no characters in ${project.charactersDir}.`,
      "Save a .blend file there, or in a folder of its own there.",
    );
  }
  return select?.(workshop, roster) ?? roster;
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

/** After a failure no more items are started, and those under way are waited for. */
export async function inParallel<Item>(
  items: readonly Item[],
  lanes: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const queue = [...items];
  const lane = async (): Promise<void> => {
    for (let item = queue.shift(); item !== undefined; item = queue.shift()) {
      await work(item).catch((thrown) => {
        queue.length = 0;
        throw thrown;
      });
    }
  };
  const ended = await Promise.allSettled(Array.from({ length: lanes }, lane));
  for (const outcome of ended) if (outcome.status === "rejected") throw outcome.reason;
}
