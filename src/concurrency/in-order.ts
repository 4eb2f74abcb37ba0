import pLimit from "p-limit";

/** Like Promise.all, but it rejects with the failure that is first in the list, and not the first to happen. */
export async function inOrder<Result>(work: readonly Promise<Result>[]): Promise<Result[]> {
  for (const item of work) item.catch(() => {});
  const results: Result[] = [];
  for (const item of work) results.push(await item);
  return results;
}

/**
 * Works on a limited number of items at once. After a failure it starts no more items, and waits for the running ones.
 * It rejects with the failure that is first in the list, so that every run reports the same failure.
 */
export async function mapInOrder<Item, Result>(
  items: readonly Item[],
  atOnce: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const limit = pLimit({ concurrency: atOnce, rejectOnClear: true });
  const stop = (thrown: unknown): never => {
    limit.clearQueue();
    throw thrown;
  };
  const results = items.map((item) => limit(() => work(item).catch(stop)));
  await Promise.allSettled(results);
  return inOrder(results);
}
