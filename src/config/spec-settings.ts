/** The specs in the config, and a character's choice among them. */

import { suggest } from "../diagnostics/wording.js";
import { unknownChoices } from "../spec/choices.js";
import { PRESETS } from "../spec/presets.js";
import type { Spec } from "../spec/schema.js";
import { makeStateTable, type SettingsIssue, undeclaredValues } from "../spec/state-table.js";
import { unknownThresholds } from "./check-settings.js";
import type { Config } from "./project-schema.js";

/** Finds the mistakes in the config's specs that the schema cannot detect. */
export function specIssues({ spec, specs = {} }: Pick<Config, "spec" | "specs">): SettingsIssue[] {
  const named = Object.entries(specs).flatMap(([name, each]) => {
    const path = ["specs", name];
    if (!Object.hasOwn(PRESETS, name)) return mistakesIn(each, path);
    return [{ path, message: `specs has "${name}", which is a preset's name.`, fix: "Choose another name." }];
  });
  return [...(typeof spec === "object" ? mistakesIn(spec, ["spec"]) : []), ...named];
}

function mistakesIn(spec: Spec, at: PropertyKey[]): SettingsIssue[] {
  const { issues } = makeStateTable(spec, { values: {}, states: {}, attacks: {} });
  return [...issues, ...undeclaredValues(spec), ...unknownChoices(spec), ...unknownThresholds(spec)].map(
    ({ path: [_spec, ...within], ...issue }) => ({ ...issue, path: [...at, ...within] }),
  );
}

export function unknownSpec(name: string | undefined, specs: Readonly<Record<string, Spec>>): SettingsIssue[] {
  if (name === undefined || Object.hasOwn(specs, name)) return [];
  const fix = `${suggest(name, Object.keys(specs))} To add a spec of your own, put it under specs in the config.`;
  return [{ path: ["spec"], message: `There is no spec "${name}".`, fix }];
}
