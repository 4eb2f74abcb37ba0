import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { gameFrame, poseCount } from "./plan/clip-frames.js";
import type { Plan } from "./plan/plan.js";
import type { CharacterSource } from "./sources/common/source.js";

/** To a finding that names a frame or a bone of the source, adds the frame and the joint that the game has for them. */
export function placeInGame(
  finding: Diagnostic,
  { source, plan }: { source?: CharacterSource; plan?: Plan },
): Diagnostic {
  const { clip, frame, blenderFrame, bone } = finding;
  const joint = bone === undefined ? undefined : source?.jointNear?.(bone);
  const placed = joint === undefined ? finding : { ...finding, joint };
  if (frame !== undefined || blenderFrame === undefined) return placed;
  const pacing = plan?.clips.find(({ name }) => name === clip)?.pacing;
  if (!pacing) return placed;
  return { ...placed, frame: Math.max(1, Math.min(gameFrame(blenderFrame, pacing), poseCount(pacing))) };
}
