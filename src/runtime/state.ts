/** How a state's frames map to its clip's. Nothing here changes, or allocates, once a character is loaded. */

import type { CharacterData, ClipData, StateData, WindowData } from "../format/character-data.js";
import { idOf } from "./snapshot.js";

/** In frames. Sums and ratios that should be whole are a little off: sixty times 1/60, or 21 / 0.7. */
export const TIME_SLACK = 1e-6;

export interface NamedClip {
  name: string;
  data: ClipData;
}

export interface State {
  name: string;
  /** Stands for its name in snapshots. */
  id: number;
  data: StateData;
  /** The data has no such state, and it stands for a clip. */
  isClip: boolean;
  windows: readonly WindowData[];
  /** The first window that is entered only when the game says, or -1. */
  firstConditional: number;
  ground: NamedClip | undefined;
  air: NamedClip | undefined;
}

/** The data's states, then a state for each clip that has none of its name. */
export function statesOf({ states, clips }: CharacterData): State[] {
  const clipOf = (name: string | null | undefined): NamedClip | undefined =>
    name == null ? undefined : { name, data: clips[name] };
  const plain = Object.entries(clips)
    .filter(([name]) => !Object.hasOwn(states, name))
    .map(([name, { loopStart }]): [string, StateData] => [name, { clip: name, play: loopStart ? "loop" : "free" }]);
  return [...Object.entries(states), ...plain].map(([name, data]) => {
    const windows = data.windows ?? [];
    const firstConditional = windows.findIndex(({ flags }) => flags?.includes("conditional"));
    return {
      name,
      id: idOf(name),
      data,
      isClip: !Object.hasOwn(states, name),
      windows,
      firstConditional,
      ground: clipOf(data.clip),
      air: clipOf(data.air),
    };
  });
}

/** -1 on a frame that is in no window. */
export function windowIndexAt({ windows }: State, frame: number): number {
  for (let index = 0; index < windows.length; index++)
    if (frame >= windows[index].first && frame <= windows[index].last) return index;
  return -1;
}

/** `given` is the length that the game gave the state, or 0. */
export function isActionableOn({ data }: State, frame: number, given: number): boolean | undefined {
  if (data.actionable !== undefined) return frame >= data.actionable;
  return given > 0 ? frame > given : undefined;
}

/** The state frames over which a stretched state plays its whole clip. */
function stretchedLength({ data }: State, clipFrames: number, given: number): number {
  if (given <= 0) return data.frames ?? clipFrames;
  return (given * (data.stretch?.times ?? 1)) / (data.stretch?.clipShare ?? 1);
}

/** The state's last frame. `frame` tells whether the game has taken it on into its conditional windows. */
export function lastFrame(state: State, clip: NamedClip | undefined, given: number, frame: number): number {
  const { data, windows, firstConditional } = state;
  const clipFrames = clip?.data.frames ?? 0;
  if (data.play === "loop" || data.play === "none") return Number.POSITIVE_INFINITY;
  if (data.play === "stretch") return Math.max(1, Math.ceil(stretchedLength(state, clipFrames, given) - TIME_SLACK));
  if (firstConditional >= 0) {
    const { first } = windows[firstConditional];
    return frame < first ? first - 1 : windows[windows.length - 1].last;
  }
  // A plain clip plays on after the frames that it was given, as a landing clip does after its lag.
  if (data.play === "free" && given > 0) return state.isClip ? Math.max(given, clipFrames) : given;
  if (data.play !== "free" && data.play !== "tail" && data.frames !== undefined) return data.frames;
  // What is left of the clip after its windows plays at its own speed.
  const last = windows.length > 0 ? windows[windows.length - 1] : undefined;
  const shift = last?.clipLast === undefined ? 0 : last.last - last.clipLast;
  return Math.max(1, clipFrames + shift, data.frames ?? 0, (data.actionable ?? 1) - 1);
}

/**
 * Turns `clock[0]` from state frames into clip frames, both counted from 0. A loop's is not wrapped, and
 * nothing is held at the end. It works in an array, because a number that is returned from a call is allocated.
 */
export function toClipTime(clock: Float64Array, state: State, clip: NamedClip, given: number): void {
  const elapsed = clock[0];
  if (state.data.play === "stretch") {
    clock[0] = (elapsed * clip.data.frames) / stretchedLength(state, clip.data.frames, given);
    return;
  }
  const { windows } = state;
  for (let index = windows.length - 1; index >= 0; index--) {
    const { first, last, clipFirst = first, clipLast = last } = windows[index];
    if (elapsed < first - 1) continue;
    const within = Math.min(elapsed, last) - (first - 1);
    clock[0] = clipFirst - 1 + (within * (clipLast - clipFirst + 1)) / (last - first + 1) + Math.max(0, elapsed - last);
    return;
  }
}

/** Where the clip goes back to, from 0, or -1 if this state does not repeat it. */
export function loopStartOf({ data }: State, clip: NamedClip): number {
  return data.play === "loop" ? (clip.data.loopStart ?? 1) - 1 : -1;
}

/** Brings `clock[0]` from `toClipTime` into the clip: round its loop, or held on its last frame. */
export function wrapClipTime(clock: Float64Array, state: State, clip: NamedClip): void {
  const start = loopStartOf(state, clip);
  const { frames } = clip.data;
  if (start < 0) clock[0] = Math.min(clock[0], frames - 1);
  else if (clock[0] >= frames) clock[0] = start + ((clock[0] - start) % (frames - start));
}
