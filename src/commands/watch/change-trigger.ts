import { type FSWatcher, watch } from "chokidar";

// Long enough for an editor to write after it truncates, and too short to be felt.
const QUIET_MS = 8;
// Network drives and some containers send no events.
const POLL_MS = 1500;

/**
 * Rings when something may have changed. It is only a hint: whoever hears it looks at the files.
 *
 * So a lost, doubled or reordered event, of which a save in Blender makes many, does no harm.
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
    // A folder's events cover its files, and need far fewer of the system's watches.
    const ignored = (path: string, stats?: { isFile(): boolean }): boolean =>
      stats?.isFile() === true || isIgnored(path);
    const options = { ignoreInitial: true, ignorePermissionErrors: true, ignored };
    [this.#deep, this.#shallow] = [watch([], options), watch([], { ...options, depth: 0 })];
    for (const watcher of [this.#deep, this.#shallow]) {
      watcher.on("raw", () => this.#hear()).on("all", () => this.#hear());
      // Running out of watches leaves the poll.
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
    // Not put off by later events, or a busy folder would never ring.
    this.#quiet ??= setTimeout(() => {
      this.#quiet = undefined;
      this.ring();
    }, QUIET_MS);
  }
}
