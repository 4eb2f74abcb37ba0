import type { Worker } from "bullmq";

const FIRST_SECONDS = 2;
const MOST_SECONDS = 60;

/**
 * Keeps a worker from taking jobs for a while after it fails one, and for longer each time in a row. A broken machine
 * fails at once, so it would always be the one that is free, and would use up the tries of every job.
 */
export class Rest {
  #seconds = FIRST_SECONDS;
  #timer?: NodeJS.Timeout;
  #isOver = false;
  /** Whether this rest is because Redis refused the worker. */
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

  /** BullMQ would ask again at once, without end. */
  afterRefusal(): void {
    this.afterFailure();
    this.isRefused = true;
  }

  close(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
  }
}
