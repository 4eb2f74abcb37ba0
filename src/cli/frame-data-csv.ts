import { plainText } from "../diagnostics/display.js";
import { attackFigures, boxRuns, dataFields, fieldCell, SEVERAL } from "../format/attack-figures.js";
import type { CharacterData } from "../format/character-data.js";
import { clipSourceOf } from "../format/coverage.js";
import { groupBy } from "../math/group-by.js";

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
  "startup",
  "active",
  "recovery",
  "reach",
  "hitboxes",
];
// Excel reads a file as UTF-8 only if it starts with this.
const BYTE_ORDER_MARK = "\uFEFF";

/** Writes a row for each window. A state with no windows gets one row. Each field of the game's data adds a column. */
export function frameDataCsv(characters: readonly CharacterData[]): string {
  const rows = characters.flatMap((data) =>
    Object.entries(data.states).flatMap(([name, state]) => {
      const source = clipSourceOf(state);
      const clipFrames = data.clips[state.clip ?? ""]?.frames;
      const common = [data.id, name, state.clip ?? "", source, state.play, state.frames, clipFrames, state.actionable];
      const { startup, active, recovery, reach } = attackFigures(data, name) ?? {};
      const runs = boxRuns(data, name, "hitboxes");
      return (state.windows ?? [undefined]).map((window) => {
        const { first = 1, last = Number.POSITIVE_INFINITY, flags = [] } = window ?? {};
        const hitboxes = runs.filter((run) => run.first <= last && run.last >= first);
        const cells: Cell[] = [
          ...common,
          ...(window ? [window.name, first, last, last - first + 1] : ["", "", "", ""]),
          [...(state.flags ?? []), ...flags].join(" "),
          ...[startup, active, recovery, reach],
          hitboxes.map((run) => run.name).join(SEVERAL),
        ];
        const fields = [
          ...dataFields(state.data, "state"),
          ...dataFields(window?.data, "window"),
          ...hitboxes.flatMap((run) => dataFields(run.data, "hitbox")),
        ];
        return { cells, fields: groupBy(fields, ([field]) => field) };
      });
    }),
  );
  const columns = [...new Set(rows.flatMap(({ fields }) => [...fields.keys()]))].map((field) => [
    field,
    field.includes(".") ? field : `${field}.data`,
  ]);
  const table = [
    [...HEADING, ...columns.map(([, heading]) => heading)],
    ...rows.map(({ cells, fields }) => [
      ...cells,
      ...columns.map(([field]) => fieldCell(fields.get(field)?.map(([, value]) => value))),
    ]),
  ];
  return BYTE_ORDER_MARK + table.map((row) => `${row.map(cellText).join(",")}\r\n`).join("");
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
