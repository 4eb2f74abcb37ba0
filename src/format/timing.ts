/**
 * The one place that works out a state's frames, loops, retiming and events. The Godot add-on and the generated C#
 * repeat this arithmetic, and test/support/timing-cases.ts holds all of them to the same answers.
 *
 * A frame is a whole number from 1. A time is a number of frames from 0, so frame 1 lasts from time 0 to time 1.
 * State times count the game's frames, and clip times count the animator's. `given` is the length that the game gave
 * the state, such as a hitstun, or 0.
 *
 * Times are passed in a `Float64Array`, because the engine allocates a fraction that a call takes or returns.
 */

import type { CharacterData, ClipData, EventData, StateData, WindowData } from "./character-data.js";

/** In frames. It absorbs the rounding of results that should be whole, such as sixty times 1/60, or 21 / 0.7. */
export const TIME_SLACK = 1e-6;

const NO_CLIP: ClipData = { frames: 0, events: [], errorMm: 0 };

const scratch = new Float64Array(2);

/** Returns false to skip the remaining events. `token` is the number that was passed to `callEvents`. */
export type EventListener = (event: EventData, token: number) => boolean;

interface TimingOptions {
  /** Overrides whether the state loops. A state that normally plays once is repeated whole, with its windows. */
  loops?: boolean;
  /** The state was made by `plainState`. */
  isPlain?: boolean;
}

/** The state that plays a clip that has no frame data. */
export function plainState(name: string, { loopStart }: ClipData): StateData {
  return { clip: name, play: loopStart ? "loop" : "free" };
}

/** The state of that name, or else the plain state of the clip of that name. */
export function playedState({ states, clips }: Pick<CharacterData, "states" | "clips">, name: string): StateData {
  return Object.hasOwn(states, name) ? states[name] : plainState(name, clips[name]);
}

/** Lists the data file's states, and then a plain state for each clip that no state is named after. */
export function playableStates({ states, clips }: Pick<CharacterData, "states" | "clips">): [string, StateData][] {
  const plain = Object.entries(clips).filter(([name]) => !Object.hasOwn(states, name));
  return [
    ...Object.entries(states),
    ...plain.map(([name, clip]): [string, StateData] => [name, plainState(name, clip)]),
  ];
}

/** The first and last clip frames that a window plays. */
export function clipFramesOf(window: WindowData): { first: number; last: number } {
  return { first: window.clipFirst ?? window.first, last: window.clipLast ?? window.last };
}

/** The length that the game must give a stretched state for its clip to play at the animator's speed. */
export function unstretchedLength({ stretch }: Pick<StateData, "stretch">, clipFrames: number): number {
  return Math.round((clipFrames * (stretch?.clipShare ?? 1)) / (stretch?.times ?? 1));
}

/** How one state plays one clip. It never changes, so all players share it. Only `events` allocates. */
export class Timing {
  readonly windows: readonly WindowData[];
  /** The index of the first window that is entered only when the game says, or -1. */
  readonly firstConditional: number;
  /** The clip time to which a loop goes back, or -1 if the clip plays once. */
  readonly loopStart: number;
  /** The state frames that one play-through takes, conditional windows included, when the game gives no length. */
  readonly length: number;
  /** The state frames that each lap of a loop takes after the first. */
  readonly lapLength: number;
  /** The latest clip time that shows if the clip plays once. */
  readonly lastPose: number;
  readonly #isPlain: boolean;
  /** The state normally plays once, and is being repeated. */
  readonly #repeats: boolean;
  /** The state is normally a loop, and is being played once, up to the pose that closes the loop. */
  readonly #closes: boolean;
  /** It is read once, because the engine allocates when it reads a fraction that may be absent. */
  readonly #clipShare: number;

  constructor(
    readonly state: StateData,
    readonly clip: ClipData = NO_CLIP,
    { loops = state.play === "loop", isPlain = false }: TimingOptions = {},
  ) {
    const isLoop = state.play === "loop";
    this.windows = state.windows ?? [];
    this.firstConditional = this.windows.findIndex(({ flags }) => flags?.includes("conditional"));
    this.#isPlain = isPlain;
    this.#repeats = loops && !isLoop;
    this.#closes = !loops && isLoop;
    this.#clipShare = state.stretch?.clipShare ?? 1;
    this.loopStart = loops ? (clip.loopStart ?? 1) - 1 : -1;
    this.lastPose = this.#closes && clip.loopStart !== undefined ? clip.frames : clip.frames - 1;
    if (state.play === "none") this.length = state.frames ?? 0;
    else this.length = loops || isLoop ? this.stateTimeOf(clip.frames) : this.lastFrame(0, Number.POSITIVE_INFINITY);
    const lapStart = Math.max(0, this.loopStart);
    this.lapLength = this.#repeats ? this.length - this.stateTimeOf(lapStart) : clip.frames - lapStart;
  }

