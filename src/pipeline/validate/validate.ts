import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { Bundle } from "../bundle/bundle.js";
import type { Planned } from "../bundle/open-bundle.js";
import { weightsOf } from "../bundle/weigh-step.js";
import { type BoxCheckRules, checkBoxes } from "./box-checks.js";
import { type BudgetRules, checkBudgets } from "./budgets.js";
import { type EventRules, undeclaredEvents } from "./declared-events.js";
import { hiddenClips } from "./hidden-clips.js";
import { type CheckedCharacter, type CheckRules, runChecks } from "./run-checks.js";

/** The last step of the pipeline: checks a finished character against the game's rules. It returns only findings. */
export async function validate(
  character: Planned & CheckedCharacter & Bundle,
  rules: EventRules & CheckRules & BudgetRules & BoxCheckRules,
): Promise<Diagnostic[]> {
  const { plan, data } = character;
  return [
    ...undeclaredEvents(rules, plan, data),
    ...hiddenClips(plan, data),
    ...(await runChecks(character, rules)),
    ...(await checkBoxes(character, data, rules)),
    ...(await checkBudgets(rules, character, () => weightsOf(character, data.costumes))),
  ];
}
