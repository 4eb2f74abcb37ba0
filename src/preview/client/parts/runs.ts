export interface Run<Item> {
  start: number;
  count: number;
  first: Item;
}

/** The style that places something in a lane. */
export function span(start: number, count = 1): Record<string, number> {
  return { "--start": start, "--count": count };
}

export function runsOf<Item>(all: readonly Item[], goesOn: (now: Item, before: Item) => boolean): Run<Item>[] {
  const runs: Run<Item>[] = [];
  for (const [start, first] of all.entries()) {
    if (start > 0 && goesOn(first, all[start - 1])) runs[runs.length - 1].count++;
    else runs.push({ start, count: 1, first });
  }
  return runs;
}
