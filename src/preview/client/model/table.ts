/** Searches and sorts the rows of a table. */

import { SEVERAL } from "../../../format/attack-figures.js";

export type Cell = string | number | undefined;

export interface TableRow {
  /** By the column's heading. */
  cells: ReadonlyMap<string, Cell>;
}

export interface Order {
  column: string;
  isDescending: boolean;
}

const { compare: compareTexts } = new Intl.Collator("en", { numeric: true });

export function columnsOf(rows: readonly TableRow[]): string[] {
  const columns = new Set<string>();
  for (const { cells } of rows) for (const column of cells.keys()) columns.add(column);
  return [...columns];
}

/** The rows that have each of the words in some cell of text. */
export function matching<Row extends TableRow>(rows: readonly Row[], search: string): readonly Row[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  return rows.filter(({ cells }) => {
    const text = [...cells.values()].filter((cell) => typeof cell === "string").join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  });
}

/** Empty cells come last in either direction, and equal rows keep their order. */
export function sorted<Row extends TableRow>(rows: readonly Row[], { column, isDescending }: Order): Row[] {
  const keyed = rows.map((row) => ({ row, key: sortKey(row.cells.get(column)) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return isDescending ? compare(b, a) : compare(a, b);
  });
  return keyed.map(({ row }) => row);
}

/** A cell of several numbers, such as the damage of two hitboxes, is sorted by the largest. */
function sortKey(cell: Cell): Cell {
  if (typeof cell !== "string" || !cell.includes(SEVERAL)) return cell;
  const largest = Math.max(...cell.split(SEVERAL).map(Number));
  return Number.isNaN(largest) ? cell : largest;
}

function compare(a: string | number, b: string | number): number {
  if (typeof a === "number") return typeof b === "number" ? a - b : -1;
  return typeof b === "number" ? 1 : compareTexts(a, b);
}
