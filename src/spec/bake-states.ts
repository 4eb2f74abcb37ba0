import { type Diagnostic, error, warning } from "../diagnostics/diagnostic.js";
import { count, list, suggester } from "../diagnostics/wording.js";
import type { StateData } from "../format/character-data.js";
import { AIR_SUFFIX, type ClipNames, defaultClip } from "./names.js";
import { lenders, type State, type StateTable, setting } from "./state-table.js";
import { bakeTiming, type OwnClip } from "./timing.js";

export interface BakedStates {
  states: Record<string, StateData>;
  diagnostics: Diagnostic[];
}

/** The clip that a state asks for, whether or not the character has it. */
export function wantedClip(state: State, names: ClipNames): string {
  return state.own.clip === undefined ? defaultClip(state) : names.resolve(state.own.clip);
}

/** Gives each state its clip, through fallbacks where needed, and its frame data. */
export function bakeStates(given: StateTable, clips: ReadonlyMap<string, OwnClip>, names: ClipNames): BakedStates {
  const table = withMarkedAttacks(given, clips, names);
  const namedAfterStates = new Set([...table.values()].map(defaultClip));
  const diagnostics: Diagnostic[] = [];
  const states = new Map<string, StateData>();
  const lenderOf = lenders(table, (state) => clips.has(wantedClip(state, names)));
  const suggestClip = suggester(clips.keys());

  for (const state of table.values()) {
    const { spec } = state;
    const play = setting(state, "play") ?? spec.play;
    const lender = play === "none" ? undefined : lenderOf.get(state);
    const clip = lender && wantedClip(lender, names);
    const borrows = lender !== undefined && lender !== state;
    // A clip's markers apply to the state that the clip is named after, not to other states that use the clip.
    const ownsMarkers = clip !== undefined && !borrows && (clip === defaultClip(state) || !namedAfterStates.has(clip));
    const baked = bakeTiming(state, ownsMarkers ? clips.get(clip) : undefined);
    diagnostics.push(...baked.diagnostics, ...unknownClips(state, clips, names, suggestClip));

    const existing = (name: string | undefined): string | undefined =>
      name !== undefined && clips.has(names.resolve(name)) ? names.resolve(name) : undefined;
    states.set(state.name, {
      clip: clip ?? null,
      fallback: borrows || undefined,
      fallbackTo: borrows ? lender.name : undefined,
      missing: (clip === undefined && play !== "none") || undefined,
      air: existing(setting(state, "air") ?? (lender && (setting(lender, "air") ?? clip + AIR_SUFFIX))),
      play,
      ...baked.timing,
      flags: unlessEmpty(setting(state, "flags")),
      cues: unlessEmpty(Object.entries(spec.cues ?? {}).map(([name, frame]) => ({ name, frame }))),
      leadIn: spec.leadIn,
      stretch: play === "stretch" ? (spec.stretch ?? { to: "frames" }) : undefined,
      lasts: spec.lasts,
      next: unlessEmpty(setting(state, "next")?.map((next) => (typeof next === "string" ? { state: next } : next))),
      onLanding: unlessEmpty(spec.onLanding),
      landingClip: existing(setting(state, "landing")),
      landingLag: setting(state, "landingLag"),
      startsBackward: setting(state, "startsBackward") || undefined,
      scenery: sceneryOf(state),
      data: setting(state, "data"),
    });
  }
  return { states: Object.fromEntries(states), diagnostics: [...diagnostics, ...coverage(states)] };
}

/** Adds an attack state for each clip that no state uses and that has window or IASA markers. */
function withMarkedAttacks(table: StateTable, clips: ReadonlyMap<string, OwnClip>, names: ClipNames): StateTable {
  const used = new Set(
    [...table.values()].flatMap((state) => [
      wantedClip(state, names),
      ...[setting(state, "air"), setting(state, "landing")].map((name) => name && names.resolve(name)),
    ]),
  );
  const extended = new Map(table);
  for (const { name, marked } of clips.values()) {
    const isAerial = name.endsWith(AIR_SUFFIX) && clips.has(name.slice(0, -AIR_SUFFIX.length));
    const hasFrameData = marked.windows.length > 0 || marked.iasa !== undefined;
    if (hasFrameData && !isAerial && !used.has(name) && !table.has(name)) {
      extended.set(name, { name, spec: { play: "tail" }, own: {} });
    }
  }
  return extended;
}

function* unknownClips(
  state: State,
  clips: ReadonlyMap<string, OwnClip>,
  names: ClipNames,
  suggestClip: (name: string) => string,
): Iterable<Diagnostic> {
  for (const key of ["clip", "air", "landing"] as const) {
    const name = state.own[key];
    if (name === undefined || clips.has(names.resolve(name))) continue;
    // A missing main clip is an error. Otherwise the state would silently use a fallback that its settings ruled out.
    const report = key === "clip" ? error : warning;
    const message = `The settings of ${state.name} say ${key}: ${name}, but the character has no such clip.`;
    yield report("unknown-clip", message, suggestClip(name));
  }
}

function sceneryOf({ spec: { scenery, rules } }: State): StateData["scenery"] {
  const kind = scenery ?? rules?.touches?.side;
  return kind && { kind, box: rules?.touches?.box };
}

function coverage(states: ReadonlyMap<string, StateData>): Diagnostic[] {
  const missing = [...states].filter(([, state]) => state.missing).map(([name]) => name);
  if (missing.length === 0) return [];
  const total = [...states.values()].filter((state) => state.play !== "none").length;
  const message = `${total - missing.length} of ${count(total, "state")} ${total === 1 ? "has" : "have"} a clip. Missing: ${list(missing, 12)}.`;
  return [warning("missing-states", message, "Add an action for each. Until then the game holds the last pose.")];
}

function unlessEmpty<Item>(items: Item[] | undefined): Item[] | undefined {
  return items?.length ? items : undefined;
}
