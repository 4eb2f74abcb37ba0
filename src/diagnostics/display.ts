/** How names and figures are shown, in a terminal or a report. */

import type { Diagnostic } from "./diagnostic.js";

// Matches control characters, line separators, marks that reverse the text's direction, and non-characters.
const NOT_TEXT = /(?!\n)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}\u202A-\u202E\u2066-\u2069]/gu;
// GitHub Actions and Azure Pipelines look for this anywhere in a line.
const LOG_COMMAND = /##(?=(vso)?\[)/g;

/** Replaces everything that is not text, but keeps line feeds. The result is allowed in XML. */
export function plainText(text: string): string {
  return text.replace(NOT_TEXT, "\uFFFD");
}

/**
 * Makes one safe line for a terminal or a log. Names come from other people's files, and must not be able to send
 * commands to the terminal or the log.
 *
 * GitHub Actions treats a line as a command if it starts with `::`, even after spaces.
 */
export function printable(text: string): string {
  return plainText(text)
    .replaceAll("\n", "\uFFFD")
    .replace(/^(\s*:):/, "$1 :")
    .replace(LOG_COMMAND, "## ");
}

export function printableLines(text: string): string[] {
  return text.split("\n").map(printable);
}

/** Writes JSON, escaping all that a terminal or a log would act on or break a line at. The value stays the same. */
export function jsonText(value: object, indent?: number): string {
  const escaped = (text: string): string =>
    text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return JSON.stringify(value, null, indent).replace(NOT_TEXT, escaped).replace(LOG_COMMAND, escaped);
}

/** Says where a finding is. Names are not escaped, so the caller must escape the text before showing it. */
export function placeText({ character, clip, file, line, frame, blenderFrame }: Diagnostic): string {
  const inFile = file && (line ? `${file}:${line}` : file);
  const where = clip ? [character, clip].filter(Boolean).join(" / ") : (inFile ?? character ?? "");
  const blender = blenderFrame === undefined ? undefined : `Blender frame ${blenderFrame}`;
  const when = frame === undefined ? blender : `frame ${frame}${blender ? ` (${blender})` : ""}`;
  return [where, when, clip && !when && inFile && `in ${inFile}`].filter(Boolean).join(", ");
}

export function sizeText(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(2)} GB`;
  return bytes >= 1e6 ? `${(bytes / 1e6).toFixed(2)} MB` : `${Math.round(bytes / 1e3)} kB`;
}

export function timeText(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms)} ms`;
}

/** Escapes a name for Markdown, so that it cannot start a tag, a link, a formula or a table cell. */
export function markdownText(text: string): string {
  return plainText(text)
    .replace(/[\\`*_[\]<>|&#!~$]|:(?=\/\/)|(?<=www)\./gi, "\\$&")
    .replaceAll("\n", " ");
}

/** The columns after the first `textColumns` hold numbers, and are aligned right. */
export function markdownTable(
  heading: readonly string[],
  rows: readonly string[][],
  textColumns = heading.length,
): string {
  const rule = heading.map((_, column) => (column < textColumns ? "---" : "---:"));
  return [heading, rule, ...rows.map((row) => row.map(markdownText))].map((row) => `| ${row.join(" | ")} |`).join("\n");
}
