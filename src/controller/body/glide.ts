import { ease } from "./space.js";

const Slot = { key: 0, progress: 1, from: 2 } as const;
// Six steps of 1/60 s must make a tenth of a second.
const SLACK = 1e-9;

/**
 * Numbers that follow a moving goal exactly. When the goal is replaced by another, they ease to it from where they are.
 * They start at 0. A glide's state is a part of its owner's memory, so one `Glide` serves all owners of a kind.
 */
export class Glide {
  /** Write the goal before each `step`. */
  readonly goal: Float64Array;
  /** Where the owner's memory has the eased numbers. */
  readonly valueAt: number;
  /** Where the glide's part of that memory ends. */
  readonly end: number;

  constructor(
    readonly start: number,
    width: number,
  ) {
    this.goal = new Float64Array(width);
    this.valueAt = start + Slot.from + width;
    this.end = this.valueAt + width;
  }

  /** Returns an owner's memory, in which the glide is at rest. */
  createMemory(length = this.end): Float64Array {
    const memory = new Float64Array(length);
    memory[this.start + Slot.progress] = 1;
    return memory;
  }

  isAtRest(memory: Float64Array): boolean {
    return memory[this.start + Slot.key] === 0 && memory[this.start + Slot.progress] === 1;
  }

  /** `key` identifies the goal, and 0 means going back to rest. `share` is how much of an easing has passed. */
  step(memory: Float64Array, key: number, share: number): void {
    const { goal, start, valueAt } = this;
    const from = start + Slot.from;
    const progress = start + Slot.progress;
    if (key !== memory[start + Slot.key]) {
      memory[start + Slot.key] = key;
      memory[progress] = 0;
      for (let k = 0; k < goal.length; k++) memory[from + k] = memory[valueAt + k];
    }
    memory[progress] = Math.min(1, memory[progress] + share * (1 + SLACK));
    const eased = ease(memory[progress]);
    for (let k = 0; k < goal.length; k++)
      memory[valueAt + k] = memory[from + k] * (1 - eased) + (key === 0 ? 0 : goal[k] * eased);
  }
}
