import type { Change, CharacterStatus, Finding, PreviewStatus } from "../../format/preview-status.js";
import type { BuildEvent } from "../../session/events.js";

/** Keeps the current status of a watch, from the watch's events. */
export class StatusTracker {
  readonly #characters = new Map<string, CharacterStatus>();
  /**
   * A build's findings arrive before its outcome. They wait here, and replace the old findings when the outcome
   * arrives.
   */
  readonly #incoming = new Map<string, Finding[]>();
  #problems: Finding[] = [];
  #isAmongProblems = false;

  get status(): PreviewStatus {
    return { live: true, problems: this.#problems, characters: Object.fromEntries(this.#characters) };
  }

  /** Returns what to tell listeners, if anything. */
  take(event: BuildEvent): Change | undefined {
    switch (event.event) {
      case "started":
        this.#start(event.characters);
        return { event: "status" };
      case "progress":
        return this.#markBuilding(event.character);
      case "diagnostic": {
        const { event: _, character, ...finding } = event;
        // A warning about the machine, such as an unreachable shared cache, stops no build and must not cover the view.
        if (character === undefined) return finding.severity === "error" ? this.#addProblem(finding) : undefined;
        this.#incoming.set(character, [...(this.#incoming.get(character) ?? []), finding]);
        return undefined;
      }
      case "built":
      case "failed": {
        const { event: outcome, character } = event;
        this.#characters.set(character, { outcome, findings: this.#incoming.get(character) ?? [] });
        this.#incoming.delete(character);
        return { event: outcome, character };
      }
      case "removed":
        this.#characters.delete(event.character);
        return event;
      default:
        return undefined;
    }
  }

  /** A watch starts again whenever its config or its list of characters changes and is valid. */
  #start(ids: readonly string[]): void {
    this.#problems = [];
    for (const id of this.#characters.keys()) if (!ids.includes(id)) this.#characters.delete(id);
    for (const id of ids) if (!this.#characters.has(id)) this.#markBuilding(id);
  }

  #markBuilding(character: string): Change | undefined {
    const { outcome, findings = [] } = this.#characters.get(character) ?? {};
    if (outcome === "building") return undefined;
    this.#characters.set(character, { outcome: "building", findings });
    return { event: "building", character };
  }

  /** The problems of one attempt arrive together, and replace those of the attempt before. */
  #addProblem(problem: Finding): Change {
    if (!this.#isAmongProblems) {
      this.#problems = [];
      this.#isAmongProblems = true;
      queueMicrotask(() => {
        this.#isAmongProblems = false;
      });
    }
    this.#problems.push(problem);
    return { event: "status" };
  }
}
