import type { JobRunner } from "../../blender/job-runner.js";
import type { Rehearsal } from "../../pipeline/sources/common/source.js";

/**
 * Has a Blender open a file before its next save, since a save of keys is quick only if the file is open already. Of
 * the files that were built, the one that was saved last is the likeliest to be saved next.
 */
export class Rehearsals {
  #next?: Rehearsal;
  #running?: AbortController;

  offer(rehearsal: Rehearsal | undefined): void {
    if (rehearsal && rehearsal.savedMs >= (this.#next?.savedMs ?? 0)) this.#next = rehearsal;
  }

  /** Call this when nothing is being built. */
  start(blenders: JobRunner): void {
    const rehearsal = this.#next;
    if (!rehearsal) return;
    this.#next = undefined;
    this.#running = new AbortController();
    const { signal } = this.#running;
    const { blender, jobs, reads } = rehearsal;
    const run = async (): Promise<void> => {
      for (const job of jobs) if (!signal.aborted) await blenders.run(blender, job, { signal, reads });
    };
    // Nobody is waiting for the results, and a build that meets the same fault reports it.
    run().catch(() => {});
  }

  /** Makes way for a change that someone is waiting for. */
  stop(): void {
    this.#next = undefined;
    this.#running?.abort();
  }
}
