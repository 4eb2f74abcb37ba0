import type { CharacterDiff } from "../../commands/diff/diff-outputs.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { ExitStatus } from "../../session/events.js";
import type { Outcome } from "./outcomes.js";

/** This version changes only when an older reader would misread a report. */
export const REPORT_VERSION = 1;

/** What `report.json` holds. */
export interface Report {
  formatVersion: typeof REPORT_VERSION;
  status: ExitStatus;
  /** In ISO 8601, UTC. */
  startedAt: string;
  ms: number;
  blenderJobs: number;
  /** Present only in the report of a merge. */
  shards?: ShardReport[];
  /** The findings of the whole run, which belong to no character. */
  findings: Diagnostic[];
  characters: CharacterReport[];
  /** The changes, as `clipwright diff` reports them. */
  changes: CharacterDiff[];
  /** Why `changes` is not complete, if it is not. */
  notCompared: string[];
}

export interface ShardReport {
  /** As in `2/5`. */
  shard: string;
  status: ExitStatus;
  ms: number;
}

export type CharacterReport = { character: string; findings: Diagnostic[] } & (
  | { status: "built"; ms: number; clips: number; sampled: number; cached: number; bytes: number; errorMm: number }
  | { status: "failed"; ms: number; stale: boolean }
  | { status: "unfinished" }
);

/** @internal */
export function characterReport(character: string, { ended, findings }: Outcome): CharacterReport {
  if (!ended) return { character, status: "unfinished", findings };
  if (ended.event === "failed") return { character, status: "failed", ms: ended.ms, stale: ended.stale, findings };
  const { ms, clips, sampled, cached, bytes, errorMm } = ended;
  return { character, status: "built", ms, clips, sampled, cached, bytes, errorMm, findings };
}
