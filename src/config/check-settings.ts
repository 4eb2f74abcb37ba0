import type { CustomCheck } from "../checks/check.js";
import { BUILD_CODES, type Levels } from "../checks/levels.js";
import { CHECK_CODES, THRESHOLD_CODES } from "../checks/registry/all-checks.js";
import { suggester } from "../diagnostics/wording.js";
import type { Spec } from "../spec/schema.js";
import type { SettingsIssue } from "../spec/state-table.js";

/**
 * Reports misspelt codes. Such a code would leave a check on that should be off, or off when it should fail the build.
 */
export function unknownCodes(
  levels: Levels | undefined,
  at: PropertyKey[],
  customChecks: readonly CustomCheck[],
): SettingsIssue[] {
  const known = [...CHECK_CODES, ...BUILD_CODES, ...customChecks.map(({ code }) => code)];
  return notAmong(levels, known, at, "is not a finding whose level can be set");
}

export function unknownThresholds({ thresholds }: Spec): SettingsIssue[] {
  return notAmong(thresholds, THRESHOLD_CODES, ["spec", "thresholds"], "is not a check that has a threshold");
}

function notAmong(
  settings: object | undefined,
  known: readonly string[],
  at: PropertyKey[],
  problem: string,
): SettingsIssue[] {
  const unknown = Object.keys(settings ?? {}).filter((code) => !known.includes(code));
  const suggest = suggester(known);
  return unknown.map((code) => ({ path: [...at, code], message: `"${code}" ${problem}.`, fix: suggest(code) }));
}
