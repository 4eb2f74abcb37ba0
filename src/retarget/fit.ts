/** What every way of carrying motion from one skeleton to another has in common. */

import type { Motion } from "../clip/motion.js";
import type { Vector3 } from "../math/affine.js";
import { angleBetween, subtract } from "../math/vector.js";
import type { Bone } from "./bones.js";
import type { Links } from "./links.js";
import type { Pose } from "./poses.js";

export interface Fit {
  links: Links;
  /** Whether objects go where the source's of the same names do. */
  copiesObjects?: boolean;
  /** Looks over a whole clip, and returns a function that then carries any poses of it. */
  prepare(clip: ClipToFit): Promise<(motion: Motion) => Fitted>;
}

/** Each motion is sampled only if the fit asks for it. Their `times` are in seconds. */
export interface ClipToFit {
  /** The clip at an even rate. */
  evenly(): Promise<Motion>;
  /** All of the take that the clip is cut from. */
  take(): Promise<Motion>;
  isCut: boolean;
}

export interface Fitted {
  /** As in a `Motion` of the character's rig. */
  worlds: Float64Array;
  /** Absent if the poses were copied. */
  quality?: FitQuality;
  /** Takes a point of the source to the character's stride, facing and place. Absent if it is there already. */
  matched?(point: Vector3): Vector3;
  /** How much taller the character is than the matched source, whose legs are as long as its own. */
  stature?: number;
}

export interface FitQuality {
  /** How far the limbs point from the source's: at the median, and at the 95th percentile. */
  medianDegrees: number;
  highDegrees: number;
  /** How much further a planted foot slides than the source's. It is absent for a creature. */
  slide?: { metres: number; ofHeight: number };
}

/** A stretch between two joints of the character, and the same stretch of the source. */
export type Segment = [own: readonly Bone[], theirs: readonly Bone[]];

export function lineIn({ heads }: Pose, [from, to]: readonly Bone[]): Vector3 {
  return subtract(heads[to.index], heads[from.index]);
}

export function angleErrors(segments: readonly Segment[], own: readonly Pose[], theirs: readonly Pose[]): FitQuality {
  const errors = Float64Array.from(
    own.flatMap((pose, at) => segments.map(([a, b]) => angleBetween(lineIn(pose, a), lineIn(theirs[at], b)))),
  ).sort();
  const degreesAt = (share: number): number => ((errors[Math.floor(errors.length * share)] ?? 0) * 180) / Math.PI;
  return { medianDegrees: degreesAt(0.5), highDegrees: degreesAt(0.95) };
}
