/** Works out when a state may be left. */

import type { ComboData, ConditionData, FadeData, TransitionData } from "../../format/controller-data.js";
import type { Leaf } from "./leaf.js";

/** Sixty steps of 1/60 must make 1, though their sum is a little short of it. */
export const SLACK = 1e-9;
const NEVER = 2 ** 30 - 1;

/** A transition with no optional fields, which are slow to read. */
export interface Transition {
  to: number;
  when: readonly ConditionData[];
  /** It is -1 if the transition may be taken at any time. */
  exitTime: number;
  fade: FadeData;
}

/** How far a state has played. */
interface Progress {
  phase: number;
  loops: boolean;
}

export function transitionOf(data: TransitionData): Transition {
  return { to: data.to, when: data.when, exitTime: data.exitTime ?? -1, fade: data };
}

/** In a loop, an exit time below 1 is due once in each cycle. Any other exit time stays due once it is reached. */
export function isExitDue({ exitTime }: Transition, { phase, loops }: Progress): boolean {
  if (exitTime < 0) return true;
  if (phase < exitTime - SLACK) return false;
  return !loops || exitTime >= 1 || Math.abs(phase - exitTime - Math.round(phase - exitTime)) <= SLACK;
}

/** Lowers the phase in `clock[1]` to the next exit time. Stopping there makes the exit exact at any step size. */
export function stopAtExits(clock: Float64Array, transitions: readonly Transition[], { phase, loops }: Progress): void {
  for (let k = 0; k < transitions.length; k++) {
    const { exitTime } = transitions[k];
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
