import { judge, type KnownFinding } from "../checks/levels.js";
import { type Diagnostic, sortDiagnostics } from "../diagnostics/diagnostic.js";
import { nameKey } from "../spec/names.js";
import type { Context } from "./context.js";

/** The findings at the levels that settings and the baseline give them. */
export function judged(
  { project, settings, character, diagnostics }: Pick<Context, "project" | "settings" | "character" | "diagnostics">,
  baseline: readonly KnownFinding[] = project.baseline.get(character.id) ?? [],
): Diagnostic[] {
  const levelOf = ({ code, clip }: Diagnostic) => {
    // Settings may call a clip by its state's name.
    const state = [...settings.states.values()].find(
      ({ spec, own }) => clip !== undefined && (own.clip ?? spec.clip) === clip,
    );
    const keys = [clip, state?.name].flatMap((name) => (name === undefined ? [] : [nameKey(name, project.spec)]));
    const own = Object.entries(settings.clips).find(
      ([name, { checks }]) => checks?.[code] && keys.includes(nameKey(name, project.spec)),
    );
    return own?.[1].checks?.[code] ?? settings.checks[code];
  };
  return judge(sortDiagnostics(diagnostics), levelOf, baseline);
}

export function fails(diagnostics: readonly Diagnostic[], strict: boolean): boolean {
  return diagnostics.some(({ severity }) => severity === "error" || (strict && severity === "warning"));
}
