import { replaceFile } from "../cache/rename.js";
import { identityOf } from "../checks/levels.js";
import { type Baseline, baselineText } from "../config/baseline.js";
import { compile } from "../pipeline/compile.js";
import { ofCharacter } from "../session/character-failure.js";
import { forEachCharacter, type RunOptions, type Task } from "../session/each-character.js";
import { emitFindings, emitReasons } from "../session/events.js";
import type { BuildResult } from "../session/tally.js";
import { fails, judged } from "../session/verdict.js";

export interface CheckOptions extends RunOptions {
  /** Record the present findings as known, so that `strict` fails only on new ones. */
  updateBaseline?: boolean;
}

/** Reports the findings that a build would report, and publishes nothing. */
export function check(options: CheckOptions = {}): Promise<BuildResult> {
  let baseline: Baseline | undefined;
  // The baseline is written one version at a time, so that the most complete version is written last.
  let saving = Promise.resolve();
  const task: Task = async (session, character, settings) => {
    const { emit, project } = session;
    const start = performance.now();
    const attempt = await session.attempt(character, settings, compile);

    let { diagnostics } = attempt;
    // A character that could not be checked to the end keeps its existing entries in the baseline.
    if (options.updateBaseline && "result" in attempt) {
      const { findings } = attempt.partial;
      diagnostics = ofCharacter(character, judged(findings, { project, character, settings }, findings));
      const known = diagnostics.filter(({ baselined }) => baselined).map(identityOf);
      baseline = new Map(baseline ?? project.baseline).set(character.id, known);
      const text = baselineText(baseline);
      saving = saving.then(() => replaceFile(project.baselinePath, text));
      await saving;
    }

    const passed = "result" in attempt && !fails(diagnostics, project.strict);
    if (options.explain) emitReasons(emit, character.id, attempt.cache);
    emitFindings(emit, diagnostics);
    emit({ event: "checked", character: character.id, passed, ms: Math.round(performance.now() - start) });
    return passed || "fault" in attempt ? attempt : { ...attempt, fault: "content" };
  };
  return forEachCharacter(options, task, {
    refuse: ({ emit }, character) => emit({ event: "checked", character, passed: false, ms: 0 }),
  });
}
