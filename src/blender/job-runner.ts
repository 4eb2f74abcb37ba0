import type { Release } from "./blend-header.js";
import type { FbxScene } from "./fbx-job.js";
import type { Installation } from "./installations.js";
import type { Job, Results } from "./jobs.js";

/** A file that a job reads. */
export interface SourceFile {
  path: string;
  digest: string;
  /** It is linked by its absolute path, so a copy somewhere else will not do. */
  isFixed?: boolean;
}

/** A file that is linked by its absolute path and is not there. Whoever does the job must lack it too. */
export interface MissingFile {
  missing: string;
}

/** What goes with a job. Blenders on this machine need only the signal. */
export interface JobOptions {
  signal: AbortSignal;
  reads: readonly (SourceFile | MissingFile)[];
  /** The cache key, where the job's result is a step's as it stands. */
  key?: string;
}

/** Whoever runs a build's Blender jobs: this machine's Blenders, or a farm's workers. */
export interface JobRunner {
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
    order: JobOptions,
  ): Promise<{ meta: Results[Kind]; payload: Uint8Array }>;
  writeFbx(
    blender: Installation,
    scene: FbxScene,
    order: Required<Omit<JobOptions, "reads">>,
  ): Promise<{ meta: null; payload: Uint8Array }>;
  close(): Promise<void>;
}
