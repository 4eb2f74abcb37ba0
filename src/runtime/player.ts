import type { WindowData } from "../format/character-data.js";
import { type Box, BoxBuffer, type BoxRole } from "../format/state-boxes.js";
import { type EventListener, TIME_SLACK } from "../format/timing.js";
import type { Character, DataOf, Hit, Names, Playable } from "./character.js";
import { RuntimeError } from "./errors.js";
import { checkFrames } from "./finite.js";
import type { Place } from "./place.js";
import { draw, resetPlayback, restorePlayback, SLOT_COUNT, Slot, SNAPSHOT_LENGTH, savePlayback } from "./playback.js";
import { addTravel, TRAVEL } from "./root-motion.js";
import { boxesOf, type State, type StateClip } from "./state.js";

/** Each callback may call `play`. Every entry is followed by exactly one exit. */
export interface PlayerOptions<Own extends Names = Names> {
  /** Plays at the start, and after any state that has no next one. Without it, such a state holds its last frame. */
  defaultState?: Playable<Own>;
  /** The seed for the random choice of fidgets. Default: 0. */
  seed?: number;
  onStateEnter?(state: Playable<Own>): void;
  onWindowEnter?(window: WindowData): void;
  onWindowExit?(window: WindowData, interrupted: boolean): void;
  onEvent?(name: Own["events"], argument: string | undefined): void;
  /** The state has no clip yet, so the last pose is held. */
  onClipMissing?(state: Playable<Own>): void;
}

export interface PlayOptions {
  /** The frames that the game gives the state, such as a hitstun or a landing lag. */
  length?: number;
  /** The state frame to start on. */
  frame?: number;
}

/** It holds nothing while a callback runs, so all players share it. */
const clock = new Float64Array(2);

