/** Controllers and timelines name clips, and frame data belongs to states. This file finds the state for a clip. */

import type { CharacterData, StateData, WindowData } from "./character-data.js";
import { clipFramesOf, plainState, Timing } from "./timing.js";

type FrameData = Pick<CharacterData, "states" | "clips">;

interface ClipTimingOptions {
  /** Default: true if the clip or its state is a loop. */
  loops?: boolean;
  /** If several states play the clip, the one with this name is preferred, even if it is a fallback. */
  stateName?: string;
}

/** The timing with which a controller or a timeline plays a clip. */
export function clipTiming(data: FrameData, name: string, { loops, stateName }: ClipTimingOptions = {}): Timing {
  const clip = data.clips[name];
  const usual = ownerOf(data, name);
  const named = stateName === undefined ? undefined : stateNamed(data, stateName, name);
  // The build checks a combo's window against the usual state, so another state must not lack any of its windows.
  const fits = (usual?.windows ?? []).every((window) => named?.windows?.some((own) => own.name === window.name));
  const state = (fits ? named : undefined) ?? usual ?? plainState(name, clip);
  return new Timing(state, clip, { loops: loops ?? (clip.loopStart !== undefined || state.play === "loop") });
}

/** The windows of the state that owns a clip, in clip frames. */
export function clipWindows(data: FrameData, clip: string): WindowData[] {
  const windows = ownerOf(data, clip)?.windows ?? [];
  return windows.map((window) => ({ name: window.name, ...clipFramesOf(window), flags: window.flags }));
}

/**
 * The owner is the state that is named after the clip, or else the first state that plays it on the ground, or else
 * in the air. A fallback owns nothing. A mirror image with no windows of its own takes its source's frame data.
 */
function ownerOf(data: FrameData, clip: string): StateData | undefined {
  const named = stateNamed(data, clip, clip);
  const states = Object.values(data.states).filter(({ fallback }) => !fallback);
  const own =
    states.find((state) => state === named) ??
    states.find((state) => state.clip === clip) ??
    states.find(({ air }) => air === clip);
  const source = data.clips[clip]?.mirrorOf;
  if (own?.windows?.length || source === undefined) return own;
  const inherited = ownerOf(data, source);
  return inherited?.windows?.length ? inherited : (own ?? inherited);
}

function stateNamed({ states }: FrameData, name: string, clip: string): StateData | undefined {
  const state = Object.hasOwn(states, name) ? states[name] : undefined;
  return state?.clip === clip ? state : undefined;
}
