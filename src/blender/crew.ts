import type { Release } from "./blend-header.js";
import type { Installation } from "./installations.js";
import type { Job, Results } from "./jobs.js";

/** Whoever runs a build's Blender jobs: this machine's Blenders, or a farm's workers. */
export interface Crew {
  /** How many jobs have gone to Blender. */
  readonly jobsSent: number;
  /** Fails, naming the cause, if there is plainly no one to do the work. */
  assertPresent(): void | Promise<void>;
  /** Gets some Blenders started ahead of need. */
  warm(workers: number): void;
  /** The Blender for a file that was saved by this release. `except` are executables that have crashed on it. */
  choose(release: Release, except: readonly string[]): Promise<Installation>;
  run<Kind extends Job["kind"]>(
    blender: Installation,
    job: Job & { kind: Kind },
    signal?: AbortSignal,
  ): Promise<{ meta: Results[Kind]; payload: Uint8Array }>;
  close(): Promise<void>;
}