  /** Returns -1 for a frame that is in no window. */
  windowIndexAt(frame: number): number {
    const { windows } = this;
    for (let index = 0; index < windows.length; index++)
      if (frame >= windows[index].first && frame <= windows[index].last) return index;
    return -1;
  }

  /** The window that is open at the state time in `clock[0]`. No window is open once the state has ended. */
  windowAt(clock: Float64Array): WindowData | undefined {
    let time = clock[0] + TIME_SLACK;
    if (time >= this.length && this.loopStart < 0) return undefined;
    if (time >= this.length && this.#repeats)
      time = this.length - this.lapLength + ((time - this.length) % this.lapLength);
    const index = this.windowIndexAt(Math.floor(time) + 1);
    return index < 0 ? undefined : this.windows[index];
  }

  /** Returns undefined if the game decides. */
  isActionableOn(frame: number, given: number): boolean | undefined {
    if (this.state.actionable !== undefined) return frame >= this.state.actionable;
    return given > 0 ? frame > given : undefined;
  }

  /** Whether a cancel into that state is open. One that has a condition is open only if it is passed. */
  cancelsOn(frame: number, into: string, condition: string | undefined): boolean {
    const { cancels } = this.state;
    for (let k = 0; cancels && k < cancels.length; k++) {
      const { first, last, when = condition } = cancels[k];
      if (frame >= first && frame <= last && when === condition && cancels[k].into.includes(into)) return true;
    }
    return false;
  }

  /** The frame that shows most nearly the same pose if the game gives the state no length. */
  usualFrame(frame: number, given: number): number {
    if (this.state.play !== "stretch" || given === 0) return frame;
    scratch[0] = frame - 1;
    scratch[1] = 1;
    this.toClipTime(scratch, 0, given);
    this.toClipTime(scratch, 1, 0);
    return Math.min(this.length, 1 + Math.round(scratch[0] / scratch[1])) | 0;
  }

  /** The state's last frame. The current `frame` shows whether the game has gone on into the conditional windows. */
  lastFrame(given: number, frame: number): number {
    const { state, clip, windows, firstConditional } = this;
    if (state.play === "loop" || state.play === "none") return Number.POSITIVE_INFINITY;
    if (state.play === "stretch") return Math.max(1, Math.ceil(this.#stretchedLength(given) - TIME_SLACK));
    if (firstConditional >= 0) {
      const { first } = windows[firstConditional];
      return frame < first ? first - 1 : windows[windows.length - 1].last;
    }
    // A plain clip plays on after the frames that it was given, as a landing clip does after its lag.
    if (state.play === "free" && given > 0) return this.#isPlain ? Math.max(given, clip.frames) : given;
    if (state.play !== "free" && state.play !== "tail" && state.frames !== undefined) return state.frames;
    // The part of the clip that follows the windows plays at its own speed.
    const last = windows.length > 0 ? windows[windows.length - 1] : undefined;
    const shift = last?.clipLast === undefined ? 0 : last.last - last.clipLast;
    return Math.max(1, clip.frames + shift, state.frames ?? 0, (state.actionable ?? 1) - 1);
  }

  /** Whether a lap of the clip ends with this frame, so that a fidget that starts next joins the loop. */
  endsLap(frame: number): boolean {
    const start = (this.clip.loopStart ?? 1) - 1;
    return (frame - start) % (this.clip.frames - start) === 0;
  }

  /** Turns the state time in `clock[at]` into a clip time. The result counts on past the end of the clip. */
  toClipTime(clock: Float64Array, at: number, given: number): void {
    const laps =
      this.#repeats && clock[at] >= this.length ? 1 + Math.floor((clock[at] - this.length) / this.lapLength) : 0;
    const time = clock[at] - laps * this.lapLength;
    const skipped = laps * (this.clip.frames - this.loopStart);
    if (this.state.play === "stretch") {
      clock[at] = skipped + (time * this.clip.frames) / this.#stretchedLength(given);
      return;
    }
    const { windows } = this;
    for (let index = windows.length - 1; index >= 0; index--) {
      const { first, last, clipFirst = first, clipLast = last } = windows[index];
      if (time < first - 1) continue;
      const within = Math.min(time, last) - (first - 1);
      const played = (within * (clipLast - clipFirst + 1)) / (last - first + 1);
      clock[at] = skipped + (clipFirst - 1 + played + Math.max(0, time - last));
      return;
    }
    clock[at] = skipped + time;
  }

  /** The reverse of `toClipTime`, for the first play-through of a state that was given no length. */
  stateTimeOf(clipTime: number): number {
    if (this.state.play === "stretch") return (clipTime * this.#stretchedLength(0)) / this.clip.frames;
    for (let index = this.windows.length - 1; index >= 0; index--) {
      const { first, last, clipFirst = first, clipLast = last } = this.windows[index];
      if (clipTime < clipFirst - 1) continue;
      const within = Math.min(clipTime, clipLast) - (clipFirst - 1);
      return first - 1 + (within * (last - first + 1)) / (clipLast - clipFirst + 1) + Math.max(0, clipTime - clipLast);
    }
    return clipTime;
  }

  /** Brings the clip time in `clock[0]` into the clip. A loop goes round, and any other clip holds its last pose. */
  wrap(clock: Float64Array): void {
    const { loopStart } = this;
    const { frames } = this.clip;
    if (loopStart < 0) clock[0] = Math.min(clock[0], this.lastPose);
    else if (clock[0] >= frames) clock[0] = loopStart + ((clock[0] - loopStart) % (frames - loopStart));
  }

  /** Turns the state time in `clock[0]` into the clip time to show. A state that has ended holds its last frame. */
  toPoseTime(clock: Float64Array): void {
    if (this.loopStart < 0 && clock[0] >= this.length - TIME_SLACK) clock[0] = this.length - (this.#closes ? 0 : 1);
    this.toClipTime(clock, 0, 0);
    this.wrap(clock);
  }

  /** Turns the state times in `clock[0]` and `clock[1]` into the clip times between which root motion is taken. */
  toTravelTimes(clock: Float64Array): void {
    for (let at = 0; at < 2; at++) {
      if (this.loopStart < 0) clock[at] = Math.min(clock[at], this.length);
      this.toClipTime(clock, at, 0);
    }
  }

  /**
   * Gives the listener the events of the state frames from `first` to `last`, in order. A state frame has the events
   * from its own clip time up to the next frame's, so each event falls on exactly one frame at any speed.
   */
  callEvents(first: number, last: number, given: number, listener: EventListener, token: number): void {
    const { loopStart } = this;
    const { frames, events } = this.clip;
    if (events.length === 0 || last < first) return;
    scratch[0] = first - 1;
    scratch[1] = last;
    this.toClipTime(scratch, 0, given);
    this.toClipTime(scratch, 1, given);
    const until = Math.ceil(scratch[1] - TIME_SLACK);
    for (let time = Math.ceil(scratch[0] - TIME_SLACK); time < until; time++) {
      const frame =
        1 + (loopStart >= 0 && time >= frames ? loopStart + ((time - loopStart) % (frames - loopStart)) : time);
      for (let k = 0; k < events.length; k++) if (events[k].frame === frame && !listener(events[k], token)) return;
    }
  }

  /** Lowers a state frame to the last one that plays. A loop has no last frame. */
  limit(frame: number): number {
    return this.loopStart < 0 ? Math.min(frame, Math.ceil(this.length - TIME_SLACK)) : frame;
  }

  /** Lists the events of the state frames up to `last`, each with the state frame on which it comes. */
  events(last: number): { frame: number; event: EventData }[] {
    const found: { frame: number; event: EventData }[] = [];
    const add: EventListener = (event, frame) => found.push({ frame, event }) > 0;
    const end = this.clip.events.length > 0 ? this.limit(last) : 0;
    for (let frame = 1; frame <= end; frame++) this.callEvents(frame, frame, 0, add, frame);
    return found;
  }

  /** The state frames over which a stretched state plays its whole clip. */
  #stretchedLength(given: number): number {
    const { frames, stretch } = this.state;
    return given > 0 ? (given * (stretch?.times ?? 1)) / this.#clipShare : (frames ?? this.clip.frames);
  }
}
