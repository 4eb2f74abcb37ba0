import type { CharacterData, WindowData } from "../../format/character-data.js";
import { type FadeData, INTERRUPTERS, type LayerData } from "../../format/controller-data.js";
import { type EventListener, TIME_SLACK } from "../../format/timing.js";
import type { Names } from "../../runtime/character.js";
import { unknownName } from "../../runtime/errors.js";
import { shared } from "../../runtime/shared.js";
import { ownedPart, type Part, part, type SavedParts, takeOver } from "../snapshot/parts.js";
import { Combos } from "./combos.js";
import { isExitDue, SLACK, stopAtExits, type Transition, transitionOf } from "./exits.js";
import { Fader } from "./fader.js";
import { keptPhase } from "./kept-phase.js";
import type { Leaf } from "./leaf.js";
import type { Parameters } from "./parameters.js";
import type { Playback } from "./playback.js";
import { Tree } from "./tree.js";

/** A callback may set parameters and call `play`. Every entry is followed by exactly one exit. */
export interface LayerCallbacks<Own extends Names = Names> {
  onStateEnter?(state: string, layer: Layer): void;
  /** Called after each step. */
  onStateUpdate?(state: string, layer: Layer): void;
  /** Called as the state starts to fade out, before the next state's entry. */
  onStateExit?(state: string, layer: Layer): void;
  /** In a blend, only the clip with the most weight has its events called. */
  onEvent?(name: Own["events"], argument: string | undefined, layer: Layer): void;
}

/** What a layer needs of its controller. @internal */
export interface LayerHost {
  data: CharacterData;
  parameters: Parameters;
  callbacks: LayerCallbacks;
  inertialize(seconds: number): void;
}

const Slot = { factor: 0, interruptedBy: 1, called: 2, count: 3 } as const;
/**
 * The bits of `#called`, which say what callbacks the current state has had. `events` is set once the events of the
 * state's current frame have been called. They wait until it is certain that no transition leaves at that same moment.
 */
const Called = { entry: 1, events: 2 } as const;
// States that lead to each other at once would otherwise never let time pass.
const MOST_INSTANT_CHANGES = 8;
const VARIANT_CHANGE_SECONDS = 0.2;

// These hold nothing while a callback runs, so all layers share them.
const clock = new Float64Array(2);
const times = new Float64Array(2);

const anyOf = shared(({ any }: LayerData) => any.map(transitionOf));

