import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { BundleSummary } from "../bundle/bundle.js";
import { makeBundle } from "../bundle/bundle.js";
import type { Planned } from "../bundle/open-bundle.js";
import { type BoxCheckRules, checkBoxes } from "./box-checks.js";
import type { EventRules } from "./declared-events.js";
import { undeclaredEvents } from "./declared-events.js";
import type { CheckedCharacter, CheckRules } from "./run-checks.js";
import { runChecks } from "./run-checks.js";
import { type BudgetRules, checkBudget } from "./size-budget.js";

/** The last step of the pipeline: checks a finished character against the game's rules. It returns only findings. */
export async function validate(
  character: Planned & CheckedCharacter & { summary: BundleSummary },
  rules: EventRules & CheckRules & BudgetRules & BoxCheckRules,
): Promise<Diagnostic[]> {
  const { plan, parts, summary, data } = character;
  const glb = async () => (await makeBundle(parts, async () => false)).value.glb;
  return [
    ...undeclaredEvents(rules, plan, data),
    ...(await runChecks(character, rules)),
    ...(await checkBoxes(character, data, rules)),
    ...(await checkBudget(rules, summary.bytes, data, glb)),
  ];
}
