import { judge, type KnownFinding } from "../checks/levels.js";
import { type Diagnostic, sortDiagnostics } from "../diagnostics/diagnostic.js";
import { groupBy } from "../math/group-by.js";
import type { CompileRequest } from "../pipeline/compile.js";
import { nameKey } from "../spec/name-key.js";

/** The findings at the levels that settings and the baseline give them. */
export function judged(
  diagnostics: readonly Diagnostic[],
  { project, settings, character }: Omit<CompileRequest, "tools">,
  baseline: readonly KnownFinding[] = project.baseline.get(character.id) ?? [],
): Diagnostic[] {
  if (diagnostics.length === 0) return [];
  const keyOf = (name: string): string => nameKey(name, settings.spec);
  const statesOf = groupBy(settings.states.values(), ({ spec, own }) => own.clip ?? spec.clip);
  const clipLevels = Object.entries(settings.clips).flatMap(([name, { checks = {} }], order) =>
    Object.entries(checks).map(([code, level]) => ({ key: `${code} ${keyOf(name)}`, level, order })),
  );
  const levelsOf = groupBy(clipLevels, ({ key }) => key);
  const projectLevels = new Map(Object.entries(settings.checks));

  const levelOf = ({ code, clip }: Diagnostic) => {
    // Settings may call a clip by its state's name.
    const names = clip === undefined ? [] : [clip, statesOf.get(clip)?.[0].name ?? clip];
    const [own] = names
      .flatMap((name) => levelsOf.get(`${code} ${keyOf(name)}`)?.[0] ?? [])
      .sort((a, b) => a.order - b.order);
    return own?.level ?? projectLevels.get(code);
  };
  return judge(sortDiagnostics(diagnostics), levelOf, baseline);
}

export function fails(diagnostics: readonly Diagnostic[], strict: boolean): boolean {
  return diagnostics.some(({ severity }) => severity === "error" || (strict && severity === "warning"));
}
