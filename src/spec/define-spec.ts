import type { Spec, StateSpec } from "./schema.js";

export interface SpecExtension extends Partial<Omit<Spec, "states">> {
  extends: Spec;
  /** New states, changes to inherited ones, and `null` to remove one. */
  states?: Record<string, Partial<StateSpec> | null>;
}

/** Makes a spec, from nothing or on top of another. It is validated with the config that uses it. */
export function defineSpec(spec: Spec | SpecExtension): Spec {
  if (!("extends" in spec)) return spec;
  const { extends: base, states: changes = {}, ...own } = spec;
  const states = new Map(Object.entries(base.states));
  for (const [name, change] of Object.entries(changes)) {
    if (change === null) states.delete(name);
    else states.set(name, { play: "free", ...states.get(name), ...change });
  }
  return {
    ...base,
    ...own,
    synonyms: { ...base.synonyms, ...own.synonyms },
    values: { ...base.values, ...own.values },
    states: Object.fromEntries(states),
  };
}

export const NO_SPEC: Spec = { name: "none", states: {} };
