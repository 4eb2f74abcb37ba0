/** YAML reads 007 or 1.10 as a number, and loses how it was written. That matters in settings that also accept text. */

import type { Spec } from "../spec/schema.js";
import type { SettingsIssue } from "../spec/state-table.js";
import type { CharacterFile, ClipSettings } from "./character-schema.js";
import type { MergedSettings } from "./merged-settings.js";
import type { Project } from "./project.js";

/** An event's argument is text in the game, so this replaces each number in `own` with the text in the file. */
export function restoreArguments(own: CharacterFile, yaml: MergedSettings, declared: Project["events"]): void {
  for (const section of ["clips", "states", "attacks"] as const) {
    for (const [owner, { events = [] }] of Object.entries<Pick<ClipSettings, "events">>(own[section] ?? {})) {
      for (const [index, event] of events.entries()) {
        const written = yaml.numberTextAt([section, owner, "events", index, "argument"]);
        if (written === undefined) continue;
        // If the config allows the number 0.5, an argument written as 0.50 means that number.
        const allowed = declared?.get(event.name);
        const meansNumber =
          typeof allowed === "object" && !allowed.includes(written) && allowed.includes(String(event.argument));
        if (!meansNumber) event.argument = written;
      }
    }
  }
}

/**
 * Finds numbers that were probably meant as text, in settings that accept both. A trailing zero, as in 1.50, does not
 * make a number doubtful.
 */
export function doubtfulNumbers(own: CharacterFile, yaml: MergedSettings, spec: Spec): SettingsIssue[] {
  const untyped = Object.keys(spec.values ?? {}).length > 0 ? {} : own.values;
  const sections = [
    { at: ["values"], values: untyped },
    { at: ["export", "exporter"], values: own.export?.exporter },
  ];
  const gameData = (["hurtboxes", "states", "attacks"] as const)
    .flatMap((section) => numbersIn(own[section], [section]))
    .filter(({ path }) => path.includes("data"));
  return [...sections.flatMap(({ at, values }) => numbersIn(values, at)), ...gameData].flatMap(({ path, value }) => {
    const written = yaml.numberTextAt(path) ?? "";
    const losesDigits = /^[-+]?\d+$/.test(written) && BigInt(written) !== BigInt(value);
    if (!losesDigits && !/^[-+]?0\d/.test(written)) return [];
    const message = `${path.join(".")} is written as ${written}, and is read as the number ${value}.`;
    return [{ path, message, fix: `If it is text, write "${written}". If it is a number, write ${value}.` }];
  });
}

function numbersIn(value: unknown, path: PropertyKey[]): { path: PropertyKey[]; value: number }[] {
  if (typeof value === "number") return [{ path, value }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    numbersIn(inner, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}
