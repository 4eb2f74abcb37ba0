/** Like Promise.all, but the failure is the first in the list rather than the first in time. */
export async function inOrder<Result>(work: readonly Promise<Result>[]): Promise<Result[]> {
  for (const item of work) item.catch(() => {});
  const results: Result[] = [];
  for (const item of work) results.push(await item);
  return results;
}

/** After a failure no more items are started, and those under way are waited for. */
export async function inParallel<Item>(
  items: readonly Item[],
  lanes: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const queue = [...items];
  const lane = async (): Promise<void> => {
    for (let item = queue.shift(); item !== undefined; item = queue.shift()) {
      await work(item).catch((thrown) => {
        queue.length = 0;
        throw thrown;
      });
    }
  };
  const ended = await Promise.allSettled(Array.from({ length: lanes }, lane));
  for (const outcome of ended) if (outcome.status === "rejected") throw outcome.reason;
}
