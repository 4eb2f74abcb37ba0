import type { Playback } from "./playback.js";

type Position = Pick<Playback, "state" | "tree" | "lead" | "phase">;

/**
 * The phase at which `to` continues from `from`. A cycle that is synced by feet starts at a footfall. Any other cycle
 * starts at frame 1.
 */
export function keptPhase(from: Position, to: Position): number {
  const phase = !from.tree.loops && from.phase >= 1 ? 0 : from.phase % 1;
  if (from.state.syncsFeet && to.state.syncsFeet) return ((phase * from.tree.spans) / to.tree.spans) % 1;
  return to.lead.phaseAt(from.lead.shareAt(phase));
}
