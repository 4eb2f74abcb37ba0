import { plainText } from "../diagnostics/display.js";
import type { CharacterData } from "../format/character-data.js";

type Cell = string | number | undefined;

const HEADING = [
  "character",
  "state",
  "clip",
  "source",
  "play",
  "frames",
  "clip frames",
  "actionable",
  "window",
  "first",
  "last",
  "length",
  "flags",
];
// Excel reads a file as UTF-8 only if it starts with this.
const BYTE_ORDER_MARK = "\uFEFF";

/** Writes a row for each window. A state with no windows gets one row. */
export function frameDataCsv(characters: readonly CharacterData[]): string {
  const rows = characters.flatMap(({ id, states, clips }) =>
    Object.entries(states).flatMap(([name, state]): Cell[][] => {
      const source = state.missing ? "missing" : state.fallback ? "fallback" : state.clip === null ? "" : "own";
      const common = [
        id,
        name,
        state.clip ?? "",
        source,
        state.play,
        state.frames,
        clips[state.clip ?? ""]?.frames,
        state.actionable,
      ];
      const flags = (own: string[] = []): string => [...(state.flags ?? []), ...own].join(" ");
      const windows = state.windows?.map(({ name: window, first, last, flags: own }) => [
        window,
        first,
        last,
        last - first + 1,
        flags(own),
      ]);
      return (windows ?? [["", "", "", "", flags()]]).map((window) => [...common, ...window]);
    }),
  );
  return BYTE_ORDER_MARK + [HEADING, ...rows].map((row) => `${row.map(cellText).join(",")}\r\n`).join("");
}

// Matches text that a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
const NOT_TAKEN_AS_TEXT =
  /^[\s=+\-@\d.'#($€£¥＝＋－＠]|^(true|false)$|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s\-/.]*\d+$/i;

function cellText(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet drops a control character, and may find a formula behind it.
  const shown = cell.replace(/[^\t\r]+/g, plainText);
  const text = NOT_TAKEN_AS_TEXT.test(shown) ? `'${shown}` : shown;
  return /[",;\r\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
