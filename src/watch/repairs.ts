// A person may put the same files back a few times. A program that disagrees with the watch does so without end.
const MOST_REPEATS = 4;
const CALM_MS = 30_000;

/** Decides whether to undo a change to the output, so that a watch never fights another program for ever. */
export class Repairs {
  /** By subject, how often each wrong state has been undone since the output was last calm. */
  readonly #undone = new Map<string, Map<string, number>>();
  /** By subject, the wrong state that is being left alone. */
  readonly #conceded = new Map<string, string>();
  #lastAt = 0;

  constructor(private readonly onConcede: () => void) {}

  /** `found` describes what is wrong with the subject, and is undefined if nothing is. */
  isDue(subject: string, found: string | undefined): boolean {
    if (found !== undefined && this.#conceded.get(subject) === found) return false;
    this.#conceded.delete(subject);
    if (found === undefined) return false;
    if (performance.now() - this.#lastAt > CALM_MS) this.#undone.clear();
    this.#lastAt = performance.now();
    const counts = this.#undone.get(subject) ?? new Map<string, number>();
    const times = (counts.get(found) ?? 0) + 1;
    this.#undone.set(subject, counts.set(found, times));
    if (times <= MOST_REPEATS) return true;
    if (this.#conceded.size === 0) this.onConcede();
    this.#conceded.set(subject, found);
    return false;
  }

  /** After a save, the subject gets a new start. */
  forget(subject: string): void {
    this.#undone.delete(subject);
    this.#conceded.delete(subject);
  }
}
