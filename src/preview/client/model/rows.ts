/** The list of a character's states. */

import { computed, effect, signal } from "@preact/signals";
import type { StateData } from "../../../format/character-data.js";
import { clipSourceOf } from "../../../format/coverage.js";
import type { Finding } from "../../../format/preview-status.js";
import { characterId, findings } from "./builds.js";
import { character, stateName } from "./showing.js";
import { stateShowing } from "./transport.js";

/** Where a row's clip comes from. `clip` means a clip that no state is named after. */
export type Source = "own" | "fallback" | "missing" | "none" | "clip";

export interface Row {
  name: string;
  source: Source;
  detail: string;
  findings: Finding[];
}

export const search = signal("");
export const filter = signal<Source | "flagged" | undefined>();

export const rows = computed((): Row[] => {
  const { states = {}, clips = {} } = character.value?.data ?? {};
  const placed = findings.value.map((finding) => ({ finding, name: stateShowing(finding) }));
  const row = (name: string, source: Source, detail: string): Row => ({
    name,
    source,
    detail,
    findings: placed.filter((item) => item.name === name).map(({ finding }) => finding),
  });
  const byName = (a: Row, b: Row): number => a.name.localeCompare(b.name, "en", { numeric: true });
  const used = new Set(Object.values(states).map(({ clip }) => clip));
  const spare = Object.keys(clips).filter((name) => !Object.hasOwn(states, name) && !used.has(name));
  return [
    ...Object.entries(states).map(([name, data]) => row(name, clipSourceOf(data) ?? "none", detailOf(name, data))),
    ...spare.map((name) => row(name, "clip", used.size > 0 ? "clip" : `${clips[name].frames}`)),
  ].sort(byName);
});

/** A filter never hides the row of the state that is shown. */
export const shownRows = computed(() => {
  const passes = (row: Row): boolean =>
    filter.value === "flagged" ? row.findings.length > 0 : row.source === (filter.value ?? row.source);
  return rows.value.filter((row) => (passes(row) || row.name === stateName.value) && isFound(row, search.value));
});

// A search ends when the viewer goes to a state that it hides, as by clicking a finding.
effect(() => {
  const name = stateName.value;
  const current = rows.peek().find((row) => row.name === name);
  if (current && !isFound(current, search.peek())) search.value = "";
});

// A character with no spec has no filter buttons, so a filter from another character would hide its clips for good.
characterId.subscribe(() => {
  filter.value = undefined;
});

function isFound({ name, detail }: Row, words: string): boolean {
  const text = `${name} ${detail}`.toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function worstSeverity(among: readonly Finding[]): Finding["severity"] | undefined {
  return (["error", "warning", "note"] as const).find((level) => among.some(({ severity }) => severity === level));
}

function detailOf(name: string, { missing, fallbackTo, clip }: StateData): string {
  if (missing) return "missing";
  if (fallbackTo !== undefined) return `→ ${fallbackTo}`;
  return clip === name ? "" : (clip ?? "not shown");
}
