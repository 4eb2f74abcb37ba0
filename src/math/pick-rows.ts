type Values = Float32Array | Uint32Array | Uint16Array | Uint8Array;

/** The given rows of a table that has `width` values in each row. */
export function pickRows<Table extends Values>(values: Table, width: number, rows: Uint32Array): Table {
  const picked = new (values.constructor as new (length: number) => Table)(rows.length * width);
  for (let row = 0, at = 0; row < rows.length; row++) {
    for (let from = rows[row] * width, end = from + width; from < end; from++) picked[at++] = values[from];
  }
  return picked;
}
