import { inOrder } from "../concurrency/in-order.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { error, note, warning } from "../diagnostics/diagnostic.js";
import { list, quoted } from "../diagnostics/wording.js";
import type { Publisher } from "../output/publish/publisher.js";
import { distanceText, USE_EXACT } from "../pipeline/bundle/skin-findings.js";
import type { CompileRequest } from "../pipeline/compile.js";
import { forEachCharacter, type RunOptions } from "../session/each-character.js";
import { type ClipDistance, emitFindings } from "../session/events.js";
import type { BuildResult } from "../session/tally.js";
import { fails } from "../session/verdict.js";
import { compareSkin, openComparison, READ_WARNINGS } from "./verify-skin.js";

/** Compares published bundles with Blender's own deformed meshes and colours. A clip past the tolerance is an error. */
export function verify(options: RunOptions): Promise<BuildResult> {
  return forEachCharacter(options, async (session, character, settings) => {
    const attempt = await session.attempt(character, settings, (request, { findings }) =>
      verifyCharacter(request, session.publisher, findings),
    );
    emitFindings(session.emit, attempt.diagnostics);
    if ("fault" in attempt) return attempt;
    session.emit({ event: "verified", character: character.id, clips: attempt.result });
    return fails(attempt.diagnostics, session.project.strict) ? { ...attempt, fault: "content" } : attempt;
  });
}

async function verifyCharacter(
  request: CompileRequest,
  publisher: Publisher,
  findings: Diagnostic[],
): Promise<ClipDistance[]> {
  const comparison = await openComparison(request, publisher);
  const { player, planned } = comparison;
  const { options, clips: all } = planned.parts.inputs;
  const altered = all.filter(({ isAltered }) => isAltered).map(({ name }) => name);
  if (altered.length > 0) {
    const message = `Not compared, because settings change their poses from Blender's: ${list(altered)}.`;
    findings.push(note("not-verified", message, "To compare one, build it without those settings."));
  }
  const clips = all.filter(({ isAltered }) => !isAltered);
  const results = await inOrder(clips.map((clip) => compareSkin(comparison, clip)));
  const skipped = clips
    .filter((_, index) => results[index].distances.length + results[index].remeshed.length === 0)
    .map(({ name }) => name);
  if (skipped.length > 0) {
    const message = `${list(skipped)} could not be compared, because the file that each is in does not have the model's meshes.`;
    findings.push(warning("not-verified", message, "Link the meshes along with the rig."));
  }

  const remeshed = new Set(results.flatMap((result) => result.remeshed));
  if (remeshed.size > 0) {
    const message = `${list(quoted(remeshed))} could not be compared on every frame, because Blender changes the vertices or faces.`;
    findings.push(warning("not-verified", message, 'Run "clipwright build", whose warning says where.'));
  }

  // Its image decoders are slow to load, and no other command needs them.
  const { compareLooks } = await import("./verify-look.js");
  findings.push(
    ...(await compareLooks(
      player,
      planned,
      clips.map(({ name }) => name),
    )),
  );

  return results.flatMap(({ distances: [worst] }) => {
    if (!worst) return [];
    const { metres, causes, mesh, ...place } = worst;
    const within = metres <= options.toleranceMetres;
    const fix = causes.length > 0 && options.export.skin === "plain" ? USE_EXACT : READ_WARNINGS;
    if (!within) findings.push(error("skin-differs", distanceText(worst), fix, place));
    return [
      {
        ...place,
        distanceMm: Math.round(metres * 1e6) / 1000,
        mesh,
        causes: within ? [] : causes,
      },
    ];
  });
}
