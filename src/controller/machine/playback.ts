import type { ControllerStateData } from "../../format/controller-data.js";
import { addTravel, TRAVEL } from "../../runtime/root-motion.js";
import type { Leaf } from "./leaf.js";
import type { Tree } from "./tree.js";

const Slot = { state: 0, phase: 1, fade: 2, fadeRate: 3, footIk: 4, cover: 5, lead: 6, loops: 7, choices: 8 } as const;
const Id = { state: 0, shape: 1, count: 2 } as const;
// A state with no length, such as an empty one, still needs its exit times to come.
const TIMELESS_SECONDS = 1;
/** Sixty steps of 1/60 must make 1, though their sum is a little short of it. */
export const SLACK = 1e-9;

const times = new Float64Array(2);
const step = new Float64Array(TRAVEL);

type SavedPlayback = Record<"memory" | "ids", ArrayLike<number>>;

/** One state being played. A layer has several while it fades between them. */
export class Playback {
  readonly memory: Float64Array;
  /** The ids of its state and blend tree, by which another build recognises them. */
  readonly ids = new Float64Array(Id.count);
  /** The weight of each leaf of the tree. */
  readonly weights: Float64Array;
  readonly #choices: Float64Array;

  constructor(
    private readonly states: readonly ControllerStateData[],
    private readonly trees: readonly Tree[],
  ) {
    const weightsStart = Slot.choices + Math.max(...trees.map(({ choices }) => choices));
    this.memory = new Float64Array(weightsStart + Math.max(...trees.map(({ leaves }) => leaves.length)));
    this.#choices = this.memory.subarray(Slot.choices, weightsStart);
    this.weights = this.memory.subarray(weightsStart);
  }

  get index(): number {
    return this.memory[Slot.state] | 0;
  }

  get state(): ControllerStateData {
    return this.states[this.index];
  }

  get tree(): Tree {
    return this.trees[this.index];
  }

  get phase(): number {
    return this.memory[Slot.phase];
  }

  /** How far this state has faded in over the earlier ones, from 0 to 1. */
  get fade(): number {
    return this.memory[Slot.fade];
  }

  /** The share of the state's weight that goes to clips. The rest lets the layers below show. */
  get cover(): number {
    return this.memory[Slot.cover];
  }

  /** How much the feet are planted. It is weighted like the clips, so it is at most `cover`. */
  get footIk(): number {
    return this.memory[Slot.footIk];
  }

  /** Whether the state loops. If it has both loops and clips that play once, the clip that it began with decides. */
  get loops(): boolean {
    return this.memory[Slot.loops] === 1;
  }

  /** The leaf with most weight. */
  get lead(): Leaf {
    return this.tree.leaves[this.memory[Slot.lead] | 0];
  }

  start(state: number, phase: number, fadeSeconds: number, parameters: Float64Array): void {
    const { memory } = this;
    memory.fill(0);
    memory[Slot.state] = state;
    this.noteIds();
    memory[Slot.phase] = phase;
    memory[fadeSeconds > 0 ? Slot.fadeRate : Slot.fade] = fadeSeconds > 0 ? 1 / fadeSeconds : 1;
    this.settle(parameters);
  }

  copy({ memory, ids }: Playback): void {
    this.memory.set(memory);
    this.ids.set(ids);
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
    const { memory } = this;
    const saved = other.memory;
    this.start(this.stateOf(other), saved[Slot.phase], 0, parameters);
    memory[Slot.fade] = saved[Slot.fade];
    memory[Slot.fadeRate] = saved[Slot.fadeRate];
    if (other.ids[Id.shape] !== this.tree.shapeId) return;
    memory[Slot.loops] = saved[Slot.loops];
    for (let k = 0; k < this.tree.choices; k++) this.#choices[k] = saved[Slot.choices + k];
    this.weigh(parameters);
  }

  /** Picks the variants with which the state begins. */
  settle(parameters: Float64Array): void {
    this.choose(parameters);
    this.weigh(parameters);
    this.memory[Slot.loops] = Number(this.tree.loops && !this.lead.playsOnce);
  }

