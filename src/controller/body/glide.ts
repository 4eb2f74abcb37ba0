import { ease } from "./space.js";

const Slot = { key: 0, progress: 1, from: 2 } as const;
// Six steps of 1/60 s must make a tenth of a second.
const SLACK = 1e-9;

/**
 * Numbers that follow a moving goal exactly. When the goal is replaced by another, they ease to it from where they are.
 * They start at 0.
 */
export class Glide {
  static memoryLength(width: number): number {
    return Slot.from + 2 * width;
  }

  /** Write the goal before each `step`. */
  readonly goal: Float64Array;
  readonly value: Float64Array;

  constructor(private readonly memory: Float64Array) {
    const width = (memory.length - Slot.from) / 2;
    this.goal = new Float64Array(width);
    this.value = memory.subarray(Slot.from + width);
    memory[Slot.progress] = 1;
  }

  get hasArrived(): boolean {
    return this.memory[Slot.progress] === 1;
  }

  get isAtRest(): boolean {
    return this.memory[Slot.key] === 0 && this.hasArrived;
  }

  /** `key` identifies the goal, and 0 means going back to rest. `share` is how much of an easing has passed. */
  step(key: number, share: number): void {
    const { memory, goal, value } = this;
    if (key !== memory[Slot.key]) {
      memory[Slot.key] = key;
      memory[Slot.progress] = 0;
      for (let k = 0; k < value.length; k++) memory[Slot.from + k] = value[k];
    }
    memory[Slot.progress] = Math.min(1, memory[Slot.progress] + share * (1 + SLACK));
    const eased = ease(memory[Slot.progress]);
    for (let k = 0; k < value.length; k++)
      value[k] = memory[Slot.from + k] * (1 - eased) + (key === 0 ? 0 : goal[k] * eased);
  }
}
