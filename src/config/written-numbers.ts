/** YAML makes a number of 007 or 1.10, and so loses how it was written. That matters where text is allowed too. */

import type { SettingsIssue } from "../spec/state-table.js";
import type { CharacterFile, ClipSettings } from "./character-schema.js";
import type { Project } from "./project.js";
import type { YamlFile } from "./read-yaml.js";

/** An event's argument is text in the game, so it is changed in place to what the file says. */
export function restoreArguments(own: CharacterFile, yaml: YamlFile, declared: Project["events"]): void {
  for (const section of ["clips", "states", "attacks"] as const) {
    for (const [owner, { events = [] }] of Object.entries<Pick<ClipSettings, "events">>(own[section] ?? {})) {
      for (const [index, event] of events.entries()) {
        const written = yaml.numberTextAt([section, owner, "events", index, "argument"]);
        if (written === undefined) continue;
        // Where the config allows the number 0.5, an argument of 0.50 means that.
        const allowed = declared?.get(event.name);
        const meansNumber =
          typeof allowed === "object" && !allowed.includes(written) && allowed.includes(String(event.argument));
        if (!meansNumber) event.argument = written;
      }
    }
  }
}

/** Numbers that were more likely meant as text, in settings that take either. A last zero, as in 1.50, is no such sign. */
export function doubtfulNumbers(own: CharacterFile, yaml: YamlFile, { spec }: Project): SettingsIssue[] {
  const untyped = Object.keys(spec.values ?? {}).length > 0 ? {} : own.values;
  const sections = [
    { at: ["values"], values: untyped },
    { at: ["export", "exporter"], values: own.export?.exporter },
  ];
  return sections.flatMap(({ at, values = {} }) =>
    Object.entries(values).flatMap(([name, value]) => {
      const path = [...at, name];
      const written = yaml.numberTextAt(path) ?? "";
      const losesDigits = /^[-+]?\d+$/.test(written) && BigInt(written) !== BigInt(Number(value));
      if (!losesDigits && !/^[-+]?0\d/.test(written)) return [];
      const message = `${path.join(".")} is written as ${written}, and is read as the number ${value}.`;
      return [{ path, message, fix: `If it is text, write "${written}". If it is a number, write ${value}.` }];
    }),
  );
}
