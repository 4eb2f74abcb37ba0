import type { CharacterSettings } from "../config/character-settings.js";
import { loadProject, type Project, type ProjectOptions } from "../config/project.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError, EXIT_STATUS, failure } from "../diagnostics/failure.js";
import { type BuildFigures, buildCharacter } from "./build-character.js";
import { type Character, findCharacters, type Roster } from "./discover.js";
import type { BuildEvent, ExitStatus, Listener } from "./events.js";
import { keepFindings } from "./last-findings.js";
import { outline, type Workings } from "./outline.js";
import { type Attempt, Workshop } from "./workshop.js";

export interface BuildOptions extends ProjectOptions {
  /** Each is one character: a .blend file or a folder. Default: all of the project's. */
  paths?: readonly string[];
  /** Also report why each thing was rebuilt. */
  explain?: boolean;
  onEvent?: Listener;
  /** @internal Gives a workshop whose work is done elsewhere, and how many characters to have under way in it. */
  openWorkshop?(project: Project, emit: Listener): Promise<{ workshop: Workshop; lanes: number }>;
}

export interface BuildResult {
  /** What the command line would exit with. */
  status: ExitStatus;
  diagnostics: Diagnostic[];
  /** The ids of the characters that succeeded, and of those that did not. */
  succeeded: string[];
  failed: string[];
}

/** Works on one character, and says how that went. @internal */
export type Task = (workshop: Workshop, character: Character, settings: CharacterSettings) => Promise<Attempt<unknown>>;

/** Faults that every character would meet alike. */
const SHARED_FAULTS = ["no-blender", "blender-incomplete", "no-queue", "no-worker"];

/** Builds characters and publishes them. Failures come back in the result, and are not thrown. */
export function build(options: BuildOptions = {}): Promise<BuildResult> {
  const task: Task = (workshop, character, settings) =>
    buildAndReport(workshop, character, settings, { explain: options.explain });
  return forEachCharacter(options, task, prepareOutput);
}

/** @internal */
export async function prepareOutput(
  { publisher, types, emit }: Workshop,
  { characters, complete }: Roster,
): Promise<void> {
  await publisher.entries();
  await publisher.recover();
  const removed = complete ? await publisher.keepOnly(characters.map(({ id }) => id)) : [];
  for (const character of removed) emit({ event: "removed", character });
  if (removed.length > 0) await types?.update();
}

/** @internal */
export async function buildAndReport(
  workshop: Workshop,
  character: Character,
  settings: CharacterSettings,
  report: { explain?: boolean; outline?: boolean },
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
  if ("result" in attempt || stale) await workshop.types?.update();
  await keepFindings(workshop, character.id, attempt.diagnostics);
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
  prepare?: (workshop: Workshop, roster: Roster) => Promise<void>,
): Promise<BuildResult> {
  const start = performance.now();
  const result: BuildResult = { status: 0, diagnostics: [], succeeded: [], failed: [] };
  const emit = (event: BuildEvent): void => {
    if (event.event === "diagnostic") result.diagnostics.push((({ event: _, ...diagnostic }) => diagnostic)(event));
    options.onEvent?.(event);
  };
  const worsen = (status: ExitStatus): void => {
    result.status = Math.max(result.status, status) as ExitStatus;
  };

  let workshop: Workshop | undefined;
  try {
    const project = await loadProject(options);
    const { workshop: shop, lanes } = (await options.openWorkshop?.(project, emit)) ?? {
      workshop: new Workshop(project, emit),
      lanes: project.jobs,
    };
    workshop = shop;
    const roster = findCharacters(project, options.paths ?? []);
    const queue = await withSettings(shop, roster.characters);
    if (queue.length === 0 && (await shop.publisher.entries()).size === 0) {
      throw failure(
        "usage",
        "no-characters",
        `There are no characters in ${project.charactersDir}.`,
        "Save a .blend file there, or in a folder of its own there.",
      );
    }
    if (queue.length > 0) await shop.blenders.assertPresent();
    await prepare?.(shop, roster);
    emit({ event: "started", characters: roster.characters.map(({ id }) => id) });
    await inParallel(queue, lanes, async ({ character, settings }) => {
      const attempt = await task(shop, character, settings);
      if ("fault" in attempt) worsen(EXIT_STATUS[attempt.fault]);
      result["fault" in attempt ? "failed" : "succeeded"].push(character.id);
    });
  } catch (thrown) {
    if (!(thrown instanceof ClipwrightError)) throw thrown;
    for (const diagnostic of thrown.diagnostics) emit({ event: "diagnostic", ...diagnostic });
    worsen(EXIT_STATUS[thrown.fault]);
  } finally {
    await workshop?.close();
  }
  emit({
    event: "finished",
    status: result.status,
    ms: Math.round(performance.now() - start),
    blenderJobs: workshop?.blenders.jobsSent ?? 0,
  });
  return { ...result, succeeded: result.succeeded.sort(), failed: result.failed.sort() };
}

/** All settings are read before anything is built, so that a mistake in one leaves `out` untouched. */
async function withSettings(workshop: Workshop, characters: readonly Character[]) {
  const loaded: { character: Character; settings: CharacterSettings }[] = [];
  const mistakes: Diagnostic[] = [];
  for (const character of characters) {
    try {
      loaded.push({ character, settings: await workshop.settingsOf(character) });
    } catch (thrown) {
      if (!(thrown instanceof ClipwrightError)) throw thrown;
      mistakes.push(...thrown.diagnostics);
    }
  }
  if (mistakes.length > 0) throw new ClipwrightError("usage", mistakes);
  return loaded;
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