/** Plays one character's states. Time passes in whole frames, so any step size gives the same callbacks. */
export class Player<Own extends Names = Names> {
  readonly #slots = new Float64Array(SLOT_COUNT);
  readonly #options: PlayerOptions<Own>;
  #openWindow: WindowData | undefined;
  /** Goes up whenever the state changes. If a callback changes it, the work that was under way stops. */
  #generation = 0;
  readonly #hearEvent: EventListener = ({ name, argument }, generation) => {
    this.#options.onEvent?.(name, argument);
    return generation === this.#generation;
  };

  constructor(
    readonly character: Character<Own>,
    options: PlayerOptions<Own> = {},
  ) {
    this.#options = options;
    this.reset();
  }

  /** Undefined until something is played. */
  get state(): Playable<Own> | undefined {
    return this.#state?.name;
  }

  /** The state frame, from 1. In a loop it keeps rising. */
  get frame(): number {
    return this.#slots[Slot.frame];
  }

  /** The clip that shows, if the state has one. */
  get clip(): Own["clips"] | undefined {
    return this.#clip?.name;
  }

  /** The position in that clip, from 1. It may fall between frames. */
  get clipFrame(): number {
    this.#readClock(true);
    return clock[0] + 1;
  }

  get window(): WindowData | undefined {
    return this.#openWindow;
  }

  /** Whether the player may act. It is undefined if the frame data leaves that to the game. */
  get actionable(): boolean | undefined {
    const state = this.#state;
    const slots = this.#slots;
    if (!state) return undefined;
    const { firstConditional } = state.timing;
    if (slots[Slot.hitpause] > 0 || (firstConditional >= 0 && slots[Slot.window] >= firstConditional)) return false;
    return state.timing.isActionableOn(slots[Slot.frame] + slots[Slot.finished], slots[Slot.given]);
  }

  /** True if the state has ended and no other state follows it. */
  get finished(): boolean {
    return this.#slots[Slot.finished] === 1;
  }

  /** 1 or -1. A state that starts backward flips it. */
  get facing(): number {
    return this.#slots[Slot.facing];
  }

  set facing(facing: number) {
    if (!Number.isNaN(facing)) this.#slots[Slot.facing] = facing < 0 ? -1 : 1;
  }

  /** While set, a state plays its aerial clip if it has one. */
  get airborne(): boolean {
    return this.#slots[Slot.airborne] === 1;
  }

  set airborne(airborne: boolean) {
    this.#slots[Slot.airborne] = airborne ? 1 : 0;
  }

  hasFlag(flag: string): boolean {
    return (this.#openWindow?.flags?.includes(flag) || this.#state?.data.flags?.includes(flag)) === true;
  }

  /** Whether a cancel into that state is open now. `condition` is what holds, such as `hit`. None is in a hitpause. */
  canCancel(into: Playable<Own>, condition?: string): boolean {
    this.character.numberOf(into);
    if (this.#slots[Slot.hitpause] > 0 || this.finished) return false;
    return this.#state?.timing.cancelsOn(this.frame | 0, into, condition) === true;
  }

  /** The hitboxes of this frame, in the character's space. Pass a buffer, and nothing is allocated. */
  hitboxes(buffer?: BoxBuffer): Box<DataOf<Own, "hitbox">>[] {
    return this.#boxes("hitboxes", buffer) as Box<never>[];
  }

  hurtboxes(buffer?: BoxBuffer): Box<DataOf<Own, "hurtbox">>[] {
    return this.#boxes("hurtboxes", buffer) as Box<never>[];
  }

  play(state: Playable<Own>, options?: PlayOptions): void {
    const length = options?.length ?? 0;
    const frame = options?.frame ?? 1;
    checkFrames("A length", length);
    checkFrames("A frame", frame, 1);
    this.#enter(this.character.numberOf(state), frame, length, true);
  }

  /** Plays this state when the current one ends, in place of the usual next state. */
  queue(state: Playable<Own>): void {
    this.#slots[Slot.queued] = this.character.numberOf(state);
  }

  /** Goes on to the windows that are entered only when the game says, as when a grab has caught someone. */
  proceed(): void {
    const state = this.#state;
    if (!state || state.timing.firstConditional < 0)
      throw new RuntimeError(
        "unknown-name",
        state ? `${state.name} has no conditional windows.` : "No state is playing.",
      );
    const { first } = state.timing.windows[state.timing.firstConditional];
    if (this.frame < first) this.#enter(this.#slots[Slot.state], first, 0, true, false);
  }

  /** Clears `airborne`, and plays the state's landing. Returns false if the state leaves the landing to the game. */
  land(): boolean {
    this.airborne = false;
    const data = this.#state?.data;
    const { character } = this;
    const lagState = character.landingLagState;
    const landing = data?.landingClip ?? (data?.landingLag === undefined ? data?.onLanding?.[0] : lagState?.name);
    if (landing === undefined) return false;
    const generation = this.#generation;
    this.#enter(character.numberOf(landing), 1, data?.landingLag ?? 0, true);
    // After an attack's own landing clip comes the state that would follow the common landing.
    const next = data?.landingClip && generation + 1 === this.#generation ? lagState?.data.next?.[0] : undefined;
    if (next) this.queue(next.state);
    return true;
  }

  /** Plays the spec's reaction for the hitstun, frozen on its first frame for `hitpause` frames. */
  hit(hit: Hit, hitpause = 0): void {
    checkFrames("A hitstun", hit.hitstun);
    checkFrames("A hitpause", hitpause);
    this.#enter(this.character.numberOf(this.character.reactionTo(hit)), 1, hit.hitstun, true);
    this.hitpause(hitpause);
  }

  /** Freezes the state for some frames. */
  hitpause(frames: number): void {
    checkFrames("A hitpause", frames);
    this.#slots[Slot.hitpause] = frames;
  }

  step(frames = 1): void {
    checkFrames("A step", frames);
    for (let left = frames; left > 0; left--) this.#tick();
    this.#travel();
  }

  /**
   * Steps by the whole frames in `seconds`. The remaining fraction is used for the pose, and kept for the next call.
   */
  advance(seconds: number): void {
    if (!(seconds >= 0 && seconds < Number.POSITIVE_INFINITY))
      throw new RangeError(`Cannot advance by ${seconds} seconds.`);
    const slots = this.#slots;
    const total = slots[Slot.fraction] + seconds * this.character.data.fps;
    const whole = Math.floor(total + TIME_SLACK);
    // A state that begins during these steps begins on a whole frame.
    slots[Slot.fraction] = 0;
    for (let left = whole; left > 0; left--) this.#tick();
    slots[Slot.fraction] = total - whole;
    this.#travel();
  }

  samplePose(pose: Float32Array): void {
    const slots = this.#slots;
    const { character } = this;
    let clip = this.#clip;
    this.#readClock(true);
    if (!clip && slots[Slot.heldState] >= 0) {
      clip = clipOf(character.state(slots[Slot.heldState]), slots[Slot.heldAirborne]);
      clock[0] = slots[Slot.heldTime];
    }
    clock[0] /= character.data.fps;
    if (clip) character.sampleAt(clip.name, clock, pose);
    else pose.set(character.bundle.rest);
  }

  /** Writes how far extracted root motion has gone since the last call, in the character's space at that call. */
  takeRootMotion(step: Place): void {
    const slots = this.#slots;
    step.x = slots[Slot.travel];
    step.y = slots[Slot.travel + 1];
    step.z = slots[Slot.travel + 2];
    step.yaw = slots[Slot.travel + 3];
    slots.fill(0, Slot.travel, Slot.travel + TRAVEL);
  }

  /** Saves the player. Pass an earlier snapshot to overwrite it, and nothing is allocated. */
  save(snapshot: Float64Array = new Float64Array(SNAPSHOT_LENGTH)): Float64Array {
    savePlayback(this.#slots, this.character as Character, snapshot);
    return snapshot;
  }

  /**
   * Restores a snapshot from any player of this character. It may come from another build, if this build has the
   * snapshot's states. No callback is called.
   */
  restore(snapshot: ArrayLike<number>): void {
    restorePlayback(this.#slots, this.character as Character, snapshot);
    this.#generation++;
    const window = this.#slots[Slot.window];
    this.#openWindow = window < 0 ? undefined : this.#state?.timing.windows[window];
  }

  /** Starts again as a new player would, for reuse from a pool. No exit callback is made. */
  reset(seed = this.#options.seed ?? 0): void {
    resetPlayback(this.#slots, seed);
    this.#generation++;
    this.#openWindow = undefined;
    const { defaultState } = this.#options;
    if (defaultState !== undefined) this.play(defaultState);
  }

  get #state(): State | undefined {
    const number = this.#slots[Slot.state];
    return number < 0 ? undefined : this.character.state(number);
  }

  get #clip(): StateClip | undefined {
    const state = this.#state;
    return state && clipOf(state, this.#slots[Slot.airborne]);
  }

  #boxes(role: BoxRole, buffer = new BoxBuffer()): Box[] {
    const state = this.#state;
    if (!state || (this.finished && role === "hitboxes")) return buffer.take(0);
    const frame = (this.#clip ?? state).timing.usualFrame(this.frame | 0, this.#slots[Slot.given] | 0);
    return boxesOf(state, this.airborne).at(role, frame, buffer);
  }

  /** Puts the present clip time, from 0, in the clock. */
  #readClock(wrapped: boolean): void {
    const slots = this.#slots;
    const clip = this.#clip;
    const isStill = slots[Slot.hitpause] > 0 || slots[Slot.finished] === 1;
    clock[0] = clip ? slots[Slot.frame] - 1 + (isStill ? 0 : Math.max(0, slots[Slot.fraction])) : 0;
    if (!clip) return;
    clip.timing.toClipTime(clock, 0, slots[Slot.given]);
    if (wrapped) clip.timing.wrap(clock);
  }

  /** Adds root motion up to the present, or up to the end of the frame if the state is ending. */
  #travel(toFrameEnd = false): void {
    const timing = this.#clip?.timing;
    if (!timing?.clip.rootMotion) return;
    const slots = this.#slots;
    this.#readClock(false);
    if (toFrameEnd) {
      clock[0] = slots[Slot.frame];
      timing.toClipTime(clock, 0, slots[Slot.given]);
    }
    clock[1] = Math.max(clock[0], slots[Slot.travelledTo]);
    clock[0] = slots[Slot.travelledTo];
    slots[Slot.travelledTo] = clock[1];
    addTravel(slots, Slot.travel, timing, clock);
  }

  #tick(): void {
    const slots = this.#slots;
    const state = this.#state;
    if (slots[Slot.hitpause] > 0) {
      slots[Slot.hitpause]--;
    } else if (state && slots[Slot.finished] === 0) {
      const frame = slots[Slot.frame];
      if (frame >= (this.#clip ?? state).timing.lastFrame(slots[Slot.given], frame)) {
        this.#end(state);
      } else if (!this.#fidget(state)) {
        slots[Slot.frame]++;
        this.#announceFrame(state);
      }
    }
  }

  #end(state: State): void {
    const slots = this.#slots;
    const next = state.data.next?.[0];
    const name = next?.state ?? this.#options.defaultState;
    this.#travel(true);
    if (slots[Slot.queued] >= 0) {
      this.#enter(slots[Slot.queued], 1, 0, false);
    } else if (name !== undefined) {
      this.#enter(this.character.numberOf(name), next?.frame ?? 1, 0, false);
    } else {
      slots[Slot.finished] = 1;
      this.#closeWindow(false);
    }
  }

  /** Starts a fidget if one is due. It starts only at the end of a lap, so that it joins the loop. */
  #fidget(state: State): boolean {
    const { fidgets } = this.character.data;
    const slots = this.#slots;
    const clip = this.#clip;
    if (!clip || state.name !== fidgets?.during || slots[Slot.frame] < fidgets.afterFrames) return false;
    const choices = this.character.fidgetNumbers;
    if (!clip.timing.endsLap(slots[Slot.frame]) || choices.length === 0) return false;
    this.#travel(true);
    this.#enter(choices[draw(slots, choices.length)], 1, 0, false);
    return true;
  }

  #enter(number: number, frame: number, given: number, interrupts: boolean, isNewState = true): void {
    const slots = this.#slots;
    const generation = ++this.#generation;
    this.#closeWindow(interrupts);
    if (generation !== this.#generation) return;
    this.#travel();
    if (this.#clip) {
      this.#readClock(true);
      slots[Slot.heldTime] = clock[0];
      slots[Slot.heldState] = slots[Slot.state];
      slots[Slot.heldAirborne] = slots[Slot.airborne];
    }

    const state = this.character.state(number);
    slots[Slot.state] = number;
    slots[Slot.frame] = frame;
    slots[Slot.given] = given;
    slots[Slot.finished] = slots[Slot.hitpause] = 0;
    this.#readClock(false);
    slots[Slot.travelledTo] = clock[0];
    if (isNewState) {
      slots[Slot.queued] = -1;
      if (state.data.startsBackward) slots[Slot.facing] *= -1;
      this.#options.onStateEnter?.(state.name);
      if (state.data.missing && generation === this.#generation) this.#options.onClipMissing?.(state.name);
    }
    if (generation === this.#generation) this.#announceFrame(state);
  }

  #closeWindow(interrupted: boolean): void {
    const window = this.#openWindow;
    this.#openWindow = undefined;
    this.#slots[Slot.window] = -1;
    if (window) this.#options.onWindowExit?.(window, interrupted);
  }

  /** Makes the callbacks of the frame that has just begun. */
  #announceFrame(state: State): void {
    const slots = this.#slots;
    const generation = this.#generation;
    const index = state.timing.windowIndexAt(slots[Slot.frame]);
    const window = index < 0 ? undefined : state.timing.windows[index];
    if (index === slots[Slot.window] && window?.name === this.#openWindow?.name) {
      // After a rebuild it is the same window, with its new frames and flags.
      this.#openWindow = window;
    } else {
      this.#closeWindow(false);
      if (generation !== this.#generation) return;
      slots[Slot.window] = index;
      this.#openWindow = window;
      if (window) this.#options.onWindowEnter?.(window);
    }

    if (!this.#options.onEvent || generation !== this.#generation) return;
    const frame = slots[Slot.frame];
    this.#clip?.timing.callEvents(frame, frame, slots[Slot.given], this.#hearEvent, generation);
  }
}

function clipOf(state: State, airborne: number): StateClip | undefined {
  return airborne === 1 ? (state.air ?? state.ground) : state.ground;
}
