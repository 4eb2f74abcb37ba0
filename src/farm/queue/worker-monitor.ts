import { setTimeout } from "node:timers/promises";
import { digestOf } from "../../cache/digest.js";
import { type ClipwrightError, failure } from "../../diagnostics/failure.js";
import { list } from "../../diagnostics/wording.js";
import type { Connection } from "./connection.js";
import { blenderText, type Offer, type Terms } from "./messages.js";

const LOOK_MS = 500;

/** Finds workers, and puts a limit on how long a build waits for one. */
export class WorkerMonitor {
  constructor(
    private readonly connection: Connection,
    private readonly terms: Terms,
    private readonly waitSeconds: number,
  ) {}

  /** Waits for offers that fit, and returns them. `wanted` describes them in a message, as in "Blender 4.3.2". */
  async find(wanted: string, fits: (offer: Offer) => boolean, signal: AbortSignal): Promise<Offer[]> {
    const deadline = performance.now() + this.waitSeconds * 1000;
    for (;;) {
      const offers = await this.connection.ask(this.connection.offers());
      const found = offers.filter((offer) => fits(offer) && this.#differences(offer).length === 0);
      if (found.length > 0) return found;
      if (performance.now() >= deadline) throw this.#noWorker(wanted, offers);
      await setTimeout(LOOK_MS, undefined, { signal });
    }
  }

  #differences({ terms }: Offer): string[] {
    const names = Object.keys(this.terms) as (keyof Terms)[];
    return names.filter((name) => digestOf(terms[name]) !== digestOf(this.terms[name]));
  }

  #noWorker(wanted: string, offers: readonly Offer[]): ClipwrightError {
    const others = offers.map((offer) => {
      const differences = this.#differences(offer);
      return `${blenderText(offer.identity)}${differences.length > 0 ? ` with other ${list(differences)}` : ""}`;
    });
    const instead = others.length > 0 ? ` The workers there have ${list(new Set(others))}.` : "";
    return failure(
      "machine",
      "no-worker",
      `No worker with ${wanted} was at ${this.connection.address} for ${this.waitSeconds} s.${instead}`,
      "Run clipwright worker on a machine that has it. To use the workers' own Blender, set blender.version.",
    );
  }
}
