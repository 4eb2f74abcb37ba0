/** The list of a character's states. */

import { computed, signal } from "@preact/signals";
import type { StateData } from "../../../format/character-data.js";
import type { Finding } from "../../../format/preview-status.js";
import { findings } from "./builds.js";
import { character } from "./showing.js";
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
export const filter = signal<Source | "findings" | undefined>();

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
    ...Object.entries(states).map(([name, data]) => row(name, sourceOf(data), detailOf(name, data))),
    ...spare.map((name) => row(name, "clip", used.size > 0 ? "clip" : `${clips[name].frames}`)),
  ].sort(byName);
});

export const shownRows = computed(() => {
  const words = search.value.toLowerCase().split(/\s+/);
  const passes = (row: Row): boolean =>
    filter.value === "findings" ? row.findings.length > 0 : row.source === (filter.value ?? row.source);
  return rows.value.filter(
    (row) => passes(row) && words.every((word) => `${row.name} ${row.detail}`.toLowerCase().includes(word)),
  );
});

export function worstSeverity(among: readonly Finding[]): Finding["severity"] | undefined {
  return (["error", "warning", "note"] as const).find((level) => among.some(({ severity }) => severity === level));
}

function sourceOf({ missing, fallback, clip }: StateData): Source {
  if (missing) return "missing";
  if (fallback) return "fallback";
  return clip === null ? "none" : "own";
}

function detailOf(name: string, { missing, fallbackTo, clip }: StateData): string {
  if (missing) return "missing";
  if (fallbackTo !== undefined) return `→ ${fallbackTo}`;
  return clip === name ? "" : (clip ?? "not shown");
}
