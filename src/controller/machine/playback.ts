import type { ControllerStateData } from "../../format/controller-data.js";
import { addTravel, clearTravel, TRAVEL } from "../../runtime/root-motion.js";
import { SLACK } from "./exits.js";
import type { Leaf } from "./leaf.js";
import type { Tree } from "./tree.js";

const Slot = { state: 0, phase: 1, fade: 2, fadeRate: 3, footIk: 4, cover: 5, lead: 6, loops: 7, choices: 8 } as const;
const Id = { state: 0, shape: 1, count: 2 } as const;
// A state with no length, such as an empty one, still needs its exit times to come.
const TIMELESS_SECONDS = 1;

/** The weights of a tree that has one leaf, which all its playbacks share. */
const ONLY_LEAF = Float64Array.of(1);

const times = new Float64Array(2);
const step = new Float64Array(TRAVEL);

type SavedPlayback = Record<"memory" | "ids", ArrayLike<number>>;

/** One state being played. A layer has several while it fades between them. */
export class Playback {
  /** The index of its state in the layer. */
  index = 0;
  state: ControllerStateData;
  tree: Tree;
  /** The leaf with most weight. */
  lead: Leaf;
  phase = 0;
  /** How far this state has faded in over the earlier ones, from 0 to 1. */
  fade = 0;
  /** The share of the state's weight that goes to clips. The rest lets the layers below show. */
  cover = 0;
  /** How much the feet are planted. It is weighted like the clips, so it is at most `cover`. */
  footIk = 0;
  /** Whether the state loops. If it has both loops and clips that play once, the clip that it began with decides. */
  loops = false;
  #fadeRate = 0;
  /** The weight of each leaf of the tree. */
  weights: Float64Array = ONLY_LEAF;
  readonly #ownWeights: Float64Array;
  readonly #choices: Float64Array;
  /** What a snapshot saves: the fields above as `store` leaves them, then the choices and the weights. */
  readonly memory: Float64Array;
  /** The ids of its state and blend tree, by which another build recognises them. */
  readonly ids = new Float64Array(Id.count);

  constructor(
    private readonly states: readonly ControllerStateData[],
    private readonly trees: readonly Tree[],
  ) {
    const weightsStart = Slot.choices + Math.max(...trees.map(({ choices }) => choices));
    this.memory = new Float64Array(weightsStart + Math.max(...trees.map(({ leaves }) => leaves.length)));
    this.#choices = this.memory.subarray(Slot.choices, weightsStart);
    this.#ownWeights = this.memory.subarray(weightsStart);
    this.state = states[0];
    this.tree = trees[0];
    this.lead = this.tree.leaves[0];
  }

  /** Whether its state is one of the layer's. Only a snapshot from Clipwright 1.0 can make this false. */
  get isKnown(): boolean {
    return this.index in this.trees;
  }

  store(): void {
    const { memory } = this;
    memory[Slot.state] = this.index;
    memory[Slot.phase] = this.phase;
    memory[Slot.fade] = this.fade;
    memory[Slot.fadeRate] = this.#fadeRate;
    memory[Slot.footIk] = this.footIk;
    memory[Slot.cover] = this.cover;
    memory[Slot.lead] = this.tree.leaves.indexOf(this.lead);
    memory[Slot.loops] = Number(this.loops);
  }

  load(): void {
    const { memory } = this;
    this.index = memory[Slot.state] | 0;
    this.phase = memory[Slot.phase];
    this.fade = memory[Slot.fade];
    this.#fadeRate = memory[Slot.fadeRate];
    this.footIk = memory[Slot.footIk];
    this.cover = memory[Slot.cover];
    this.loops = memory[Slot.loops] === 1;
    if (!this.isKnown) return;
    this.state = this.states[this.index];
    this.tree = this.trees[this.index];
    this.lead = this.tree.leaves[memory[Slot.lead] | 0];
    this.weights = this.tree.leaves.length === 1 ? ONLY_LEAF : this.#ownWeights;
  }

  start(state: number, phase: number, fadeSeconds: number, parameters: Float64Array): void {
    const { memory } = this;
    memory.fill(0);
    memory[Slot.state] = state;
    memory[Slot.phase] = phase;
    memory[fadeSeconds > 0 ? Slot.fadeRate : Slot.fade] = fadeSeconds > 0 ? 1 / fadeSeconds : 1;
    this.load();
    this.noteIds();
    this.settle(parameters);
  }

  copy(other: Playback): void {
    other.store();
    this.memory.set(other.memory);
    this.ids.set(other.ids);
    this.load();
  }

  noteIds(): void {
    this.ids[Id.state] = this.tree.stateId;
    this.ids[Id.shape] = this.tree.shapeId;
  }

  /** The index of the state that another build's playback was in, or -1. */
  stateOf({ ids }: SavedPlayback): number {
    return this.trees.findIndex(({ stateId }) => stateId === ids[Id.state]);
  }

