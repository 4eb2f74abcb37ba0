import pLimit from "p-limit";

/** Like Promise.all, but the failure is the first in the list rather than the first in time. */
export async function inOrder<Result>(work: readonly Promise<Result>[]): Promise<Result[]> {
  for (const item of work) item.catch(() => {});
  const results: Result[] = [];
  for (const item of work) results.push(await item);
  return results;
}

/**
 * Works on a limited number of items at once. After a failure no more are started, and those under way are waited for.
 * The failure is the first in the list, so that it is the same in every run.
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
