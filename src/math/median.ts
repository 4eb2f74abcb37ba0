/** Of an even number of values, the upper of the middle two. Of none, it is 0. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}
