/**
 * One table of frame data, and what it must mean to the player, the controller, the timeline, `inspect`, the preview,
 * the Godot add-on and the generated C#. Every expected value was worked out by hand.
 * Tick 0 is the moment at which the state starts, so tick 3 shows state frame 4.
 */

import type { CharacterData, ClipData, StateData, WindowData } from "../../src/index.js";
import type { Case } from "./runtime-cases.js";

/** What is seen on one tick. */
export interface Tick {
  clipFrame: number;
  window: string;
  events: string[];
}

export interface TimingCase {
  /** The name of both the state and its clip. */
  name: string;
  clip: Omit<ClipData, "errorMm" | "events">;
  /** Each event is named after its clip frame: `e11` is on clip frame 11. */
  eventFrames: number[];
  state: Omit<StateData, "clip">;
  /** The frames that the state lasts, or that the first lap of a loop does. */
  frames: number;
  /** The clip frame on each tick. A state that ends is followed for one tick more. */
  clipFrames: number[];
  /** The first letter of the open window on each tick, or `-`. */
  windows: string;
  /** The events that come on each tick that has any. */
  events: Record<number, string[]>;
  bar: string;
}

function window(name: string, first: number, last: number, clipFirst?: number, clipLast?: number): WindowData {
  return { name, first, last, clipFirst, clipLast };
}

export const TIMING_CASES: TimingCase[] = [
  {
    name: "Plain",
    clip: { frames: 4 },
    eventFrames: [1, 3, 4],
    state: { play: "tail", frames: 4, windows: [window("startup", 1, 2), window("active", 3, 4)] },
    frames: 4,
    clipFrames: [1, 2, 3, 4, 4],
    windows: "ssaa-",
    events: { 0: ["e1"], 2: ["e3"], 3: ["e4"] },
    bar: "░░██",
  },
  {
    // Each startup frame plays 10/3 clip frames. So frame 1 has clip frames 1 to 4, frame 2 has 5 to 7, and frame 3 has 8 to 10.
    name: "Hurried",
    clip: { frames: 20 },
    eventFrames: [4, 5, 10, 11, 20],
    state: {
      play: "tail",
      frames: 13,
      windows: [window("startup", 1, 3, 1, 10), window("active", 4, 6, 11, 13), window("recovery", 7, 13, 14, 20)],
    },
    frames: 13,
    clipFrames: [1, 1 + 10 / 3, 1 + 20 / 3, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 20],
    windows: "sssaaarrrrrrr-",
    events: { 0: ["e4"], 1: ["e5"], 2: ["e10"], 3: ["e11"], 12: ["e20"] },
    bar: "░░░███▒▒▒▒▒▒▒",
  },
  {
    // Two clip frames take four state frames. The other two clip frames follow at their own speed.
    name: "Slowed",
    clip: { frames: 4 },
    eventFrames: [2, 3],
    state: { play: "tail", frames: 4, actionable: 5, windows: [window("startup", 1, 4, 1, 2)] },
    frames: 6,
    clipFrames: [1, 1.5, 2, 2.5, 3, 4, 4],
    windows: "ssss---",
    events: { 2: ["e2"], 4: ["e3"] },
    bar: "░░░░|··",
  },
  {
    // The last state frame shows clip frame 5, has the events of clip frames 5 to 7, and is then held.
    name: "HurriedEnd",
    clip: { frames: 7 },
    eventFrames: [5, 7],
    state: { play: "tail", frames: 3, windows: [window("active", 1, 1), window("recovery", 2, 3, 2, 7)] },
    frames: 3,
    clipFrames: [1, 2, 5, 5],
    windows: "arr-",
    events: { 2: ["e5", "e7"] },
    bar: "█▒▒",
  },
  {
    // An exact state ends on its last frame, so the rest of the clip never plays.
    name: "Cut",
    clip: { frames: 6 },
    eventFrames: [3, 4],
    state: { play: "exact", frames: 3 },
    frames: 3,
    clipFrames: [1, 2, 3, 3],
    windows: "----",
    events: { 2: ["e3"] },
    bar: "···",
  },
  {
    // The state outlasts its clip, which holds its last frame.
    name: "Held",
    clip: { frames: 2 },
    eventFrames: [2],
    state: { play: "exact", frames: 4, actionable: 5 },
    frames: 4,
    clipFrames: [1, 2, 2, 2, 2],
    windows: "-----",
    events: { 1: ["e2"] },
    bar: "────|",
  },
  {
    // A tail state plays its whole clip, though the player may act earlier.
    name: "Tail",
    clip: { frames: 4 },
    eventFrames: [4],
    state: { play: "tail", frames: 2, actionable: 3 },
    frames: 4,
    clipFrames: [1, 2, 3, 4, 4],
    windows: "-----",
    events: { 3: ["e4"] },
    bar: "──|··",
  },
  {
    // Six clip frames take three state frames, two to each.
    name: "Stretched",
    clip: { frames: 6 },
    eventFrames: [2, 3, 6],
    state: { play: "stretch", frames: 3, stretch: { to: "frames" } },
    frames: 3,
    clipFrames: [1, 3, 5, 5],
    windows: "----",
    events: { 0: ["e2"], 1: ["e3"], 2: ["e6"] },
    bar: "···",
  },
  {
    // Frames 1 and 2 are the lead-in, and frames 3 to 5 repeat.
    name: "LeadIn",
    clip: { frames: 5, loopStart: 3 },
    eventFrames: [1, 3],
    state: { play: "loop" },
    frames: 5,
    clipFrames: [1, 2, 3, 4, 5, 3, 4, 5, 3],
    windows: "---------",
    events: { 0: ["e1"], 2: ["e3"], 5: ["e3"], 8: ["e3"] },
    bar: "·····",
  },
  {
    // A loop's frames count on, so its window, and with it the retiming, comes only in the first lap.
    name: "HurriedLoop",
    clip: { frames: 6, loopStart: 1 },
    eventFrames: [2, 5],
    state: { play: "loop", windows: [window("startup", 1, 2, 1, 4)] },
    frames: 4,
    clipFrames: [1, 3, 5, 6, 1, 2, 3, 4, 5, 6, 1, 2],
    windows: "ss----------",
    events: { 0: ["e2"], 2: ["e5"], 5: ["e2"], 8: ["e5"], 11: ["e2"] },
    bar: "░░··",
  },
];

