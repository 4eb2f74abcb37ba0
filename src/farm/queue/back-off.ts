import type { Worker } from "bullmq";

const FIRST_SECONDS = 2;
const MOST_SECONDS = 60;

/**
 * Pauses a worker after it fails a job, and for longer after each failure in a row. A broken machine fails at once, so
 * without the pause it would always be the free worker, and would use up the tries of every job.
 */
export class BackOff {
  #seconds = FIRST_SECONDS;
  #timer?: NodeJS.Timeout;
  #isOver = false;
  /** Whether the present pause is because Redis refused the worker. */
  isRefused = false;

  constructor(private readonly takers: readonly Pick<Worker, "pause" | "resume">[]) {}

  afterSuccess(): void {
    this.#seconds = FIRST_SECONDS;
  }

  afterFailure(): void {
    if (this.#timer || this.#isOver) return;
    for (const taker of this.takers) void taker.pause(true);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.isRefused = false;
      for (const taker of this.takers) void taker.resume();
    }, this.#seconds * 1000);
    this.#seconds = Math.min(2 * this.#seconds, MOST_SECONDS);
  }

  /** Pauses after Redis refuses a command. Otherwise BullMQ would ask again at once, for ever. */
  afterRefusal(): void {
    this.afterFailure();
    this.isRefused = true;
  }

  close(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
  }
}
