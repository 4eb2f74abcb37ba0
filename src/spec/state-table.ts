import { list, suggest, suggester } from "../diagnostics/wording.js";
import type { CharacterValue } from "../format/character-data.js";
import { nameKey } from "./name-key.js";
import { statesNamedIn } from "./rules.js";
import type { Spec, StateSpec, stateFields } from "./schema.js";

export type StateSettings = Pick<Partial<StateSpec>, keyof typeof stateFields>;

export interface StateOverrides {
  values: Record<string, CharacterValue>;
  states: Record<string, StateSettings>;
  attacks: Record<string, StateSettings>;
}

/** One state of one character. `spec` and `own` are kept apart, because the priority of markers lies between them. */
export interface State {
  name: string;
  spec: StateSpec;
  own: StateSettings;
  /** Where character.yaml has the state's settings, under the name that it has there. */
  paths?: [section: "states" | "attacks", name: string][];
}

export type StateTable = ReadonlyMap<string, State>;

/** A mistake in settings, at a path that the loader turns into a file and a line. */
export interface SettingsIssue {
  path: PropertyKey[];
  message: string;
  fix: string;
}

export function setting<Key extends keyof StateSettings>(state: State, key: Key): StateSettings[Key] {
  return state.own[key] === undefined ? (state.spec as StateSettings)[key] : state.own[key];
}

/**
 * An attack's windows are the character's own, unlike those of a dodge, which the spec fixes. A state that is not in the
 * table was made by its clip's markers.
 */
export function isAttack(state: State | undefined): boolean {
  return !state || (state.spec.play === "tail" && (!state.spec.windows || state.spec.defaultWindows === true));
}

/** Applies a character's values, states and attacks to the spec. */
export function makeStateTable(spec: Spec, overrides: StateOverrides): { table: StateTable; issues: SettingsIssue[] } {
  const table = new Map<string, State>();
  for (const [name, state] of Object.entries(spec.states)) {
    table.set(name, { name, spec: withValues(state, overrides.values), own: {} });
  }
  // A state can also be named by its clip or its aliases, unless another state has that name.
  const otherNames = [...table.values()].flatMap(({ name, spec: { clip = name, aliases = [] } }) =>
    [clip, ...aliases].map((other) => [other, name]),
  );
  const spellings = [...otherNames.reverse(), ...[...table.keys()].map((name) => [name, name])];
  const byKey = new Map(spellings.map(([spelling, name]) => [nameKey(spelling, spec), name]));
  const stateNamed = (written: string): string => byKey.get(nameKey(written, spec)) ?? written;
  const specHasStates = table.size > 0;
  const unknown: string[] = [];

  for (const section of ["states", "attacks"] as const) {
    for (const [written, own] of Object.entries(overrides[section])) {
      const name = stateNamed(written);
      const known = table.get(name);
      if (!known && section === "states" && specHasStates && !own.play) {
        unknown.push(written);
        continue;
      }
      const base = known?.spec ?? { play: section === "attacks" ? "tail" : "free" };
      table.set(name, {
        name,
        spec: base,
        own: { ...known?.own, ...own },
        paths: [...(known?.paths ?? []), [section, written]],
      });
      byKey.set(nameKey(name, spec), name);
    }
  }

  for (const state of table.values()) state.own = withStateNames(state.own, stateNamed);

  const pathOf = (state: string): PropertyKey[] => table.get(state)?.paths?.at(-1) ?? ["spec", "states", state];
  const suggestState = suggester(table.keys());
  const issues = [
    ...unknown.map((written) => ({
      path: ["states", written],
      message: `The spec has no state "${written}".`,
      fix: `${suggestState(written)} To add a state of your own, give it a "play".`,
    })),
    ...unknownReferences(table, pathOf),
    ...fallbackCycles(table, pathOf),
  ];
  return { table, issues };
}

