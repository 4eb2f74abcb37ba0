import type { CharacterSettings } from "../config/character-settings.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError } from "../diagnostics/failure.js";
import type { LastFit } from "../pipeline/bundle/bundle-inputs.js";
import type { CharacterLocation, Roster } from "../pipeline/sources/discovery/discover.js";
import type { Attempt, BuildSession } from "../session/build-session.js";
import { forEachCharacter, type RunOptions, type Task } from "../session/each-character.js";
import { emitFindings, emitReasons } from "../session/events.js";
import { keepFindings } from "../session/last-findings.js";
import { outline } from "../session/outline.js";
import { goneFrom } from "../session/roster.js";
import type { BuildResult } from "../session/tally.js";
import type { BuildFigures } from "./build-character.js";

/** The codes of faults that would stop every character in the same way. */
const SHARED_FAULTS = ["no-blender", "blender-incomplete", "no-queue", "no-worker"];

/** Builds characters and publishes them. Failures come back in the result, and are not thrown. */
export function build(options: RunOptions = {}): Promise<BuildResult> {
  const task: Task = (session, character, settings) =>
    buildAndReport(session, character, settings, { explain: options.explain, afterBuilt: options.afterBuilt });
  return forEachCharacter(options, task, {
    prepare: prepareOutput,
    refuse: failUnbuilt,
    finish: ({ generatedCode }) => generatedCode.catchUp(),
  });
}

async function failUnbuilt(session: BuildSession, id: string, mistakes: Diagnostic[]): Promise<void> {
  session.emit({ event: "failed", character: id, stale: await markUnbuilt(session, id, mistakes), ms: 0 });
}

/** Records that a character failed before its build started. Returns whether it has a bundle, now stale. @internal */
export async function markUnbuilt(
  { publisher, store }: BuildSession,
  id: string,
  mistakes: Diagnostic[],
): Promise<boolean> {
  const stale = await publisher.markStale(id);
  await keepFindings(store, id, (await publisher.entries()).get(id), mistakes);
  return stale;
}

/** @internal */
export async function prepareOutput(session: BuildSession, roster: Roster): Promise<void> {
  await session.publisher.entries();
  await session.publisher.recover();
  await removeGone(session, roster);
}

/** @internal */
export async function removeGone({ publisher, generatedCode, emit }: BuildSession, roster: Roster): Promise<void> {
  if (goneFrom(roster, await publisher.entries()).length === 0) return;
  const removed = await publisher.keepOnly(roster.characters.map(({ id }) => id));
  for (const character of removed) emit({ event: "removed", character });
  if (removed.length > 0) await generatedCode.tryUpdate();
}

/** @internal */
export async function buildAndReport(
  session: BuildSession,
  character: CharacterLocation,
  settings: CharacterSettings,
  report: Pick<RunOptions, "explain" | "afterBuilt"> & { outline?: boolean; draftFrom?(): LastFit | undefined },
): Promise<Attempt<BuildFigures> & { stale: boolean }> {
  const { emit, publisher } = session;
  const start = performance.now();
  const attempt = await session.attempt(character, settings, async (request, partial) => {
    // The pipeline's code loads while the first Blenders start.
    const { buildCharacter } = await import("./build-character.js");
    return buildCharacter({ ...request, draftFrom: report.draftFrom?.() }, partial, publisher);
  });
  const { partial } = attempt;
  const shared = attempt.diagnostics.filter(({ code }) => SHARED_FAULTS.includes(code));
  if (shared.length > 0)
    throw new ClipwrightError(
      "machine",
      shared.map(({ character: _, ...rest }) => rest),
    );

  // If `out` cannot be written, the failure that is being reported already says so.
  const stale = "fault" in attempt && (await publisher.markStale(character.id).catch(() => false));
  if ("result" in attempt || stale) await session.generatedCode.tryUpdate();
  if ("result" in attempt && partial.source) await report.afterBuilt?.(session, partial.source, character, attempt);
  await keepFindings(session.store, character.id, (await publisher.entries()).get(character.id), attempt.diagnostics);
  const ms = Math.round(performance.now() - start);
  if (report.outline)
    emit({
      event: "outlined",
      character: character.id,
      ...outline(session.project, character, { ...partial, settings }),
    });
  if (report.explain) emitReasons(emit, character.id, attempt.cache);
  emitFindings(emit, attempt.diagnostics);
  if ("fault" in attempt) emit({ event: "failed", character: character.id, stale, ms });
  else emit({ event: "built", character: character.id, ...attempt.result, ms });
  return { ...attempt, stale };
}
