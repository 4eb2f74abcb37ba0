/** Finds the pose that a state shows on each of its frames. */

import { Digested, type Lazy } from "../../../cache/step-inputs.js";
import type { Motion } from "../../../clip/motion.js";
import { clipFramesOf, TIME_SLACK, type Timing } from "../../../format/timing.js";
import type { BundleClip } from "../../bundle/bundle-inputs.js";
import type { BundleParts } from "../../bundle/bundle-parts.js";
import type { PlannedClip } from "../../plan/planned-clip.js";
import type { BoxRule } from "./box-rules.js";

/** A loop is baked until its windows and its rules are over, and then for one whole lap, which repeats. */
export function shownTimes(
  timing: Timing,
  rules: readonly BoxRule[],
  checkLength: (frames: number) => void,
): { times: number[]; loopStart?: number } {
  const { clip, windows } = timing;
  const retimed = windows.filter((window) => clipFramesOf(window).last !== window.last);
  const ends = [...retimed, ...rules.flatMap(({ ranges = [] }) => ranges)].map(({ last }) => last);
  const loops = timing.loopStart >= 0 && clip.frames > 0;
  const settled = Math.max(0, ...ends, loops ? Math.ceil(timing.stateTimeOf(timing.loopStart)) : 0);
  const frames = loops ? settled + timing.lapLength : Math.max(1, clip.frames > 0 ? timing.length : settled + 1);
  checkLength(frames);
  return { times: clipTimesOf(timing, frames), loopStart: loops ? settled + 1 : undefined };
}

/** The clip time that each of the state's first frames shows. */
export function clipTimesOf(timing: Timing, frames: number): number[] {
  const clock = new Float64Array(1);
  return Array.from({ length: frames }, (_, time) => {
    clock[0] = time;
    if (timing.clip.frames === 0) return 0;
    timing.toClipTime(clock, 0, 0);
    timing.wrap(clock);
    return Math.abs(clock[0] - Math.round(clock[0])) < TIME_SLACK ? Math.round(clock[0]) : clock[0];
  });
}

/**
 * The clip's poses with its root motion taken out. A fist moves along a curve, so where a retimed state falls between
 * two frames, the source is sampled there too.
 */
export function motionAtTimes(
  parts: BundleParts,
  { source, origin, times: sampled, sourceFrames }: PlannedClip,
  clip: BundleClip,
  times: readonly number[],
): Lazy<Motion> {
  const frameAt = new Map(sampled.map((time, pose) => [time, sourceFrames[pose]]));
  for (const time of times.filter((each) => !frameAt.has(each) && each < sampled[sampled.length - 1])) {
    const next = sampled.findIndex((other) => other > time);
    const share = (time - sampled[next - 1]) / (sampled[next] - sampled[next - 1]);
    frameAt.set(time, sourceFrames[next - 1] + (sourceFrames[next] - sourceFrames[next - 1]) * share);
  }
  if (frameAt.size === sampled.length) return parts.inPlaceMotionOf(clip.motion);
  const sorted = [...frameAt].sort(([a], [b]) => a - b);
  const more = { times: sorted.map(([time]) => time), sourceFrames: sorted.map(([, frame]) => frame) };
  const samples = parts.tools.cache.lazy(source.sample(`${origin} between frames`, more.sourceFrames));
  return parts.inPlaceMotionOf({
    ...clip.motion,
    samples,
    recipe: new Digested({ ...clip.motion.recipe.value, ...more }),
  });
}
