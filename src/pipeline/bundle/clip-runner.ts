/** How the work on clips is handed to a farm's workers. */

import type { Installation } from "../../blender/installations.js";
import type { SharedResult, Step } from "../../cache/step.js";
import type { StepCache } from "../../cache/step-cache.js";
import type { Content } from "../../cache/store.js";
import type { AssembledClips, AssemblyTask } from "./assembly-work.js";
import type { ClipTask, Shaping } from "./clip-work.js";

/** A job runner that can also take the work on clips. */
export interface ClipRunner {
  delegate(blender: Installation, job: ClipJob): Promise<Content<unknown> | SharedResult<unknown>>;
  assemble(blender: Installation, job: AssemblyJob): Promise<Content<AssembledClips>>;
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

export interface AssemblyJob extends Job {
  task: AssemblyTask;
  tracks: CachedInput[];
}

export function cachedInput(cache: StepCache, step: Step<unknown>): CachedInput {
  return { key: cache.keyOf(step), prepare: () => cache.run(step) };
}
