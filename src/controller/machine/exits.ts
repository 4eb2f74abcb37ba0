/** Works out when a state may be left. */

import type { ComboData, TransitionData } from "../../format/controller-data.js";
import type { Leaf } from "./leaf.js";
import { type Playback, SLACK } from "./playback.js";

const NEVER = 2 ** 30 - 1;

/** In a loop, an exit time below 1 is due once in each cycle. Any other exit time stays due once it is reached. */
export function isExitDue({ exitTime }: TransitionData, { phase, loops }: Playback): boolean {
  if (exitTime === undefined) return true;
  if (phase < exitTime - SLACK) return false;
  return !loops || exitTime >= 1 || Math.abs(phase - exitTime - Math.round(phase - exitTime)) <= SLACK;
}

/** Lowers the phase in `clock[1]` to the next exit time. Stopping there makes the exit exact at any step size. */
export function stopAtExits(
  clock: Float64Array,
  transitions: readonly TransitionData[],
  { phase, loops }: Playback,
): void {
  for (let k = 0; k < transitions.length; k++) {
    const { exitTime = -1 } = transitions[k];
    const repeats = loops && exitTime >= 0 && exitTime < 1;
    const next = repeats ? exitTime + Math.floor(phase - exitTime + SLACK) + 1 : exitTime;
    if (next > phase + SLACK) clock[1] = Math.min(clock[1], next);
  }
}

/** The state frames of an attack that come before its combo window. A whole number is returned without allocation. */
export function framesBeforeWindow({ window }: ComboData, { timing: { windows } }: Leaf): number {
  for (let k = 0; k < windows.length; k++) if (windows[k].name === window) return windows[k].first - 1;
  return NEVER;
}
