import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { BuiltEvent, FailedEvent, Listener } from "../../session/events.js";

export interface Outcome {
  /** Absent if the run stopped before the character was done. */
  ended?: BuiltEvent | FailedEvent;
  findings: Diagnostic[];
}

/** Sorts a run's events by character. */
export class Outcomes {
  /** In the roster's order. */
  readonly characters = new Map<string, Outcome>();
  /** The findings of the whole run, which belong to no character. */
  readonly findings: Diagnostic[] = [];

  /** Returns a listener that records each event, and then passes it to `next`. */
  before(next: Listener | undefined): Listener {
    return (event) => {
      if (event.event === "started") for (const id of event.characters) this.#of(id);
      if (event.event === "built" || event.event === "failed") this.#of(event.character).ended = event;
      if (event.event === "diagnostic") {
        const { event: _, ...finding } = event;
        (finding.character === undefined ? this : this.#of(finding.character)).findings.push(finding);
      }
      next?.(event);
    };
  }

  #of(id: string): Outcome {
    const outcome = this.characters.get(id) ?? { findings: [] };
    this.characters.set(id, outcome);
    return outcome;
  }
}
