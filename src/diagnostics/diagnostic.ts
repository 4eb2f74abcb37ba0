import { compareText } from "./wording.js";

export type Severity = "error" | "warning" | "note";

/** One finding. The same record serves the terminal, the JSON reporter and programs. */
export interface Diagnostic {
  severity: Severity;
  /** The code does not change between versions, and is listed in docs/messages.md. */
  code: string;
  message: string;
  /** What to do about it. */
  fix: string;
  character?: string;
  clip?: string;
  /** The game's frame, counted from 1. */
  frame?: number;
  blenderFrame?: number;
  bone?: string;
  /** If `bone` is not in the game's skeleton: the joint that is nearest to it. */
  joint?: string;
  /** Relative to the project. */
  file?: string;
  line?: number;
  /** For a check: the value that it found, the limit, and their unit. */
  measured?: number;
  allowed?: number;
  unit?: string;
  /** Set if the finding is in the baseline, which makes it only a note. */
  baselined?: true;
}

export type FindingLocation = Omit<Diagnostic, "severity" | "code" | "message" | "fix">;

const withSeverity =
  (severity: Severity) =>
  (code: string, message: string, fix: string, place: FindingLocation = {}): Diagnostic => ({
    severity,
    code,
    ...place,
    message,
    fix,
  });

export const error = withSeverity("error");
export const warning = withSeverity("warning");
export const note = withSeverity("note");

const SEVERITY_ORDER: Record<Severity, number> = { error: 0, warning: 1, note: 2 };

/** Sorts findings and removes duplicates, because jobs finish in any order. */
export function sortDiagnostics(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const distinct = new Map(diagnostics.map((item) => [JSON.stringify(item), item]));
  return [...distinct.values()].sort(
    (a, b) =>
      SEVERITY_ORDER[a.severity] - SEVERITY_ORDER[b.severity] ||
      compareText(a.file ?? "", b.file ?? "") ||
      (a.line ?? 0) - (b.line ?? 0) ||
      compareText(a.clip ?? "", b.clip ?? "") ||
      (a.frame ?? 0) - (b.frame ?? 0) ||
      compareText(a.code, b.code) ||
      compareText(a.message, b.message),
  );
}
