import type { RootMotionData } from "../format/character-data.js";
import type { Timing } from "../format/timing.js";

/** x, y, z and yaw. */
export const TRAVEL = 4;

const start = new Float64Array(TRAVEL);
const end = new Float64Array(TRAVEL);
const span = new Float64Array(2);

/** This is several times quicker than `fill`, which leaves compiled code. */
export function clearTravel(travel: Float64Array): void {
  for (let k = 0; k < travel.length; k++) travel[k] = 0;
}

/**
 * Adds the travel between two clip times, `times[0]` and `times[1]`, to the four numbers at `total[at]`.
 * The times are not wrapped, so a loop may go round any number of times between them.
 */
export function addTravel(total: Float64Array, at: number, timing: Timing, times: Float64Array): void {
  const { loopStart, lastPose } = timing;
  const { frames, rootMotion: motion } = timing.clip;
  if (!motion) return;
  if (loopStart < 0) {
    span[0] = Math.min(times[0], lastPose);
    span[1] = Math.min(times[1], lastPose);
  } else {
    const period = frames - loopStart;
    const laps = times[0] >= frames ? Math.floor((times[0] - loopStart) / period) : 0;
    let to = times[1] - laps * period;
    // The start is kept in the array, because a variable that holds both whole numbers and fractions is allocated.
    for (span[0] = times[0] - laps * period; to > frames; span[0] = loopStart, to -= period) {
      span[1] = frames;
      addSpan(total, at, motion);
    }
    span[1] = to;
  }
  addSpan(total, at, motion);
}

function addSpan(total: Float64Array, at: number, motion: RootMotionData): void {
  keyAt(start, motion, 0);
  keyAt(end, motion, 1);
  // The step is in the clip's space. Turn it into the character's space at the start of the step, and then by the yaw
  // that has been added so far.
  const turn = total[at + 3] - start[3];
  const x = end[0] - start[0];
  const z = end[2] - start[2];
  const sin = Math.sin(turn);
  const cos = Math.cos(turn);
  total[at] += x * cos + z * sin;
  total[at + 1] += end[1] - start[1];
  total[at + 2] += z * cos - x * sin;
  total[at + 3] += end[3] - start[3];
}

function keyAt(out: Float64Array, { keys }: RootMotionData, side: number): void {
  const time = Math.min(span[side], keys.length - 1);
  const key = Math.floor(time);
  const share = time - key;
  const before = keys[key];
  const after = share > 0 ? keys[key + 1] : before;
  for (let k = 0; k < TRAVEL; k++) out[k] = before[k] + (after[k] - before[k]) * share;
}
