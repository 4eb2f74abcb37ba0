import type { RootMotionData } from "../format/character-data.js";
import type { Timing } from "../format/timing.js";

/** x, y, z and yaw. */
export const TRAVEL = 4;

const start = new Float64Array(TRAVEL);
const end = new Float64Array(TRAVEL);
const span = new Float64Array(2);

/**
 * Adds the travel between two clip times, `times[0]` and `times[1]`, to the four numbers at `total[at]`.
 * The times are not wrapped, so a loop may go round any number of times between them.
 */
export function addTravel(total: Float64Array, at: number, timing: Timing, times: Float64Array): void {
  const { loopStart, lastPose } = timing;
  const { frames, rootMotion: motion } = timing.clip;
  if (!motion) return;
  const period = frames - loopStart;
  const laps = loopStart >= 0 && times[0] >= frames ? Math.floor((times[0] - loopStart) / period) : 0;
  let from = times[0] - laps * period;
  let to = times[1] - laps * period;
  for (; loopStart >= 0 && to > frames; from = loopStart, to -= period) {
    span[0] = from;
    span[1] = frames;
    addSpan(total, at, motion);
  }
  span[0] = loopStart >= 0 ? from : Math.min(from, lastPose);
  span[1] = loopStart >= 0 ? to : Math.min(to, lastPose);
  addSpan(total, at, motion);
}

function addSpan(total: Float64Array, at: number, motion: RootMotionData): void {
  keyAt(start, motion, 0);
  keyAt(end, motion, 1);
  // The step is in the clip's space. Turn it into the character's at its start, then on by what has been added so far.
  const turn = total[at + 3] - start[3];
  const x = end[0] - start[0];
  const z = end[2] - start[2];
  total[at] += x * Math.cos(turn) + z * Math.sin(turn);
  total[at + 1] += end[1] - start[1];
  total[at + 2] += z * Math.cos(turn) - x * Math.sin(turn);
  total[at + 3] += end[3] - start[3];
}

function keyAt(out: Float64Array, { keys }: RootMotionData, side: number): void {
  const time = Math.min(span[side], keys.length - 1);
  const before = keys[Math.floor(time)];
  const after = keys[Math.ceil(time)];
  for (let k = 0; k < TRAVEL; k++) out[k] = before[k] + (after[k] - before[k]) * (time % 1);
}
