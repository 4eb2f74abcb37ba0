import type { StepCache } from "../cache/step-cache.js";
import type { StepProgress } from "../concurrency/progress.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Outline } from "./outline.js";

/** What a build reports as it goes. `--reporter json` prints these, one to a line. */
export type BuildEvent =
  | { event: "started"; characters: string[] }
  | { event: "progress"; character: string; done: number; total: number; step?: StepProgress }
  | ({ event: "diagnostic" } & Diagnostic)
  | { event: "explain"; character: string; kind: string; subject?: string; reason: string }
  | ({ event: "outlined"; character: string } & Outline)
  | BuiltEvent
  | FailedEvent
  | { event: "checked"; character: string; passed: boolean; ms: number }
  | { event: "verified"; character: string; clips: ClipDistance[] }
  | { event: "watching" }
  | { event: "removed"; character: string }
  | { event: "finished"; status: ExitStatus; ms: number; blenderJobs: number };

export interface BuiltEvent {
  event: "built";
  character: string;
  /** Clips that Blender played, and clips that came from the cache. */
  sampled: number;
  cached: number;
  ms: number;
  clips: number;
  fallbacks: number;
  missing: number;
  /** The size of the bundle and the data file together. */
  bytes: number;
  /** The largest error of any of the character's clips. */
  errorMm: number;
  /** A watch has published a draft of an exact skin. Another `built` event follows, once the skin is fitted. */
  draft?: boolean;
  /** What Blender made again, and which of the published files differ from before. */
  changed: { clips: string[]; model: boolean; bundle: boolean; data: boolean };
}

export interface FailedEvent {
  event: "failed";
  character: string;
  /** The character's last good files are still published. */
  stale: boolean;
  ms: number;
}

/** 0: built. 1: a character has errors. 2: wrong usage or configuration. 3: the machine is at fault. */
export type ExitStatus = 0 | 1 | 2 | 3;

export type Listener = (event: BuildEvent) => void;

/** Where a published clip's skin is furthest from Blender's. */
export interface ClipDistance {
  clip: string;
  distanceMm: number;
  frame: number;
  blenderFrame: number;
  bone: string;
  mesh: string;
  /** The likely causes. Empty if the distance is within the tolerance. */
  causes: string[];
}

/** @internal */
export function emitFindings(emit: Listener, diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) emit({ event: "diagnostic", ...diagnostic });
}

/** Says why each step was made. @internal */
export function emitReasons(emit: Listener, character: string, { made }: StepCache): void {
  for (const step of made) emit({ event: "explain", character, ...step });
}
