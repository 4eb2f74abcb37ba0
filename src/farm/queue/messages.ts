/** The messages that go through Redis. They are plain data. Sources and results go through the shared cache. */

import type { Installation } from "../../blender/installations.js";
import type { SourceFile } from "../../blender/job-runner.js";
import type { Document, Job } from "../../blender/jobs.js";
import { codeDigest } from "../../cache/code-digest.js";
import { digestOf } from "../../cache/digest.js";
import type { SharedCacheSettings } from "../../cache/remote.js";
import type { Project } from "../../config/project.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { AssemblyTask } from "../../pipeline/bundle/assembly-work.js";
import type { ClipTask, Shaping } from "../../pipeline/bundle/clip-work.js";
import type { CheckTask, CheckWork } from "../../pipeline/validate/check-work.js";

/** One job of the queue: several items of work that share the data in `common`. */
export type Batch = { sharedCache: SharedCacheSettings } & (
  | { kind: "blender"; common: Opening; items: Item<BlenderWork | StoredWork>[] }
  | { kind: "clips"; common: ClipTask; items: Item<{ shaping: Shaping; samples: string }>[] }
  | { kind: "assembly"; common: null; items: Item<AssemblyTask>[] }
  | { kind: "checks"; common: CheckTask; items: Item<CheckWork>[] }
  | { kind: "fbx"; common: null; items: Item<{ scene: string }>[] }
);

export type BlenderWork = Omit<Job, "document">;

/** Work that is too large for Redis. `stored` is its key in the shared cache. */
export interface StoredWork extends Pick<Job, "kind"> {
  stored: string;
}

/** The file that a batch opens. Its paths are paths on the machine that started the build. */
export interface Opening {
  document: Omit<Document, "digest" | "scripts">;
  reads: readonly SourceFile[];
  /** Linked files that the build does not have. */
  missing: readonly string[];
}

export interface Item<Work> {
  /** The key under which the item's result goes into the shared cache. */
  key: string;
  work: Work;
}

/** The outcome of one item. Only a fault of the machine fails the whole job, which is then tried again. */
export type Outcome = Done | { refused: readonly Diagnostic[] } | { lacksInput: true };

/** The item's result is in the shared cache. */
export interface Done {
  digest: string;
  /** How long the worker took to make it. */
  ms: number;
  /** The whole result, if it is so small that a download would cost more than sending it here. */
  meta?: unknown;
}

/** A Blender that a running worker has. */
export interface Offer {
  worker: string;
  version: string;
  identity: string;
  terms: Terms;
}

/** What a worker offers if it has no Blender. It gets only the work on clips that no Blender played. */
export const NO_BLENDER: Installation = { executable: "", version: "none", identity: "none" };

export function blenderText(identity: string): string {
  return identity === NO_BLENDER.identity ? "no Blender" : `Blender ${identity}`;
}

/** What must match between a worker and a build, apart from the Blender, for both to produce the same bytes. */
export type Terms = ReturnType<typeof termsOf>;

export function termsOf({ scripts, addons }: Project) {
  return { "Clipwright version": codeDigest(), scripts, addons };
}

/**
 * Each Blender build has a queue of its own, so no worker sees a job that it cannot do.
 * The braces keep a queue's keys on one node of a cluster, which BullMQ's scripts need.
 */
export function queueName({ identity, terms }: Pick<Offer, "identity" | "terms">): string {
  return `clipwright-{${digestOf([identity, terms]).slice(0, 16)}}`;
}

export function sourceKey({ digest }: SourceFile): string {
  return digestOf(["source file", digest]);
}
