import { type FSWatcher, watch } from "chokidar";

// Long enough for an editor to write a file after truncating it, and too short for a person to notice.
const QUIET_MS = 8;
// Network drives and some containers send no events.
const POLL_MS = 1500;

/**
 * Calls `ring` when a file may have changed. The call is only a hint, and the listener then checks the files itself.
 *
 * So a lost, doubled or reordered event does no harm. A save in Blender causes many such events.
 */
export class ChangeTrigger {
  readonly #deep: FSWatcher;
  readonly #shallow: FSWatcher;
  readonly #watched = new Set<string>();
  readonly #poll: NodeJS.Timeout;
  #quiet?: NodeJS.Timeout;

  constructor(
    private readonly ring: () => void,
    isIgnored: (folder: string) => boolean,
  ) {
    // Only folders are watched. Their events cover their files, and they need far fewer of the system's watches.
    const ignored = (path: string, stats?: { isFile(): boolean }): boolean =>
      stats?.isFile() === true || isIgnored(path);
    const options = { ignoreInitial: true, ignorePermissionErrors: true, ignored };
    [this.#deep, this.#shallow] = [watch([], options), watch([], { ...options, depth: 0 })];
    for (const watcher of [this.#deep, this.#shallow]) {
      watcher.on("raw", () => this.#hear()).on("all", () => this.#hear());
      // If the system runs out of watches, polling still finds the changes.
      watcher.on("error", () => {});
    }
    this.#poll = setInterval(() => this.#hear(), POLL_MS);
  }

  add(folder: string, depth: "deep" | "shallow"): void {
    if (this.#watched.has(depth + folder)) return;
    this.#watched.add(depth + folder);
    (depth === "deep" ? this.#deep : this.#shallow).add(folder);
  }

  async close(): Promise<void> {
    clearInterval(this.#poll);
    clearTimeout(this.#quiet);
    await Promise.all([this.#deep.close(), this.#shallow.close()]);
  }

  #hear(): void {
    // Later events do not restart the timer. If they did, a busy folder would never cause a call to `ring`.
    this.#quiet ??= setTimeout(() => {
      this.#quiet = undefined;
      this.ring();
    }, QUIET_MS);
  }
}