function withStateNames(own: StateSettings, stateNamed: (written: string) => string): StateSettings {
  const next = own.next?.map((item) =>
    typeof item === "string" ? stateNamed(item) : { ...item, state: stateNamed(item.state) },
  );
  const cancels = own.cancels?.map((cancel) => ({ ...cancel, into: cancel.into.map(stateNamed) }));
  return {
    ...own,
    ...(next && { next }),
    ...(cancels && { cancels }),
    ...(own.fallback && { fallback: stateNamed(own.fallback) }),
  };
}

function withValues(state: StateSpec, values: StateOverrides["values"]): StateSpec {
  const changes = Object.entries(state.when ?? {}).filter(([flag]) => values[flag] === true);
  const applied: StateSpec = Object.assign({ ...state }, ...changes.map(([, change]) => change));
  const frames = applied.framesFrom === undefined ? undefined : values[applied.framesFrom];
  return typeof frames === "number" ? { ...applied, frames } : applied;
}

/** Reports states that depend on a value which the spec does not list. No character could set that value. */
export function* undeclaredValues({ states, values = {} }: Spec): Iterable<SettingsIssue> {
  const declared = Object.keys(values);
  if (declared.length === 0) return;
  for (const [state, { framesFrom = [], when = {} }] of Object.entries(states)) {
    for (const [key, names] of Object.entries({ framesFrom: [framesFrom].flat(), when: Object.keys(when) })) {
      for (const name of names.filter((name) => !declared.includes(name))) {
        const message = `${state}'s ${key} names "${name}", which is not among the spec's values.`;
        yield { path: ["spec", "states", state, key], message, fix: suggest(name, declared) };
      }
    }
  }
}

function* unknownReferences(table: StateTable, pathOf: (state: string) => PropertyKey[]): Iterable<SettingsIssue> {
  const suggestState = suggester(table.keys());
  for (const state of table.values()) {
    const references = {
      fallback: [setting(state, "fallback") ?? []].flat(),
      next: (setting(state, "next") ?? []).map((next) => (typeof next === "string" ? next : next.state)),
      onLanding: state.spec.onLanding ?? [],
      rules: statesNamedIn(state.spec.rules ?? {}),
    };
    for (const [key, names] of Object.entries(references)) {
      for (const name of names.filter((name) => !table.has(name))) {
        const message = `${state.name}'s ${key} names "${name}", which is not a state.`;
        yield { path: [...pathOf(state.name), key], message, fix: suggestState(name) };
      }
    }
  }
}

function* fallbackCycles(table: StateTable, pathOf: (state: string) => PropertyKey[]): Iterable<SettingsIssue> {
  const visited = new Set<string>();
  for (const state of table.values()) {
    const walked: string[] = [];
    let link: State | undefined = state;
    for (; link && !visited.has(link.name); link = fallbackOf(table, link)) {
      visited.add(link.name);
      walked.push(link.name);
    }
    const start = link ? walked.indexOf(link.name) : -1;
    if (start < 0) continue;
    const chain = walked.slice(start);
    yield {
      path: [...pathOf(chain.find((name) => table.get(name)?.paths) ?? chain[0]), "fallback"],
      message: `These fallbacks go round in a cycle: ${[...chain, chain[0]].join(" → ")}.`,
      fix: `Remove the fallback of ${list(chain, 6, "or")}.`,
    };
  }
}

function fallbackOf(table: StateTable, state: State): State | undefined {
  const name = setting(state, "fallback");
  return name ? table.get(name) : undefined;
}

/** Maps each state to the first state in its chain of fallbacks that has a clip. That may be the state itself. */
export function lenders(table: StateTable, hasClip: (state: State) => boolean): Map<State, State | undefined> {
  const found = new Map<State, State | undefined>();
  for (const state of table.values()) {
    const walked = new Set<State>();
    let link: State | undefined = state;
    for (; link && !found.has(link) && !walked.has(link); link = fallbackOf(table, link)) {
      walked.add(link);
      if (hasClip(link)) {
        found.set(link, link);
        break;
      }
    }
    const lender = link && found.get(link);
    for (const borrower of walked) found.set(borrower, lender);
  }
  return found;
}
