/** Takes `width` numbers, from `offset` on, out of each row of a table whose rows have `stride` numbers. */
export function column(table: Float64Array, stride: number, offset: number, width: number): Float32Array {
  const rows = table.length / stride;
  const values = new Float32Array(rows * width);
  for (let row = 0; row < rows; row++) {
    for (let k = 0; k < width; k++) values[row * width + k] = table[row * stride + offset + k];
  }
  return values;
}
