import { suggest } from "../diagnostics/wording.js";
import type { Spec } from "./schema.js";
import type { SettingsIssue } from "./state-table.js";

/** Reports states that the spec's hit reactions and fidgets name but that the spec does not have. */
export function unknownChoices({ hitReactions = [], fidgets, states }: Spec): SettingsIssue[] {
  const named = {
    hitReactions: hitReactions.map(({ state }) => state),
    fidgets: fidgets ? [fidgets.during, ...fidgets.states] : [],
  };
  return Object.entries(named).flatMap(([key, names]) =>
    names
      .filter((name) => !Object.hasOwn(states, name))
      .map((name) => ({
        path: ["spec", key],
        message: `${key} names "${name}", which is not a state.`,
        fix: suggest(name, Object.keys(states)),
      })),
  );
}