  /** Goes on from another build's playback, whose state this build must have. */
  continueFrom(other: SavedPlayback, parameters: Float64Array): void {
    const saved = other.memory;
    this.start(this.stateOf(other), saved[Slot.phase], 0, parameters);
    this.fade = saved[Slot.fade];
    this.#fadeRate = saved[Slot.fadeRate];
    if (other.ids[Id.shape] !== this.tree.shapeId) return;
    this.loops = saved[Slot.loops] === 1;
    for (let k = 0; k < this.tree.choices; k++) this.#choices[k] = saved[Slot.choices + k];
    this.weigh(parameters);
  }

  /** Picks the variants with which the state begins. */
  settle(parameters: Float64Array): void {
    this.choose(parameters);
    this.weigh(parameters);
    this.loops = this.tree.loops && !this.lead.playsOnce;
  }

  /** Picks the variants again, and returns whether any has changed. */
  choose(parameters: Float64Array): boolean {
    return this.tree.choose(parameters, this.#choices);
  }

  weigh(parameters: Float64Array): void {
    const { tree } = this;
    const weights = this.#ownWeights;
    tree.weigh(parameters, this.#choices, weights);
    let lead = 0;
    this.cover = this.footIk = 0;
    for (let k = 0; k < tree.leaves.length; k++) {
      if (weights[k] > weights[lead]) lead = k;
      if (tree.leaves[k].name === undefined) continue;
      this.cover += weights[k];
      this.footIk += weights[k] * tree.leaves[k].footIk;
    }
    this.lead = tree.leaves[lead];
  }

  /** How long this cycle takes at the present weights and speed. A state that is held still counts at its own speed. */
  cycleSeconds(parameters: Float64Array): number {
    const { spans, speedBy } = this.tree;
    let seconds = 0;
    for (let span = 0; span < spans; span++) seconds += this.#spanSeconds(Math.floor(this.phase) * spans + span);
    return speedBy >= 0 && parameters[speedBy] > 0 ? seconds / parameters[speedBy] : seconds;
  }

  /** Lowers the seconds in `clock[0]` to the seconds that are left of the fade. */
  stopAtFadeEnd(clock: Float64Array): void {
    if (this.fade < 1) clock[0] = Math.min(clock[0], (1 - this.fade) / this.#fadeRate);
  }

  /** Changes the clock as `advance` would, but leaves the phase and the fade as they are. */
  rehearse(clock: Float64Array, parameters: Float64Array): void {
    const { phase, fade } = this;
    this.advance(clock, parameters);
    this.phase = phase;
    this.fade = fade;
  }

  /**
   * Plays for the seconds in `clock[0]`, but not past the phase in `clock[1]`. Leaves the seconds played in `clock[0]`.
   */
  advance(clock: Float64Array, parameters: Float64Array): void {
    const { spans, speedBy } = this.tree;
    const speed = speedBy < 0 ? 1 : Math.max(0, parameters[speedBy]);
    let left = speed > 0 ? clock[0] : 0;
    while (left > 0 && this.phase < clock[1]) {
      const span = Math.floor(this.phase * spans + SLACK);
      const cycleSeconds = (this.#spanSeconds(span) * spans) / speed;
      const end = Math.min(clock[1], (span + 1) / spans);
      const needed = (end - this.phase) * cycleSeconds;
      const arrives = needed <= left + SLACK;
      this.phase = arrives ? end : this.phase + left / cycleSeconds;
      left = arrives ? Math.max(0, left - needed) : 0;
    }
    clock[0] -= left;
    const fade = this.fade + clock[0] * this.#fadeRate;
    this.fade = fade > 1 - SLACK ? 1 : fade;
  }

  /** Writes the root motion of its clips, weighted, since the phase in `since[0]`. */
  travel(since: Float64Array, out: Float64Array): void {
    const { leaves } = this.tree;
    clearTravel(out);
    for (let k = 0; k < leaves.length; k++) {
      const { timing, travels } = leaves[k];
      if (this.weights[k] === 0 || !travels) continue;
      times[0] = since[0];
      times[1] = this.phase;
      leaves[k].toStateTime(times, 0);
      leaves[k].toStateTime(times, 1);
      timing.toTravelTimes(times);
      clearTravel(step);
      addTravel(step, 0, timing, times);
      for (let axis = 0; axis < TRAVEL; axis++) out[axis] += step[axis] * this.weights[k];
    }
  }

  /** How many seconds a span lasts at the current weights. `span` counts on through the cycles. */
  #spanSeconds(span: number): number {
    const { leaves, spans } = this.tree;
    let seconds = 0;
    let counted = 0;
    for (let k = 0; k < leaves.length; k++) {
      const own = leaves[k].spanSeconds[span % spans] * (span < spans ? 1 : leaves[k].lapShare);
      seconds += this.weights[k] * own;
      if (own > 0) counted += this.weights[k];
    }
    return counted > 0 ? seconds / counted : TIMELESS_SECONDS / spans;
  }
}
