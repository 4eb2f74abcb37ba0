import type { Digested } from "../../cache/step-inputs.js";
import { CannotRun, type CustomCheck, type Finding } from "../../checks/check.js";
import type { ClipView } from "../../checks/clip-view.js";
import { MOTION_CHECKS, UNIVERSAL_CHECKS } from "../../checks/registry/all-checks.js";
import type { Subject } from "../../checks/subject.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import type { Severity } from "../../diagnostics/diagnostic.js";
import type { StateData } from "../../format/character-data.js";
import { customCodeFailure } from "../../passes/custom-pass.js";
import { type Rules, stateOf, statesNamedIn } from "../../spec/rules.js";
import type { Spec } from "../../spec/schema.js";
import type { StateTable } from "../../spec/state-table.js";

/** A state that owns the clip. `others` gives the clip of each state that this state's rules name. */
export interface Use {
  name: string;
  state: StateData;
  rules: Rules;
  others: Record<string, string | null>;
}

/** Everything that a clip's checks may depend on, apart from the clips and their states. */
export interface MotionRules {
  id: string;
  fps: number;
  values: CharacterSettings["values"];
  /** Without a spec, only the checks that hold for any game are run. */
  hasSpec: boolean;
  thresholds: Spec["thresholds"];
  customChecks: Digested<readonly CustomCheck[]>;
}

export interface Skip {
  check: string;
  reason: string;
  fix: string;
  severity: Severity;
}

export interface Outcome {
  findings: (Finding & { code: string })[];
  skips: Skip[];
}

/** The uses of each clip. A fallback is not a use, since it borrows a clip that was made for another state's rules. */
export function usesByClip(table: StateTable, states: Readonly<Record<string, StateData>>): Map<string, Use[]> {
  const uses = new Map<string, Use[]>();
  for (const [name, state] of Object.entries(states)) {
    if (state.clip === null || state.fallback) continue;
    const next = state.next?.map(({ state: other, frame = 1 }) => ({ state: other, frame }));
    const rules: Rules = { to: next, ...table.get(name)?.spec.rules };
    const add = (clip: string, own: Rules, clipOf: (other: StateData) => string | null): void => {
      const others = Object.fromEntries(statesNamedIn(own).map((other) => [other, clipOf(states[other])]));
      uses.set(clip, [...(uses.get(clip) ?? []), { name, state, rules: own, others }]);
    };
    add(state.clip, rules, (other) => other.clip);
    if (state.air) {
      // An aerial clip joins only the states that have an aerial clip too, and no rule about the ground applies to it.
      const aerial = (poses: Rules["from"]): Rules["from"] => poses?.filter((pose) => states[stateOf(pose)].air);
      add(
        state.air,
        { from: aerial(rules.from), to: aerial(rules.to), snaps: rules.snaps },
        (other) => other.air ?? null,
      );
    }
  }
  return uses;
}

/** Runs every check on one clip. `views` holds the clip, and every clip that its uses name. */
export function checkClip(
  name: string,
  uses: readonly Use[],
  views: ReadonlyMap<string, ClipView>,
  { id, fps, values, hasSpec, thresholds, customChecks }: MotionRules,
): Outcome {
  const [clip] = [...views.values()].filter((view) => view.name === name);
  const outcome: Outcome = { findings: [], skips: [] };
  const run = (code: string, check: () => Iterable<Finding>): void => {
    try {
      for (const { message, fix, frame, bone, measured, allowed, unit } of check()) {
        outcome.findings.push({ code, message, fix, frame, bone, measured, allowed, unit });
      }
    } catch (thrown) {
      outcome.skips.push(asSkip(code, thrown));
    }
  };

  for (const use of uses.length > 0 ? uses : [undefined]) {
    const clipOf = (state: string): ClipView => {
      const view = views.get(use?.others[state] ?? "");
      if (!view) throw new CannotRun(`${state} has no clip`, `Animate ${state}.`);
      return view;
    };
    const subject: Subject = {
      clip,
      anatomy: clip.anatomy,
      state: use?.state,
      rules: use?.rules ?? {},
      values,
      clipOf,
      thresholdOf: ({ code, threshold }) => thresholds?.[code] ?? threshold,
    };
    for (const check of hasSpec ? MOTION_CHECKS : UNIVERSAL_CHECKS) {
      run(check.code, () => check.run(subject, subject.thresholdOf(check)));
    }
  }

  const input = {
    clip,
    states: uses.map((use) => use.name),
    character: { id, fps, height: clip.anatomy.height, values },
  };
  for (const check of customChecks.value) {
    try {
      run(check.code, () => check.run(input) ?? []);
    } catch (thrown) {
      throw customCodeFailure(`check "${check.code}"`, thrown, name);
    }
  }
  return outcome;
}

/** Throws again unless the check has said that it cannot run. */
export function asSkip(check: string, thrown: unknown): Skip {
  if (!(thrown instanceof CannotRun)) throw thrown;
  return { check, reason: thrown.message, fix: thrown.fix, severity: thrown.severity };
}