/** One state machine of a controller. */
export class Layer {
  readonly name: string;
  /** @internal */
  readonly fader: Fader;
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly parts: readonly Part[];
  #factor = 1;
  /** The index in `INTERRUPTERS` of what may interrupt the last fade. */
  #interrupter = 0;
  #called = 0;
  readonly #memory = new Float64Array(Slot.count);
  /** The layer's own memory and each combo's. These parts mean the same in every build. */
  readonly #plainParts: readonly Part[];
  readonly #any: readonly Transition[];
  readonly #combos: Combos;
  readonly #host: LayerHost;
  readonly #bit: number;
  /** Goes up whenever the state changes. If a callback changes it, the work that was under way stops. */
  #generation = 0;
  #isStopping = false;
  readonly #hearEvent: EventListener = ({ name, argument }, generation) => {
    this.#host.callbacks.onEvent?.(name, argument, this);
    return generation === this.#generation;
  };

  /** @internal */
  constructor(
    /** @internal */
    readonly data: LayerData,
    index: number,
    host: LayerHost,
  ) {
    this.name = data.name;
    this.#host = host;
    this.#bit = 1 << index;
    this.fader = new Fader(
      data.name,
      data.states,
      data.states.map((state) => Tree.of(state, host.data)),
    );
    this.#any = anyOf(data);
    this.#combos = Combos.for(data.combos);
    const comboParts = data.combos.map(({ on, chain }, k) => {
      const attacks = chain.map((state) => data.states[state].name);
      return part(this.#combos.all[k].memory, "combo", data.name, host.parameters.data[on].name, attacks);
    });
    this.#plainParts = [ownedPart(this, this.#memory, "layer", data.name), ...comboParts];
    this.parts = [this.#plainParts[0], ...this.fader.parts, ...comboParts];
    this.fader.push(data.start, 0, 0, host.parameters.memory);
  }

  get state(): string {
    return this.fader.present.state.name;
  }

  /** How much of the state has played: 1 at its end, or for a loop at the end of its first cycle. */
  get phase(): number {
    return this.fader.present.phase;
  }

  get fading(): boolean {
    return this.fader.count > 1;
  }

  /** The clip that is playing. In a blend, this is the clip with the most weight. */
  get clip(): string | undefined {
    return this.fader.present.lead.name;
  }

  /** The position in that clip, from 1. It may fall between frames. */
  get clipFrame(): number {
    const { lead, phase } = this.fader.present;
    times[0] = phase;
    lead.toStateTime(times, 0);
    lead.timing.toPoseTime(times);
    return times[0] + 1;
  }

  /** The window that is open, as a player gives it. Its `first` and `last` are state frames. */
  get window(): WindowData | undefined {
    const { lead, phase } = this.fader.present;
    times[0] = phase;
    lead.toStateTime(times, 0);
    return lead.timing.windowAt(times);
  }

  /** The weight that its settings give it, times `factor`. */
  get weight(): number {
    return this.#factor * this.#host.parameters.amount(this.data.weight);
  }

  /** A factor from 0 to 1 that the game can apply to the layer's weight. It starts at 1. */
  get factor(): number {
    return this.#factor;
  }

  set factor(factor: number) {
    if (!(factor >= 0 && factor <= 1)) throw new RangeError(`A layer's factor is from 0 to 1, not ${factor}.`);
    this.#factor = factor;
  }

  /** Goes to a state, whatever the transitions say. */
  play(state: string, fadeSeconds = 0): void {
    if (!(fadeSeconds >= 0 && fadeSeconds < Number.POSITIVE_INFINITY))
      throw new RangeError(`A fade cannot last ${fadeSeconds} seconds.`);
    const names = this.data.states.map(({ name }) => name);
    if (!names.includes(state)) throw unknownName(`The layer ${this.name}`, "state", state, names);
    this.#change(names.indexOf(state), { duration: fadeSeconds, interruptedBy: "destination" });
  }

  /** @internal */
  step(seconds: number): void {
    const { parameters, callbacks } = this.#host;
    const { fader } = this;
    // The first state was made before the game could set any parameter.
    if (!this.#hasCalled(Called.entry) && this.phase === 0) fader.present.settle(parameters.memory);
    this.#enter();
    if (parameters.haveChangedFor(this.#bit)) this.#followParameters();
    this.#combos.listen(parameters.memory);

    for (let left = seconds; ; ) {
      this.#settleMoment();
      if (left <= SLACK) break;
      const { lead } = fader.present;
      clock[0] = left;
      this.#playOn();
      left -= clock[0];
      this.#callEvents(lead, false);
    }
    // The trigger can reset, because a press that is still waiting is kept in its combo's buffer.
    for (let k = 0; k < this.data.combos.length; k++) parameters.use(this.data.combos[k].on, this.#bit);
    callbacks.onStateUpdate?.(this.state, this);
  }

  /** @internal Calls `onStateExit` for the current state. If the callback plays a state, the next step enters it. */
  stop(): void {
    this.#isStopping = true;
    try {
      this.#leave();
    } finally {
      this.#isStopping = false;
    }
  }

  #followParameters(): void {
    const { fader } = this;
    const { memory: parameters } = this.#host.parameters;
    // An attack keeps the variant that it began with, and a stance follows its parameter.
    if (fader.present.loops && fader.present.choose(parameters)) this.#host.inertialize(VARIANT_CHANGE_SECONDS);
    for (let index = 0; index < fader.count; index++) fader.at(index).weigh(parameters);
  }

  #leave(): void {
    if (!this.#hasCalled(Called.entry)) return;
    this.#called &= ~Called.entry;
    this.#host.callbacks.onStateExit?.(this.state, this);
  }

  /** @internal */
  store(): void {
    this.#memory[Slot.factor] = this.#factor;
    this.#memory[Slot.interruptedBy] = this.#interrupter;
    this.#memory[Slot.called] = this.#called;
  }

  /** @internal */
  load(): void {
    this.#factor = this.#memory[Slot.factor];
    this.#interrupter = this.#memory[Slot.interruptedBy] | 0;
    this.#called = this.#memory[Slot.called] | 0;
  }

  /** @internal Whether another build had a layer of this name. */
  isIn(saved: SavedParts): boolean {
    return saved.has(this.#plainParts[0].id);
  }

  /**
   * @internal Carries on from the saved layer of this name, and returns whether all of that layer's states still exist.
   * If its current state is gone, the layer starts again.
   */
  continueFrom(saved: SavedParts): boolean {
    takeOver(this.#plainParts, saved);
    const kept = this.fader.continueFrom(saved, this.#host.parameters.memory);
    if (kept === "none") this.#called = 0;
    return kept === "all";
  }

  #enter(): void {
    if (this.#hasCalled(Called.entry) || this.#isStopping) return;
    this.#called |= Called.entry;
    this.#host.callbacks.onStateEnter?.(this.state, this);
  }

  #hasCalled(bit: number): boolean {
    return (this.#called & bit) !== 0;
  }

  /** Takes the transitions that are due, and then calls the events of the frame that has just begun. */
  #settleMoment(): void {
    for (let changes = 0; changes < MOST_INSTANT_CHANGES; changes++) {
      if (this.#changeIfDue()) continue;
      if (this.#hasCalled(Called.events)) return;
      times[0] = this.phase;
      // An event's callback may set a parameter or play a state, so the transitions are tried again after it.
      if (!this.#callEvents(this.fader.present.lead, true)) return;
    }
  }

  /**
   * Plays for the seconds in `clock[0]`, but stops where a transition may be due. Leaves the seconds played there, and
   * the phase at which it began in `times[0]`.
   */
  #playOn(): void {
    const { fader } = this;
    const { present, source } = fader;
    const { index, tree } = present;
    const { memory: parameters } = this.#host.parameters;
    present.stopAtFadeEnd(clock);
    if (source && (this.#interruptedBy === "source" || this.#interruptedBy === "both")) {
      clock[1] = Number.POSITIVE_INFINITY;
      stopAtExits(clock, source.tree.transitions, source);
      source.rehearse(clock, parameters);
    }
    clock[1] = Number.POSITIVE_INFINITY;
    stopAtExits(clock, this.#any, present);
    stopAtExits(clock, tree.transitions, present);
    this.#combos.stopAtWindows(clock, present);
    times[0] = present.phase;
    fader.advance(clock, parameters);
    this.#combos.advance(clock, index);
  }

  /**
   * Calls the events of the state frames that have begun since the phase in `times[0]`. A frame that begins at this
   * very moment is included only with `includesNow`. Returns whether any of those frames could have had an event.
   */
  #callEvents(leaf: Leaf, includesNow: boolean): boolean {
    const { timing } = leaf;
    times[1] = this.phase;
    leaf.toStateTime(times, 0);
    leaf.toStateTime(times, 1);
    const done = this.#hasCalled(Called.events)
      ? Math.floor(times[0] + TIME_SLACK) + 1
      : Math.ceil(times[0] - TIME_SLACK);
    const current = Math.floor(times[1] + TIME_SLACK) + 1;
    const last = includesNow ? current : Math.ceil(times[1] - TIME_SLACK);
    if (Math.max(done, last) >= current) this.#called |= Called.events;
    else this.#called &= ~Called.events;
    if (last <= done || !leaf.hasEvents) return false;
    if (this.#host.callbacks.onEvent && this.weight > 0)
      timing.callEvents(done + 1, timing.limit(last), 0, this.#hearEvent, this.#generation);
    return true;
  }

  get #interruptedBy(): FadeData["interruptedBy"] {
    return this.fading ? INTERRUPTERS[this.#interrupter] : "destination";
  }

  #changeIfDue(): boolean {
    const { present, source } = this.fader;
    const by = this.#interruptedBy;
    if (by === "none") return false;
    return (
      this.#takeFirst(this.#any, present) ||
      this.#goOnWithCombo() ||
      (by !== "source" && this.#takeFirst(present.tree.transitions, present)) ||
      (by !== "destination" && source !== undefined && this.#takeFirst(source.tree.transitions, source))
    );
  }

  /**
   * Takes the first transition that is due. An any-state transition restarts the current state only if it uses a
   * trigger.
   */
  #takeFirst(transitions: readonly Transition[], from: Playback): boolean {
    const { present } = this.fader;
    const isFromAny = transitions === this.#any;
    for (let k = 0; k < transitions.length; k++) {
      const { to, when } = transitions[k];
      if (!isExitDue(transitions[k], from) || !this.#host.parameters.hold(when, this.#bit)) continue;
      let isTriggered = false;
      for (let c = 0; c < when.length; c++) isTriggered = this.#use(when[c].parameter) || isTriggered;
      if (to !== present.index || isTriggered || (from === present && !isFromAny)) {
        this.#change(to, transitions[k].fade);
        return true;
      }
      // If a later any-state transition were taken, this one would undo it, and the two would take turns for ever.
      if (isFromAny) break;
    }
    return false;
  }

  #goOnWithCombo(): boolean {
    const taken = this.#combos.take(this.fader.present, this.#host.parameters.memory);
    if (taken < 0) return false;
    const combo = this.data.combos[taken];
    this.#use(combo.on);
    this.#change(combo.chain[this.#combos.all[taken].link], combo);
    return true;
  }

  /** Uses the parameter up if it is a trigger that is set, and returns whether it was. */
  #use(parameter: number): boolean {
    this.#combos.cancel(parameter);
    return this.#host.parameters.use(parameter, this.#bit);
  }

  #change(to: number, { duration, normalised, inertial, keepPhase, interruptedBy }: FadeData): void {
    const generation = ++this.#generation;
    this.#leave();
    if (generation !== this.#generation) return;
    const { fader } = this;
    const { memory: parameters } = this.#host.parameters;
    const seconds = normalised ? duration * fader.present.cycleSeconds(parameters) : duration;
    const { state, tree, lead, phase } = fader.present;
    const wasFull = fader.push(to, 0, inertial ? 0 : seconds, parameters);
    if (keepPhase) fader.present.phase = keptPhase({ state, tree, lead, phase }, fader.present);
    // A state that carries on another's cycle must not repeat a footstep that the other has just called.
    if (!keepPhase || phase === 0 || (!tree.loops && phase >= 1)) this.#called &= ~Called.events;
    if (inertial || wasFull) this.#host.inertialize(seconds);
    this.#interrupter = INTERRUPTERS.indexOf(interruptedBy);
    this.#enter();
  }
}
