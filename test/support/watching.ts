import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { vi } from "vitest";
import { renameWithRetries } from "../../src/cache/rename.js";
import { type BuildEvent, type BuildOptions, type Watcher, watch } from "../../src/index.js";
import { BLENDER } from "./blender.js";

type Named<Name> = Extract<BuildEvent, { event: Name }>;

/** Waits until `check` stops throwing. The limit is only there for a test that is going to fail. */
export function eventually<Result>(check: () => Result): Promise<Result> {
  return vi.waitFor(check, { timeout: 45_000, interval: 5 });
}

/** A running watch, whose events a test takes in order. */
export class Watching {
  /** Those not yet taken. */
  readonly events: BuildEvent[] = [];
  #watcher?: Watcher;

  async start(options: BuildOptions): Promise<void> {
    const onEvent = (event: BuildEvent) => !["progress", "outlined"].includes(event.event) && this.events.push(event);
    this.#watcher = await watch({ blender: BLENDER, ...options, onEvent });
  }

  /** Takes all events up to the first of this name. */
  async until<Name extends BuildEvent["event"]>(name: Name, character?: string) {
    const isWanted = (event: BuildEvent) =>
      event.event === name && (!character || ("character" in event && event.character === character));
    await eventually(() => {
      if (!this.events.some(isWanted)) throw new Error(`No ${name} among ${JSON.stringify(this.events)}`);
    });
    const before = this.events.splice(0, this.events.findIndex(isWanted));
    const codes = before.flatMap((event) => (event.event === "diagnostic" ? [event.code] : []));
    return { ...(this.events.shift() as Named<Name>), before, codes };
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
  }
}

/** Saves `version` at `path` in the three steps that Blender takes. `pause` runs between them. */
export async function saveAsBlender(version: string, path: string, pause = async (): Promise<unknown> => undefined) {
  writeFileSync(`${path}@`, readFileSync(version));
  await pause();
  // On Windows, a rename cannot replace a file at the moment that another program looks at it.
  await renameWithRetries(path, `${path}1`, async (from, to) => renameSync(from, to));
  await pause();
  renameSync(`${path}@`, path);
}
