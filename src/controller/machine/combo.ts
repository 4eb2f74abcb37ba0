import { checkElapsed } from "../../runtime/finite.js";

export interface ComboOptions {
  /** How many attacks the chain has. */
  length: number;
  /** How long a press waits for its chance. */
  bufferSeconds: number;
  /** How long after an attack the chain may still go on. */
  resetSeconds: number;
}

const [LINK, BUFFERED, IDLE] = [0, 1, 2];

/** Decides which attack of a chain a press starts, and when. It knows nothing of clips. */
export class Combo {
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly memory = Float64Array.of(-1, -1, 0);

  constructor(private readonly options: ComboOptions) {
    // Infinity has a meaning in each: no last attack, a press that waits for ever, and a chain that never resets.
    for (const key of ["length", "bufferSeconds", "resetSeconds"] as const)
      if (Number.isNaN(options[key])) throw new RangeError(`A combo's ${key} cannot be NaN.`);
  }

  /** The attack that was started last, from 0, or -1 once the chain has reset. */
  get link(): number {
    return this.memory[LINK] | 0;
  }

  press(): void {
    this.memory[BUFFERED] = this.options.bufferSeconds;
  }

  /** @internal Forgets a press that something else has used. */
  cancel(): void {
    this.memory[BUFFERED] = -1;
  }

  /** @internal Goes on from an attack that something else has started. */
  skipTo(link: number): void {
    this.memory[LINK] = link;
  }

  advance(seconds: number, isAttacking: boolean): void {
    checkElapsed(seconds);
    const { memory } = this;
    memory[BUFFERED] = Math.max(-1, memory[BUFFERED] - seconds);
    memory[IDLE] = isAttacking ? 0 : memory[IDLE] + seconds;
    if (memory[IDLE] > this.options.resetSeconds) memory[LINK] = -1;
  }

  /**
   * Call this when an attack may start. It returns the attack that starts, or -1. The first attack never cuts the last
   * one short.
   */
  take(isAttacking: boolean): number {
    const { memory } = this;
    const isLast = memory[LINK] === this.options.length - 1;
    if (memory[BUFFERED] < 0 || (isLast && isAttacking)) return -1;
    memory[BUFFERED] = -1;
    memory[IDLE] = 0;
    memory[LINK] = isLast ? 0 : memory[LINK] + 1;
    return this.link;
  }
}
