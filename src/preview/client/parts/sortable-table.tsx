import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Order, sorted, type TableRow } from "../model/table.js";

/** A browser takes seconds to lay out a large roster's rows, so they are added this many at a time. */
const PAGE_ROWS = 100;

interface Props<Row> {
  columns: readonly string[];
  rows: readonly Row[];
  /** The column whose cells are buttons, for the keyboard. A click anywhere on a row opens it too. */
  opener: string;
  onOpen(row: Row): void;
}

export function SortableTable<Row extends TableRow>({ columns, rows, opener, onOpen }: Props<Row>): JSX.Element {
  const [order, setOrder] = useState<Order>({ column: "Character", isDescending: false });
  const [limit, setLimit] = useState(PAGE_ROWS);
  const direction = order.isDescending ? "descending" : "ascending";
  const sortBy = (column: string): void =>
    setOrder({ column, isDescending: column === order.column && !order.isDescending });
  return (
    <div class="table-scroll">
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col" aria-sort={column === order.column ? direction : undefined}>
                <button type="button" onClick={() => sortBy(column)}>
                  {column}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted(rows, order)
            .slice(0, limit)
            .map((row, index) => (
              <tr key={index} onClick={() => onOpen(row)}>
                {columns.map((column) => (
                  <td key={column}>
                    {column === opener ? <button type="button">{row.cells.get(column)}</button> : row.cells.get(column)}
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + PAGE_ROWS)}>
          Show more ({limit} of {rows.length} shown)
        </button>
      )}
    </div>
  );
}
