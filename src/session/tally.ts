import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { ClipwrightError, EXIT_STATUS, type Fault } from "../diagnostics/failure.js";
import { type ExitStatus, emitFindings, type Listener } from "./events.js";

export interface BuildResult {
  /** What the command line would exit with. */
  status: ExitStatus;
  diagnostics: Diagnostic[];
  /** The ids of the characters that succeeded, and of those that did not. */
  succeeded: string[];
  failed: string[];
}

/** Counts the outcomes of a command, and passes its events on. @internal */
export class Tally {
  readonly result: BuildResult = { status: 0, diagnostics: [], succeeded: [], failed: [] };
  blenderJobs = 0;
  readonly #start = performance.now();

  constructor(private readonly onEvent?: Listener) {}

  get ms(): number {
    return Math.round(performance.now() - this.#start);
  }

  readonly emit: Listener = (event) => {
    if (event.event === "diagnostic") this.result.diagnostics.push((({ event: _, ...rest }) => rest)(event));
    this.onEvent?.(event);
  };

  /** Notes how a character ended. */
  count(id: string, fault?: Fault): void {
    this.result[fault ? "failed" : "succeeded"].push(id);
    if (fault) this.#worsen(EXIT_STATUS[fault]);
  }

  /** Runs the work. A `ClipwrightError` from it is reported, and not thrown. */
  async guard(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (thrown) {
      if (!(thrown instanceof ClipwrightError)) throw thrown;
      emitFindings(this.emit, thrown.diagnostics);
      this.#worsen(EXIT_STATUS[thrown.fault]);
    }
  }

  /** Runs another command as a part of this command. The inner command's `finished` event is not passed on. */
  async include(command: (onEvent: Listener) => Promise<BuildResult>): Promise<void> {
    const { status, succeeded, failed } = await command((event) => {
      if (event.event === "finished") this.blenderJobs += event.blenderJobs;
      else this.emit(event);
    });
    this.result.succeeded.push(...succeeded);
    this.result.failed.push(...failed);
    this.#worsen(status);
  }

  finish(): BuildResult {
    const { result, ms, blenderJobs } = this;
    this.emit({ event: "finished", status: result.status, ms, blenderJobs });
    return { ...result, succeeded: result.succeeded.toSorted(), failed: result.failed.toSorted() };
  }

  #worsen(status: ExitStatus): void {
    this.result.status = Math.max(this.result.status, status) as ExitStatus;
  }
}
