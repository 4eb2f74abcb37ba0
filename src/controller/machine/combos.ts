import type { ComboData } from "../../format/controller-data.js";
import { shared } from "../../runtime/shared.js";
import { Combo, type ComboOptions } from "./combo.js";
import { framesBeforeWindow, SLACK } from "./exits.js";
import type { Playback } from "./playback.js";

const optionsOf = shared(
  ({ chain, bufferSeconds, resetSeconds }: ComboData): ComboOptions => ({
    length: chain.length,
    bufferSeconds,
    resetSeconds,
  }),
);

/** A layer's combos, tied to its states and triggers. */
export class Combos {
  /** Layers that have no combos share this, which holds nothing. */
  static readonly #none = new Combos([]);

  static for(data: readonly ComboData[]): Combos {
    return data.length > 0 ? new Combos(data) : Combos.#none;
  }

  readonly all: readonly Combo[];

  private constructor(private readonly data: readonly ComboData[]) {
    this.all = data.map((combo) => new Combo(optionsOf(combo)));
  }

  /** Gives a press to each combo whose trigger is set. */
  listen(parameters: Float64Array): void {
    for (let k = 0; k < this.data.length; k++) if (parameters[this.data[k].on] === 1) this.all[k].press();
  }

  /** Forgets the presses of a trigger that has been used, so that one press starts only one thing. */
  cancel(trigger: number): void {
    for (let k = 0; k < this.data.length; k++) if (this.data[k].on === trigger) this.all[k].cancel();
  }

  /** Lowers the phase in `clock[1]` to the phase at which a combo's window or cancel next opens. */
  stopAtWindows(clock: Float64Array, { index, lead, phase }: Playback): void {
    for (let k = 0; k < this.data.length; k++) {
      if (!this.data[k].chain.includes(index)) continue;
      const cancels = this.data[k].cancels?.[this.#linkOf(k, index)];
      for (let at = 0; at < (cancels?.length ?? 1); at++) {
        const opens = (cancels ? cancels[at].first - 1 : framesBeforeWindow(this.data[k], lead)) / lead.timing.length;
        if (opens > phase + SLACK) clock[1] = Math.min(clock[1], opens);
      }
    }
  }

  /** Tells the combos that `state` has played for the seconds in `clock[0]`. */
  advance(clock: Float64Array, state: number): void {
    for (let k = 0; k < this.data.length; k++) this.all[k].advance(clock[0], this.data[k].chain.includes(state));
  }

  /** Returns the index of the combo that starts an attack now, or -1. That combo's `link` is then the attack. */
  take(playback: Playback, parameters: Float64Array): number {
    const { index } = playback;
    for (let k = 0; k < this.data.length; k++) {
      const { chain, from } = this.data[k];
      const combo = this.all[k];
      const isAttacking = chain.includes(index);
      if (isAttacking) combo.skipTo(this.#linkOf(k, index));
      const isOpen = isAttacking ? mayGoOn(this.data[k], combo.link, playback, parameters) : from.includes(index);
      if (isOpen && combo.take(isAttacking) >= 0) return k;
    }
    return -1;
  }

  /** A chain may have one attack twice. */
  #linkOf(k: number, state: number): number {
    const { link } = this.all[k];
    return link >= 0 && this.data[k].chain[link] === state ? link : this.data[k].chain.indexOf(state);
  }
}

function mayGoOn(combo: ComboData, link: number, { lead, phase }: Playback, parameters: Float64Array): boolean {
  const cancels = combo.cancels?.[link];
  const { length } = lead.timing;
  if (!cancels) return phase >= framesBeforeWindow(combo, lead) / length - SLACK;
  for (let k = 0; k < cancels.length; k++) {
    const { first, last, parameter } = cancels[k];
    const holds = parameter === undefined || parameters[parameter] === 1;
    if (holds && phase >= (first - 1) / length - SLACK && phase < last / length - SLACK) return true;
  }
  return false;
}
