import { namingOnly } from "./rules.js";
import type { Spec, StateSpec } from "./schema.js";

export interface SpecExtension extends Partial<Omit<Spec, "states">> {
  extends: Spec;
  /** Adds states or changes inherited ones. A value of `null` removes the state. */
  states?: Record<string, Partial<StateSpec> | null>;
}

/** Makes a new spec, or extends another spec. The result is validated with the config that uses it. */
export function defineSpec(spec: Spec | SpecExtension): Spec {
  if (!("extends" in spec)) return spec;
  const { extends: base, states: changes = {}, ...own } = spec;
  const stays = (name: string): boolean => changes[name] !== null;
  const states = new Map(Object.entries(base.states).map(([name, state]) => [name, leadingOnlyTo(stays, state)]));
  for (const [name, change] of Object.entries(changes)) {
    if (change === null) states.delete(name);
    else states.set(name, changed(states.get(name), change));
  }
  return {
    ...base,
    hitReactions: base.hitReactions?.filter(({ state }) => stays(state)),
    fidgets: base.fidgets && [base.fidgets.during, ...base.fidgets.states].every(stays) ? base.fidgets : undefined,
    ...own,
    synonyms: { ...base.synonyms, ...own.synonyms },
    values: { ...base.values, ...own.values },
    thresholds: { ...base.thresholds, ...own.thresholds },
    states: Object.fromEntries(states),
  };
}

function changed(state: StateSpec | undefined, change: Partial<StateSpec>): StateSpec {
  return { play: "free", ...state, ...change, ...(change.rules && { rules: { ...state?.rules, ...change.rules } }) };
}

/** Takes references to removed states out of an inherited state. */
function leadingOnlyTo(stays: (name: string) => boolean, state: StateSpec): StateSpec {
  const { next, onLanding, fallback, rules } = state;
  return {
    ...state,
    ...(next && { next: next.filter((item) => stays(typeof item === "string" ? item : item.state)) }),
    ...(rules && { rules: namingOnly(stays, rules) }),
    ...(onLanding && { onLanding: onLanding.filter(stays) }),
    ...(fallback && !stays(fallback) && { fallback: null }),
  };
}

export const NO_SPEC: Spec = { name: "none", states: {} };
