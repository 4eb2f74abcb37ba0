import type { Watcher } from "../../commands/watch/watch.js";
import type { Project } from "../../config/project.js";
import { TUNING_PATH } from "../../format/tuning.js";
import type { BuildEvent } from "../../session/events.js";
import { questionsFor } from "./questions.js";
import { type PreviewServer, servePreview } from "./server.js";
import { StatusTracker } from "./status-tracker.js";
import { Tuner } from "./tuning/tuner.js";

/** The preview of a watch. It records events from the watch's start, and begins to serve when `start` is called. */
export class WatchedPreview {
  readonly #tracker = new StatusTracker();
  readonly #tuner: Tuner;
  #server?: PreviewServer;

  /** The watch is made after its preview, which it sends its events to. `paths` are the characters that it is given. */
  constructor(
    private readonly watcher: () => Watcher,
    paths: readonly string[],
  ) {
    this.#tuner = new Tuner(() => watcher().project(), paths);
  }

  hear(event: BuildEvent): void {
    this.#tuner.hear(event);
    const change = this.#tracker.take(event);
    if (change) this.#server?.announce(change);
  }

  /** Returns the page's address. */
  async start({ host, port }: Project["preview"]): Promise<string> {
    const configured = this.watcher().project()?.preview;
    this.#server = await servePreview(
      {
        outDir: () => this.watcher().project()?.outDir,
        origins: () => this.watcher().project()?.preview.origins ?? [],
        status: () => this.#tracker.status,
        questions: questionsFor(this.watcher).set(TUNING_PATH, (query) =>
          this.#tuner.describe(query.get("character") ?? ""),
        ),
        edit: (request) => this.#tuner.edit(request),
      },
      { host: host ?? configured?.host, port: port ?? configured?.port },
    );
    return this.#server.url;
  }

  async close(): Promise<void> {
    await this.#server?.close();
  }
}
