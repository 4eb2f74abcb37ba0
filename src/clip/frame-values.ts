/**
 * Turns a row of numbers for each pose into a row for each whole frame.
 *
 * A loop from a file at a lower frame rate closes over several frames that have no pose. Those frames are blended.
 */
export function onWholeFrames<Row extends number[]>(times: readonly number[], rows: readonly Row[]): Row[] {
  let pose = 0;
  return Array.from({ length: times[times.length - 1] + 1 }, (_, time) => {
    while (times[pose] < time) pose++;
    if (times[pose] === time) return rows[pose];
    const share = (time - times[pose - 1]) / (times[pose] - times[pose - 1]);
    return rows[pose - 1].map((value, k) => value + (rows[pose][k] - value) * share) as Row;
  });
}
