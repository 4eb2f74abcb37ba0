import type { Project } from "../../config/project.js";
import type { BuildEvent } from "../../session/events.js";
import { type PreviewServer, servePreview } from "./server.js";
import { StatusTracker } from "./status-tracker.js";

/** The preview of a watch. It records events from the watch's start, and begins to serve when `start` is called. */
export class WatchedPreview {
  readonly #tracker = new StatusTracker();
  #server?: PreviewServer;

  /** `project` gives the last config that loaded. */
  constructor(private readonly project: () => Project | undefined) {}

  hear(event: BuildEvent): void {
    const change = this.#tracker.take(event);
    if (change) this.#server?.announce(change);
  }

  /** Returns the page's address. */
  async start({ host, port }: Project["preview"]): Promise<string> {
    const configured = this.project()?.preview;
    this.#server = await servePreview(
      {
        outDir: () => this.project()?.outDir,
        origins: () => this.project()?.preview.origins ?? [],
        status: () => this.#tracker.status,
      },
      { host: host ?? configured?.host, port: port ?? configured?.port },
    );
    return this.#server.url;
  }

  async close(): Promise<void> {
    await this.#server?.close();
  }
}
