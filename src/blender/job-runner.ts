import type { Report } from "../concurrency/progress.js";
import type { Release } from "./blend-header.js";
import type { FbxScene } from "./fbx-job.js";
import type { Installation } from "./installations.js";
import type { Job, Results } from "./jobs.js";

/** A file that a job reads. */
export interface SourceFile {
  path: string;
  digest: string;
  /** The file is linked by its absolute path, so a copy at another path cannot be used. */
  isFixed?: boolean;
}

/** A file that is linked by its absolute path and is missing. The machine that runs the job must lack it too. */
export interface MissingFile {
  missing: string;
}

/** The options that go with a job. Blenders on this machine need neither `reads` nor `key`. */
export interface JobOptions {
  signal: AbortSignal;
  /** Hears how far a long job has got. */
  report?: Report;
  reads: readonly (SourceFile | MissingFile)[];
  /** The step's cache key. It is set if the job's result is stored unchanged as the result of a step. */
  key?: string;
  /** Is told how long Blender took over the job. */
  onWorked?(ms: number): void;
}

/** Runs a build's Blender jobs, either on this machine's Blenders or on a farm's workers. */
export interface JobRunner {
  /** How many jobs have gone to Blender. */
  readonly jobsSent: number;
  /** Fails, naming the cause, if there is clearly no Blender or worker to run jobs. */
  assertPresent(): void | Promise<void>;
  /** Starts some Blenders before they are needed. */
  warm(workers: number): void;
  /** Chooses the Blender for a file that `release` saved. `except` lists the executables that crashed on the file. */
  choose(release: Release, except: readonly string[]): Promise<Installation>;
  run<Kind extends Job["kind"]>(
    blender: Installation,
    job: Job & { kind: Kind },
    options: JobOptions,
  ): Promise<{ meta: Results[Kind]; payload: Uint8Array }>;
  writeFbx(
    blender: Installation,
    scene: FbxScene,
    options: Required<Pick<JobOptions, "signal" | "key">>,
  ): Promise<{ meta: null; payload: Uint8Array }>;
  close(): Promise<void>;
}
