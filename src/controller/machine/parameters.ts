import type { Amount, ConditionData, ParameterData } from "../../format/controller-data.js";
import { shared } from "../../runtime/shared.js";
import { idOf } from "../../runtime/snapshot.js";
import { keyPart, ownedPart, type Part, type SavedParts } from "../snapshot/parts.js";

// After three time constants, 5% of a step is left.
const TIME_CONSTANTS = 3;
// About 34 years. Infinity would be lost when a snapshot is sent as JSON.
const FOR_EVER_SECONDS = 2 ** 30;

const ALL_LAYERS = -1;

/** Every setting is filled in, because reading an optional number from the data is slow, and allocates. */
const settingsOf = shared((data: readonly ParameterData[]) =>
  data.map(({ name, type, smoothSeconds = 0, bufferSeconds = FOR_EVER_SECONDS }) => ({
    name,
    type,
    smoothSeconds,
    bufferSeconds,
    isTrigger: type === "trigger",
  })),
);

/** The numbers that a game gives a controller. */
export class Parameters {
  /**
   * Each parameter's value comes first. Then each has a second number: a smoothed float's target, or the seconds that a
   * trigger has left.
   */
  readonly memory: Float64Array;
  /** The id of each parameter, and the memory. */
  readonly parts: readonly [ids: Part, values: Part];
  /** For each trigger, the bit of each layer that has used it in this step. */
  readonly #usedBy: number[];
  /** Triggers that a callback has set. They wait for the next step, because some layers have already run this step. */
  readonly #deferred: boolean[];
  readonly #settings: ReturnType<typeof settingsOf>;
  /** The bit of each layer that has not seen the latest change of a value. */
  #unseenBy = ALL_LAYERS;
  /** Whether a trigger has been used or deferred in this step. If not, the two lists need no look. */
  #hasNotes = false;
  #isStepping = false;

  constructor(readonly data: readonly ParameterData[]) {
    this.memory = Float64Array.from([...data, ...data], (parameter) => parameter.default);
    // A trigger's second number is a time, so a parameter of another type must not take over its saved numbers.
    const ids = Float64Array.from(data, ({ name, type }) => idOf(name, type === "trigger"));
    this.parts = [keyPart(ids, "parameter ids"), ownedPart(this, this.memory, "parameters")];
    this.#usedBy = data.map(() => 0);
    this.#deferred = data.map(() => false);
    this.#settings = settingsOf(data);
  }

  load(): void {
    this.#unseenBy = ALL_LAYERS;
  }

  /** Whether any value has changed since that layer last asked. */
  haveChangedFor(layerBit: number): boolean {
    const haveChanged = (this.#unseenBy & layerBit) !== 0;
    this.#unseenBy &= ~layerBit;
    return haveChanged;
  }

  set(index: number, value: number): void {
    const { memory } = this;
    const { name, type, smoothSeconds, bufferSeconds, isTrigger } = this.#settings[index];
    if (!fits(type, value)) throw new RangeError(`${name} is of type ${type}, and cannot be ${value}.`);
    if (isTrigger && this.#isStepping) {
      this.#deferred[index] = value === 1;
      this.#hasNotes = true;
      if (value === 1) return;
    }
    if (smoothSeconds === 0 && memory[index] !== value) this.#unseenBy = ALL_LAYERS;
    if (smoothSeconds === 0) memory[index] = value;
    memory[this.data.length + index] = isTrigger ? bufferSeconds : value;
  }

  /**
   * Takes each value that another build saved under the same name. Returns the names of the parameters whose type
   * cannot hold the saved value.
   */
  continueFrom(saved: SavedParts): string[] {
    const [ids, values] = this.parts.map(({ id }) => Array.from(saved.get(id) ?? []));
    const unfit: string[] = [];
    for (const [index, { name, type, smoothSeconds }] of this.data.entries()) {
      const before = ids.indexOf(this.parts[0].memory[index]);
      if (before < 0) continue;
      const second = values[ids.length + before];
      // If this build does not smooth the float, it takes its target at once. Otherwise it would never get there.
      const value = smoothSeconds || type === "trigger" ? values[before] : second;
      if (fits(type, value)) [this.memory[index], this.memory[this.data.length + index]] = [value, second];
      else unfit.push(name);
    }
    this.load();
    return unfit;
  }

  amount(amount: Amount): number {
    if (typeof amount === "number") return amount;
    return Math.min(1, Math.max(0, (this.memory[amount.parameter] - amount.from) / (amount.to - amount.from)));
  }

  /** Every layer sees a trigger for the whole step, and each can use it once. */
  hold(conditions: readonly ConditionData[], layerBit: number): boolean {
    for (let k = 0; k < conditions.length; k++) {
      const { parameter, is, value } = conditions[k];
      const now = this.#hasNotes && this.#usedBy[parameter] & layerBit ? 0 : this.memory[parameter];
      const holds =
        now === value ? is === "==" || is === "<=" || is === ">=" : is === "!=" || is[0] === (now < value ? "<" : ">");
      if (!holds) return false;
    }
    return true;
  }

  /** Uses the parameter up if it is a trigger that is set, and returns whether it was. */
  use(index: number, layerBit: number): boolean {
    if (!this.#settings[index].isTrigger || this.memory[index] === 0 || this.#usedBy[index] & layerBit) return false;
    this.#usedBy[index] |= layerBit;
    this.#hasNotes = true;
    return true;
  }

  beginStep(seconds: number): void {
    const { data, memory } = this;
    this.#isStepping = true;
    for (let index = 0; index < data.length; index++) {
      const { smoothSeconds } = this.#settings[index];
      if (smoothSeconds === 0) continue;
      const target = memory[data.length + index];
      if (memory[index] === target) continue;
      this.#unseenBy = ALL_LAYERS;
      const gap = (memory[index] - target) * Math.exp((-TIME_CONSTANTS * seconds) / smoothSeconds);
      // The value must reach its target. Otherwise a blend would for ever sample a clip that has no visible weight.
      memory[index] = Math.abs(gap) < 1e-4 ? target : target + gap;
    }
  }

  endStep(seconds: number): void {
    const { data, memory } = this;
    const hasNotes = this.#hasNotes;
    this.#isStepping = this.#hasNotes = false;
    for (let index = 0; index < data.length; index++) {
      if (!this.#settings[index].isTrigger) continue;
      memory[data.length + index] -= seconds;
      if (memory[index] !== 0 && ((hasNotes && this.#usedBy[index] !== 0) || memory[data.length + index] < 0)) {
        memory[index] = 0;
        this.#unseenBy = ALL_LAYERS;
      }
      if (!hasNotes) continue;
      if (this.#deferred[index]) this.set(index, 1);
      this.#usedBy[index] = 0;
      this.#deferred[index] = false;
    }
  }
}

function fits(type: ParameterData["type"], value: number): boolean {
  if (type === "float") return Number.isFinite(value);
  return type === "int" ? Number.isInteger(value) : value === 0 || value === 1;
}