  seek(phase: number): void {
    this.memory[Slot.phase] = phase;
  }

  /** Picks the variants again, and returns whether any has changed. */
  choose(parameters: Float64Array): boolean {
    return this.tree.choose(parameters, this.#choices);
  }

  weigh(parameters: Float64Array): void {
    const { memory, weights, tree } = this;
    tree.weigh(parameters, this.#choices, weights);
    let lead = 0;
    memory[Slot.cover] = memory[Slot.footIk] = 0;
    for (let k = 0; k < tree.leaves.length; k++) {
      if (weights[k] > weights[lead]) lead = k;
      if (tree.leaves[k].name === undefined) continue;
      memory[Slot.cover] += weights[k];
      memory[Slot.footIk] += weights[k] * tree.leaves[k].footIk;
    }
    memory[Slot.lead] = lead;
  }

  /** How long this cycle takes at the present weights and speed. A state that is held still counts at its own speed. */
  cycleSeconds(parameters: Float64Array): number {
    const { spans } = this.tree;
    const { speedBy } = this.state;
    let seconds = 0;
    for (let span = 0; span < spans; span++) seconds += this.#spanSeconds(Math.floor(this.phase) * spans + span);
    return speedBy !== undefined && parameters[speedBy] > 0 ? seconds / parameters[speedBy] : seconds;
  }

  /** Lowers the seconds in `clock[0]` to the seconds that are left of the fade. */
  stopAtFadeEnd(clock: Float64Array): void {
    const { memory } = this;
    if (memory[Slot.fade] < 1) clock[0] = Math.min(clock[0], (1 - memory[Slot.fade]) / memory[Slot.fadeRate]);
  }

  /** Changes the clock as `advance` would, but leaves the phase and the fade as they are. */
  rehearse(clock: Float64Array, parameters: Float64Array): void {
    const { phase, fade } = this;
    this.advance(clock, parameters);
    this.memory[Slot.phase] = phase;
    this.memory[Slot.fade] = fade;
  }

  /**
   * Plays for the seconds in `clock[0]`, but not past the phase in `clock[1]`. Leaves the seconds played in `clock[0]`.
   */
  advance(clock: Float64Array, parameters: Float64Array): void {
    const { memory } = this;
    const { spans } = this.tree;
    const { speedBy } = this.state;
    const speed = speedBy === undefined ? 1 : Math.max(0, parameters[speedBy]);
    let left = speed > 0 ? clock[0] : 0;
    while (left > 0 && memory[Slot.phase] < clock[1]) {
      const span = Math.floor(memory[Slot.phase] * spans + SLACK);
      const cycleSeconds = (this.#spanSeconds(span) * spans) / speed;
      const end = Math.min(clock[1], (span + 1) / spans);
      const needed = (end - memory[Slot.phase]) * cycleSeconds;
      const arrives = needed <= left + SLACK;
      memory[Slot.phase] = arrives ? end : memory[Slot.phase] + left / cycleSeconds;
      left = arrives ? Math.max(0, left - needed) : 0;
    }
    clock[0] -= left;
    const fade = memory[Slot.fade] + clock[0] * memory[Slot.fadeRate];
    memory[Slot.fade] = fade > 1 - SLACK ? 1 : fade;
  }

  /** Writes the root motion of its clips, weighted, since the phase in `since[0]`. */
  travel(since: Float64Array, out: Float64Array): void {
    const { leaves } = this.tree;
    out.fill(0);
    for (let k = 0; k < leaves.length; k++) {
      const { timing } = leaves[k];
      if (this.weights[k] === 0 || !timing.clip.rootMotion) continue;
      times[0] = since[0];
      times[1] = this.memory[Slot.phase];
      leaves[k].toStateTime(times, 0);
      leaves[k].toStateTime(times, 1);
      timing.toTravelTimes(times);
      addTravel(step.fill(0), 0, timing, times);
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
