/** Runs long computations in slices, so that the process still hears a save or a Blender meanwhile. */

import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { Report } from "./progress.js";

/** A computation that yields wherever it can be paused or dropped, and says there how far it has got. */
export type Sliced<Result> = Generator<[done: number, total: number], Result, void>;

export interface Oversight {
  signal?: AbortSignal;
  /** It is not called for a computation that fits in one slice. */
  report?: Report;
}

const SLICE_MS = 50;

// There is one thread, so computations that took turns would end no sooner, and would all hold their memory at once.
const inTurn = pLimit(1);

export function runSliced<Result>(work: Sliced<Result>, { signal, report }: Oversight = {}): Promise<Result> {
  return inTurn(async () => {
    for (;;) {
      await setImmediate();
      signal?.throwIfAborted();
      const end = performance.now() + SLICE_MS;
      let next = work.next();
      while (!next.done && performance.now() < end) next = work.next();
      if (next.done) return next.value;
      report?.(...next.value);
    }
  });
}
