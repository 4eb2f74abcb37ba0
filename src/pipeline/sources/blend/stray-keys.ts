/** Finds a key that was left far from the others, and so makes a clip longer than was meant. */

import type { KeyEdge } from "../../../blender/jobs.js";
import type { FoundClip } from "./found-clip.js";

export const BONE_IN_PATH = /^pose\.bones\["((?:[^"\\]|\\.)*)"\]/;

// A lone key that lengthens a clip by less than this share is taken for a follow-through, such as a tail's.
const LEAST_SHARE = 0.75;
// The gap, in frames, that makes a lone key stray. The first applies if another bone has a key on the neighbouring
// keyed frame, and the second if only the same bone has.
const FRAMES_PAST_OTHERS = 20;
const FRAMES_PAST_ITSELF = 30;
// In the second case, the gap must also be this many times the keys' spacing, or this many times the rest of the clip.
const TIMES_SPACING = 3;
const TIMES_REST = 2;

/** Describes the first or last keyed frame of a clip, if only one bone has a key on it. */
export function describeStrayKey({ parts, range, rangeFromKeys }: FoundClip) {
  const timings = parts.flatMap(({ part }) => part.timing ?? []);
  if (!rangeFromKeys || timings.length === 0) return undefined;
  const gapOf = (edge: KeyEdge): number => Math.abs(edge.frame - edge.neighbour);
  const [edge] = (["first", "last"] as const)
    .map((side) =>
      outermost(
        timings.map((timing) => timing[side]),
        side === "last" ? 1 : -1,
      ),
    )
    .filter((item) => range.includes(item.frame) && holdersOf(item.paths).length === 1)
    .sort((a, b) => gapOf(b) - gapOf(a) || b.frame - a.frame);
  if (!edge) return undefined;
  const [holder] = holdersOf(edge.paths);
  const gap = gapOf(edge);
  const rest = range[1] - range[0] - gap;
  const spacing = rest / Math.max(1, edge.keyedFrames - 2);
  const standsOut = holdersOf(edge.neighbourPaths).some((other) => other !== holder)
    ? gap > FRAMES_PAST_OTHERS
    : gap > FRAMES_PAST_ITSELF && gap > Math.min(spacing * TIMES_SPACING, rest * TIMES_REST);
  const side = edge.frame > edge.neighbour ? "after" : "before";
  return {
    frame: edge.frame,
    bone: BONE_IN_PATH.test(edge.paths[0]) ? holder : undefined,
    text: `Only ${holder} has a key ${side} frame ${edge.neighbour}, on frame ${edge.frame}.`,
    isFar: rest > 0 && gap >= rest * LEAST_SHARE && standsOut,
  };
}

/** Merges the edges of actions that play together, such as a rig's and its shape keys'. `outward` is 1 at the end. */
function outermost(edges: readonly KeyEdge[], outward: number): KeyEdge {
  const keyed = edges.flatMap((edge) => [edge, { frame: edge.neighbour, paths: edge.neighbourPaths }]);
  const [frame, neighbour = frame] = [...new Set(keyed.map((key) => key.frame))].sort((a, b) => (b - a) * outward);
  const pathsOn = (at: number): string[] => keyed.flatMap((key) => (key.frame === at ? key.paths : []));
  const keyedFrames = Math.max(...edges.map((edge) => edge.keyedFrames));
  return { frame, neighbour, paths: pathsOn(frame), neighbourPaths: pathsOn(neighbour), keyedFrames };
}

function holdersOf(paths: readonly string[]): string[] {
  return [...new Set(paths.map((path) => BONE_IN_PATH.exec(path)?.[1] ?? path))];
}
