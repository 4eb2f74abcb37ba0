import type { CharacterSettings } from "../config/character-settings.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError } from "../diagnostics/failure.js";
import { type BuildFigures, buildCharacter } from "./build-character.js";
import type { Character, Roster } from "./discover.js";
import { forEachCharacter, type RunOptions, type Task } from "./each-character.js";
import { emitFindings, emitReasons } from "./events.js";
import { keepFindings } from "./last-findings.js";
import { outline, type Workings } from "./outline.js";
import { goneFrom } from "./roster.js";
import type { BuildResult } from "./tally.js";
import type { Attempt, Workshop } from "./workshop.js";

/** Faults that every character would meet alike. */
const SHARED_FAULTS = ["no-blender", "blender-incomplete", "no-queue", "no-worker"];

/** Builds characters and publishes them. Failures come back in the result, and are not thrown. */
export function build(options: RunOptions = {}): Promise<BuildResult> {
  const task: Task = (workshop, character, settings) =>
    buildAndReport(workshop, character, settings, { explain: options.explain, afterBuilt: options.afterBuilt });
  return forEachCharacter(options, task, {
    prepare: prepareOutput,
    refuse: failUnbuilt,
    finish: ({ generatedCode }) => generatedCode.catchUp(),
  });
}

async function failUnbuilt(workshop: Workshop, id: string, mistakes: Diagnostic[]): Promise<void> {
  workshop.emit({ event: "failed", character: id, stale: await markUnbuilt(workshop, id, mistakes), ms: 0 });
}

/** For a character that fails before its build starts. Says whether it has a bundle, which is now stale. @internal */
export async function markUnbuilt(
  { publisher, store }: Workshop,
  id: string,
  mistakes: Diagnostic[],
): Promise<boolean> {
  const stale = await publisher.markStale(id);
  await keepFindings(store, (await publisher.entries()).get(id), mistakes);
  return stale;
}

/** @internal */
export async function prepareOutput(workshop: Workshop, roster: Roster): Promise<void> {
  await workshop.publisher.entries();
  await workshop.publisher.recover();
  await removeGone(workshop, roster);
}

/** @internal */
export async function removeGone({ publisher, generatedCode, emit }: Workshop, roster: Roster): Promise<void> {
  if (goneFrom(roster, await publisher.entries()).length === 0) return;
  const removed = await publisher.keepOnly(roster.characters.map(({ id }) => id));
  for (const character of removed) emit({ event: "removed", character });
  if (removed.length > 0) await generatedCode.tryUpdate();
}

/** @internal */
export async function buildAndReport(
  workshop: Workshop,
  character: Character,
  settings: CharacterSettings,
  report: Pick<RunOptions, "explain" | "afterBuilt"> & { outline?: boolean },
): Promise<Attempt<BuildFigures> & { stale: boolean }> {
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
  if ("result" in attempt || stale) await workshop.generatedCode.tryUpdate();
  if ("result" in attempt && workings.planned)
    await report.afterBuilt?.(workshop, workings.planned.plan, character, attempt.inputs);
  await keepFindings(workshop.store, (await publisher.entries()).get(character.id), attempt.diagnostics);
  const ms = Math.round(performance.now() - start);
  if (report.outline)
    emit({ event: "outlined", character: character.id, ...outline(workshop.project, character, workings) });
  if (report.explain) emitReasons(emit, character.id, attempt.steps);
  emitFindings(emit, attempt.diagnostics);
  if ("fault" in attempt) emit({ event: "failed", character: character.id, stale, ms });
  else emit({ event: "built", character: character.id, ...attempt.result, ms });
  return { ...attempt, stale };
}