/** The character `dummy`, with a clip and a state for each case. */
export const TIMING_DATA: CharacterData = {
  formatVersion: 1,
  id: "dummy",
  fps: 60,
  values: {},
  joints: [],
  clips: Object.fromEntries(
    TIMING_CASES.map(({ name, clip, eventFrames }) => [
      name,
      { ...clip, errorMm: 0, events: eventFrames.map((frame) => ({ name: `e${frame}`, frame })) },
    ]),
  ),
  states: Object.fromEntries(TIMING_CASES.map(({ name, state }) => [name, { ...state, clip: name }])),
};

/** Rounds the clip frame, so that ticks can be compared exactly. */
export function tick(clipFrame: number, window: string | undefined, events: string[]): Tick {
  return { clipFrame: Number(clipFrame.toFixed(4)), window: window?.[0] || "-", events };
}

export function expectedTicks({ clipFrames, windows, events }: TimingCase): Tick[] {
  return clipFrames.map((clipFrame, index) => tick(clipFrame, windows[index], events[index] ?? []));
}

/** The steps that take a player, in any language, through a case. */
export function playerSteps({ name, clipFrames }: TimingCase): Case {
  const ticks = clipFrames.flatMap((_, index): Case["do"] => [
    index ? ["step", 1] : ["play", name],
    ["where"],
    ["window"],
  ]);
  return { name, do: ticks };
}

/** Reads what a player answered to `playerSteps`. */
export function ticksIn(heard: readonly unknown[]): Tick[] {
  const ticks: Tick[] = [];
  let events: string[] = [];
  for (const [index, answer] of heard.entries()) {
    if (typeof answer === "string" && answer.startsWith("event ")) events.push(answer.slice("event ".length));
    if (!Array.isArray(answer)) continue;
    ticks.push(tick(answer[3], String(heard[index + 1]), events));
    events = [];
  }
  return ticks;
}
