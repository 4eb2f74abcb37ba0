import { STEP_WIDTH } from "../../clip/motion.js";

/** Which moments of a take are sampled. */
export interface ClipFrames {
  /** In game frames from 0. */
  times: number[];
  /** The Blender frame for each of `times`. */
  sourceFrames: number[];
}

export interface Pacing {
  /** `first` and `last` are Blender frames, as `pacedRange` gives them. */
  first: number;
  last: number;
  /** The number of game frames per Blender frame. */
  ratio: number;
  /**
   * Spread the rounding of the length over the whole clip, as a loop needs. Otherwise the last frame takes all of it.
   */
  evenly: boolean;
}

// A key that is this near to a whole frame is off only by rounding.
const FRAME_NOISE = 0.01;

/** A loop runs from key to key. Any other clip runs on whole frames, until its last key has been reached. */
export function pacedRange(range: readonly number[], loops: boolean): number[] {
  const [first, last] = range.map((frame) =>
    Math.abs(frame - Math.round(frame)) < FRAME_NOISE ? Math.round(frame) + 0 : frame,
  );
  return loops ? [first, last] : [Math.round(first) + 0, last > first ? Math.ceil(last) + 0 : Math.round(first) + 0];
}

export function poseCount({ first, last, ratio }: Pacing): number {
  return last > first ? Math.max(1, Math.round((last - first) * ratio)) + 1 : 1;
}

/** The number of game frames per Blender frame, after the clip's length is rounded. */
function pace(pacing: Pacing): number {
  return pacing.evenly && pacing.last > pacing.first
    ? (poseCount(pacing) - 1) / (pacing.last - pacing.first)
    : pacing.ratio;
}

/** The nearest game frame, counted from 1. */
export function gameFrame(blenderFrame: number, pacing: Pacing): number {
  return Math.round((blenderFrame - pacing.first) * pace(pacing)) + 1;
}

/** The Blender frame of a time, as a message gives it. */
export function shownFrameAt(time: number, pacing: Pacing): number {
  return Number(blenderFrameAt(time, pacing).toFixed(2));
}

function blenderFrameAt(time: number, pacing: Pacing): number {
  return time === poseCount(pacing) - 1 ? pacing.last : pacing.first + time / pace(pacing);
}

/**
 * Samples every whole frame. Where a held pose jumps (a step), it also samples the jump and the moment before it.
 * Nothing is sampled past `lastKey`, since an NLA strip may show nothing there.
 */
export function clipFrames(pacing: Pacing, steps: readonly number[], lastKey: number): ClipFrames {
  const end = poseCount(pacing) - 1;
  const frameAt = new Map(Array.from({ length: end + 1 }, (_, time) => [time, blenderFrameAt(time, pacing)]));
  let previous = 0;
  for (const step of [...new Set(steps)].sort((a, b) => a - b)) {
    const exact = step === pacing.last ? end : (step - pacing.first) * pace(pacing);
    const time = Math.abs(exact - Math.round(exact)) < STEP_WIDTH * 4 ? Math.round(exact) : exact;
    if (time - previous < STEP_WIDTH * 4 || time > end || step > pacing.last) continue;
    frameAt.set(time - STEP_WIDTH, step - STEP_WIDTH).set(time, Math.max(step, frameAt.get(time) ?? step));
    previous = time;
  }
  const sorted = [...frameAt].sort(([a], [b]) => a - b);
  const sourceFrames = sorted.map(([, frame]) => (frame - lastKey < FRAME_NOISE ? frame : lastKey));
  return { times: sorted.map(([time]) => time), sourceFrames };
}
