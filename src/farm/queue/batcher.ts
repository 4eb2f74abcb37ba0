// A batch should take much longer than opening a file and a round trip to Redis. It should also be short enough that
// one character keeps many workers busy.
const FRAMES_PER_BATCH = 600;
// A character's clips are asked for within moments of each other, as the shared cache says that it lacks them.
const GATHER_MS = 15;

interface Gathering<Item, Result> {
  items: Item[];
  frames: number;
  results: Promise<Result[]>;
  timer: NodeJS.Timeout;
  start(): void;
}

/** Gathers the items of each group into batches. This is how a large character's clips are split among workers. */
export class Batcher<Item, Result> {
  readonly #gathering = new Map<string, Gathering<Item, Result>>();

  /** The whole batch is sent with the `send` of its first item. `send` must return one result for each item. */
  async add(group: string, item: Item, frames: number, send: (items: Item[]) => Promise<Result[]>): Promise<Result> {
    const batch = this.#gathering.get(group) ?? this.#open(group, send);
    const index = batch.items.push(item) - 1;
    batch.frames += frames;
    if (batch.frames >= FRAMES_PER_BATCH) batch.start();
    else batch.timer.refresh();
    return (await batch.results)[index];
  }

  #open(group: string, send: (items: Item[]) => Promise<Result[]>): Gathering<Item, Result> {
    const items: Item[] = [];
    let start = (): void => {};
    const started = new Promise<void>((resolve) => {
      start = () => {
        clearTimeout(batch.timer);
        this.#gathering.delete(group);
        resolve();
      };
    });
    const batch = {
      items,
      frames: 0,
      results: started.then(() => send(items)),
      timer: setTimeout(start, GATHER_MS),
      start,
    };
    this.#gathering.set(group, batch);
    return batch;
  }
}
