// A person may put the same files back a few times. A program that disagrees with the watch does so endlessly.
const MOST_REPEATS = 5;
export const PAUSE_SECONDS = 30;

/** Decides when to undo a change to the output, so that a watch does not keep fighting another program. */
export class Repairs {
  /** For each subject, how often each wrong state has been undone since the last pause. */
  readonly #undone = new Map<string, Map<string, number>>();
  #lastAt = 0;
  #isPaused = false;

  constructor(private readonly onPause: () => void) {}

  /** Whether to repair the subject now. `found` describes what is wrong with it, and is undefined if nothing is. */
  isDue(subject: string, found: string | undefined): boolean {
    if (found === undefined) return false;
    if (performance.now() - this.#lastAt > PAUSE_SECONDS * 1000) {
      this.#undone.clear();
      this.#isPaused = false;
    }
    const counts = this.#undone.get(subject) ?? new Map<string, number>();
    const times = counts.get(found) ?? 0;
    if (times >= MOST_REPEATS) {
      if (!this.#isPaused) this.onPause();
      this.#isPaused = true;
      return false;
    }
    this.#undone.set(subject, counts.set(found, times + 1));
    this.#lastAt = performance.now();
    return true;
  }

  /** Resets the subject's counts. This is called after a save. */
  forget(subject: string): void {
    this.#undone.delete(subject);
  }
}
