import { bakeStates } from "../../src/spec/bake-states.js";
import { readMarkers } from "../../src/spec/markers.js";
import { ClipNames } from "../../src/spec/names.js";
import { platformFighter } from "../../src/spec/platform-fighter.js";
import type { Spec } from "../../src/spec/schema.js";
import { makeStateTable, type StateOverrides } from "../../src/spec/state-table.js";

export type Settings = Partial<StateOverrides> & { spec?: Spec };

export function stateTable({ spec = platformFighter, ...overrides }: Settings = {}) {
  const { table, issues } = makeStateTable(spec, { values: {}, states: {}, attacks: {}, ...overrides });
  return { table, issues, names: new ClipNames(spec, table, { prefixes: ["Iron Knight"] }) };
}

export function mark(markers: Record<string, number>, frames = 30, loopStart?: number) {
  const list = Object.entries(markers).map(([name, frame]) => ({ name, frame, blenderFrame: frame - 1 }));
  return readMarkers(list, { name: "Clip", frames, loopStart });
}

/** Bakes a character whose clips are 30 frames long. `clips` is their names, or their markers by name. */
export function bake(clips: string[] | Record<string, Record<string, number>>, settings: Settings = {}) {
  const { table, issues, names } = stateTable(settings);
  if (issues.length > 0) throw new Error(issues[0].message);
  const marked = Array.isArray(clips) ? clips.map((name) => [name, {}] as const) : Object.entries(clips);
  const own = new Map(marked.map(([name, markers]) => [name, { name, frames: 30, marked: mark(markers).data }]));
  const { states, diagnostics } = bakeStates(table, own, names);
  return { states, diagnostics, findings: diagnostics.filter(({ code }) => code !== "missing-states") };
}

/** As in "startup 1-3, active 4-5 invulnerable". */
export function windowsText(state: { windows?: { name: string; first: number; last: number; flags?: string[] }[] }) {
  const texts = state.windows?.map(({ name, first, last, flags = [] }) =>
    [name, `${first}-${last}`, ...flags].join(" "),
  );
  return texts?.join(", ") ?? "";
}
