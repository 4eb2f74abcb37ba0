import type { Watcher } from "../../commands/watch/watch.js";
import type { Project } from "../../config/project.js";
import type { BuildEvent } from "../../session/events.js";
import { questionsFor } from "./questions.js";
import { type PreviewServer, servePreview } from "./server.js";
import { StatusTracker } from "./status-tracker.js";

/** The preview of a watch. It records events from the watch's start, and begins to serve when `start` is called. */
export class WatchedPreview {
  readonly #tracker = new StatusTracker();
  #server?: PreviewServer;

  /** The watch is made after its preview, which it sends its events to. */
  constructor(private readonly watcher: () => Watcher) {}

  hear(event: BuildEvent): void {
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
        questions: questionsFor(this.watcher),
      },
      { host: host ?? configured?.host, port: port ?? configured?.port },
    );
    return this.#server.url;
  }

  async close(): Promise<void> {
    await this.#server?.close();
  }
}
