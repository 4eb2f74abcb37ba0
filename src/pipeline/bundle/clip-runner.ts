/** How the work on clips is handed to a farm's workers. */

import type { Installation } from "../../blender/installations.js";
import type { SharedResult, Step } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import type { Content } from "../../cache/store.js";
import type { ClipTask, Shaping } from "./clip-work.js";

/** A job runner that can also take the work on clips. */
export interface ClipRunner {
  delegate(blender: Installation | undefined, job: ClipJob): Promise<Content<unknown> | SharedResult<unknown>>;
  perform<Meta>(blender: Installation | undefined, job: TaskJob): Promise<Content<Meta>>;
}

/** A cache entry that a worker needs. */
export interface CachedInput {
  key: string;
  /** Makes sure that the local cache has the entry. */
  prepare(): Promise<unknown>;
}

interface Job {
  /** The result's cache key. */
  key: string;
  signal: AbortSignal;
}

export interface ClipJob extends Job {
  task: ClipTask;
  shaping: Shaping;
  samples: CachedInput;
}

/** Work that reads several clips. `common` and `work` are plain data, in the form that its kind of task takes. */
export interface TaskJob extends Job {
  kind: "assembly" | "checks";
  /** Jobs that have the very same object here may be sent together. */
  common: object | null;
  work: object;
  inputs: CachedInput[];
  /** How many frames it works on. Without this, the job is sent by itself. */
  frames?: number;
}

/** A farm's workers, as one character's steps use them. */
export interface Workers {
  samplesOf(clip: string): CachedInput;
  perform<Meta>(job: Omit<TaskJob, "signal">): Promise<Content<Meta>>;
}

export function cachedInput(cache: StepCache, step: Step<unknown>): CachedInput {
  return { key: cache.keyOf(step), prepare: () => cache.run(step) };
}
