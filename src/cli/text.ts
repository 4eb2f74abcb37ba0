import { stripVTControlCharacters } from "node:util";
import type { Diagnostic, Severity } from "../diagnostics/diagnostic.js";
import { placeText, printable, printableLines } from "../diagnostics/display.js";
import { groupBy } from "../math/group-by.js";
import { colors, takesColor } from "./colors.js";

const WIDTH = 100;
const PAINT: Record<Severity, (text: string) => string> = {
  error: colors.red,
  warning: colors.yellow,
  note: colors.cyan,
};

/** `columns` is a terminal's width. Without one, lines stay whole, so that logs can be searched. */
export function diagnosticText(diagnostic: Diagnostic, columns: number | undefined = process.stdout.columns): string {
  const { severity, code, message, fix } = diagnostic;
  const place = printable(placeText(diagnostic));
  const width = Math.min(WIDTH, columns || WIDTH);
  const gap = " ".repeat(Math.max(2, width - severity.length - 2 - place.length - code.length));
  const heading = `${colors.bold(PAINT[severity](severity))}  ${colors.bold(place)}${gap}${colors.dim(code)}`;
  const lines = printableLines(`${message}\n${fix}`);
  return [heading, ...(columns ? lines.flatMap((line) => wrap(line, width - 2).map(printable)) : lines)].join("\n  ");
}

function wrap(line: string, width: number): string[] {
  return line.match(new RegExp(`\\S.{0,${Math.max(0, width - 1)}}(?=\\s|$)|\\S+`, "g")) ?? [];
}

/**
 * The first row is the heading. The first `textColumns` columns are aligned left. The rest hold numbers and are aligned
 * right.
 */
export function tableText(cells: readonly (readonly string[])[], textColumns = 1): string {
  const rows = cells.map((row) => row.map(printable));
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const lines = rows.map((row) =>
    row
      .map((cell, column) => (column < textColumns ? cell.padEnd(widths[column]) : cell.padStart(widths[column])))
      .join("  ")
      .trimEnd(),
  );
  return [colors.dim(lines[0]), ...lines.slice(1)].join("\n");
}

/**
 * A finding that repeats in many files is shown once, with the first file and a count of the others. Findings in the
 * baseline are not shown.
 */
export function diagnosticsText(diagnostics: readonly Diagnostic[]): string[] {
  const fresh = diagnostics.filter(({ baselined }) => !baselined);
  const alike = groupBy(fresh, (diagnostic) => JSON.stringify({ ...diagnostic, file: undefined }));
  return [...alike.values()].map(([first, ...others]) =>
    diagnosticText(others.length > 0 ? { ...first, file: `${first.file} and ${others.length} more` } : first),
  );
}

/** Prints to standard error, for a command whose standard output may be going to a file. */
export function printFindingsAside(diagnostics: readonly Diagnostic[]): void {
  for (const text of diagnosticsText(diagnostics))
    console.error(takesColor(process.stderr) ? text : stripVTControlCharacters(text));
}

/** The time of day, for the start of a log's line. */
export function clockText(): string {
  return colors.dim(new Date().toTimeString().slice(0, 8));
}

export function printOutcome(isGood: boolean, text: string): void {
  console.log(`${isGood ? colors.green("ok     ") : colors.red("problem")}  ${printable(text)}`);
}
