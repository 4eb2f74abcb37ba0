import type { ControllerStateData } from "../../format/controller-data.js";
import { clearTravel, TRAVEL } from "../../runtime/root-motion.js";
import { keyPart, ownedPart, type Part, type SavedParts } from "../snapshot/parts.js";
import { Playback } from "./playback.js";
import type { Tree } from "./tree.js";

// A fade that is interrupted goes on under the next one, so that nothing jumps.
const MOST_PLAYBACKS = 4;

const since = new Float64Array(1);
const own = new Float64Array(2);
const travelled = new Float64Array(TRAVEL);
const mixed = new Float64Array(TRAVEL);
/** The layers that have no root motion share this. */
const NO_TRAVEL = new Float64Array(TRAVEL);

/** The states that a layer is showing: the current state, and under it the states that are fading out. */
export class Fader {
  /** The oldest playback comes first. Only the first `count` are in use. */
  readonly playbacks: readonly Playback[];
  count = 0;
  /** The last playback that is in use. */
  present: Playback;
  /** The root motion since `beginStep`. */
  readonly travel: Float64Array;
  /** For how many of the seconds since then its states have hidden the layers below. */
  coveredSeconds = 0;
  readonly #memory = new Float64Array(1);
  readonly parts: readonly Part[];
  readonly #countPart: Part;
  readonly #playbackParts: readonly { memory: Part; ids: Part }[];

  constructor(layer: string, states: readonly ControllerStateData[], trees: readonly Tree[]) {
    this.playbacks = Array.from({ length: MOST_PLAYBACKS }, () => new Playback(states, trees));
    this.present = this.playbacks[0];
    this.travel = trees.some(({ travels }) => travels) ? new Float64Array(TRAVEL) : NO_TRAVEL;
    this.#countPart = ownedPart(this, this.#memory, "fader", layer);
    this.#playbackParts = this.playbacks.map((playback, index) => ({
      memory: ownedPart(playback, playback.memory, "playback", layer, index),
      ids: keyPart(playback.ids, "playback ids", layer, index),
    }));
    this.parts = [this.#countPart, ...this.#playbackParts.flatMap(({ memory, ids }) => [memory, ids])];
  }

  store(): void {
    this.#memory[0] = this.count;
  }

  load(): void {
    this.#keep(this.#memory[0] | 0);
  }

  /** One of the playbacks in use. Most layers have only one, which is reached without the list. */
  at(index: number): Playback {
    return index === this.count - 1 ? this.present : this.playbacks[index];
  }

  /** The state that is being faded from, if any. */
  get source(): Playback | undefined {
    return this.count > 1 ? this.playbacks[this.count - 2] : undefined;
  }

  /** Starts a state. Returns whether the oldest playback had to be dropped early to make room. */
  push(state: number, phase: number, fadeSeconds: number, parameters: Float64Array): boolean {
    const isFull = fadeSeconds > 0 && this.count === MOST_PLAYBACKS;
    this.#drop(fadeSeconds > 0 ? Number(isFull) : this.count);
    this.#keep(this.count + 1);
    this.present.start(state, phase, fadeSeconds, parameters);
    return isFull;
  }

  /**
   * Continues from another build's parts, leaving out the states that are gone. If the current state is gone, nothing
   * changes. Returns how many of the states were taken over.
   */
  continueFrom(saved: SavedParts, parameters: Float64Array): "all" | "some" | "none" {
    const numbersOf = ({ id }: Part): ArrayLike<number> => saved.get(id) ?? [];
    const count = numbersOf(this.#countPart)[0];
    const all = this.#playbackParts.map(({ memory, ids }) => ({ memory: numbersOf(memory), ids: numbersOf(ids) }));
    const kept = all.slice(0, count).filter((other) => this.present.stateOf(other) >= 0);
    if (!kept.includes(all[count - 1])) return "none";
    for (const [index, other] of kept.entries()) this.playbacks[index].continueFrom(other, parameters);
    this.#keep(kept.length);
    return kept.length === count ? "all" : "some";
  }

  /** Fills in the ids for a snapshot that has none. Returns false if it plays a state that the layer does not have. */
  noteIds(): boolean {
    const inUse = this.playbacks.slice(0, this.count);
    if (this.count < 1 || this.count > MOST_PLAYBACKS || inUse.some(({ isKnown }) => !isKnown)) return false;
    for (const playback of inUse) playback.noteIds();
    return true;
  }

  /** A playback's share of the layer. */
  share(index: number): number {
    let share = index === 0 ? 1 : this.at(index).fade;
    for (let later = index + 1; later < this.count; later++) share *= 1 - this.at(later).fade;
    return share;
  }

  beginStep(): void {
    if (this.travel !== NO_TRAVEL) clearTravel(this.travel);
    this.coveredSeconds = 0;
  }

  /** Does `Playback.advance` for the current state and then the others, and adds to `travel` and `coveredSeconds`. */
  advance(clock: Float64Array, parameters: Float64Array): void {
    clearTravel(mixed);
    let travels = false;
    let unshared = 1;
    for (let index = this.count - 1; index >= 0; index--) {
      const playback = this.at(index);
      const fadeBefore = playback.fade;
      own[0] = clock[0];
      own[1] = Number.POSITIVE_INFINITY;
      since[0] = playback.phase;
      playback.advance(index === this.count - 1 ? clock : own, parameters);
      // The share is averaged over the step. Otherwise a fading state would travel further in long steps than in short
      // ones.
      const share = index === 0 ? unshared : (unshared * (fadeBefore + playback.fade)) / 2;
      unshared -= share;
      this.coveredSeconds += clock[0] * share * playback.cover;
      if (!playback.tree.travels) continue;
      travels = true;
      playback.travel(since, travelled);
      for (let axis = 0; axis < TRAVEL; axis++) mixed[axis] += travelled[axis] * share;
    }
    if (travels) goOn(this.travel, mixed);
    let hidden = this.count - 1;
    while (hidden > 0 && this.playbacks[hidden].fade < 1) hidden--;
    this.#drop(hidden);
  }

  #drop(oldest: number): void {
    if (oldest === 0) return;
    for (let index = oldest; index < this.count; index++) this.playbacks[index - oldest].copy(this.playbacks[index]);
    this.#keep(this.count - oldest);
  }

  #keep(count: number): void {
    this.count = count;
    if (count > 0 && count <= MOST_PLAYBACKS) this.present = this.playbacks[count - 1];
  }
}

/** `step` is in the space of a character that has gone as far as `travel`. */
function goOn(travel: Float64Array, step: Float64Array): void {
  const sin = Math.sin(travel[3]);
  const cos = Math.cos(travel[3]);
  travel[0] += step[0] * cos + step[2] * sin;
  travel[1] += step[1];
  travel[2] += step[2] * cos - step[0] * sin;
  travel[3] += step[3];
}
