import type { Character } from "../../runtime/character.js";
import { checkElapsed } from "../../runtime/finite.js";
import { ownedPart, type Part } from "../snapshot/parts.js";
import { Rotation, Vector } from "./space.js";

const Slot = { stage: 0, duration: 1, elapsed: 2, lastStep: 3, posesSeen: 4, channels: 5 } as const;
/** The first new pose gives the offset, and the second its velocity. */
const Stage = { idle: 0, first: 1, second: 2, decaying: 3 } as const;
// Over a shorter step than this, a pose's rounding would read as speed.
const LEAST_STEP_SECONDS = 1e-5;

const [rotation, inverse, earlier] = [new Rotation(), new Rotation(), new Rotation()];
const [start, next, speed] = [new Vector(), new Vector(), new Vector()];
/**
 * Holds the factor for the offset, the factor for its velocity, the step, and the step's ratio to the previous step.
 */
const factors = new Float64Array(4);
const [OF_OFFSET, OF_VELOCITY, STEP, RATIO] = [0, 1, 2, 3];

/**
 * Smooths away a jump in a stream of poses. The shown pose continues its old motion, and settles into the new motion.
 */
export class Inertializer {
  /** @internal All of the memory that changes as it plays, which a snapshot saves. */
  readonly memory: Float64Array;
  readonly #numbers: Int32Array;
  readonly #rotations: Int32Array;
  /**
   * The last two poses that were shown, the offset and its velocity. Each array has the numbers that move, and then
   * four numbers for each rotation. The two poses swap arrays at each step, which saves a copy.
   */
  #last: Float64Array;
  #beforeLast: Float64Array;
  readonly #offset: Float64Array;
  readonly #velocity: Float64Array;

  /** @internal The length of `memory` for a character. */
  static memoryLength({ bundle: { parts } }: Character): number {
    return Slot.channels + (parts.numbers.length + parts.rotations.offsets.length * 4) * 4;
  }

  constructor(character: Character);
  /** @internal `memory` is a part of a larger array, all 0. */
  constructor(character: Character, memory: Float64Array);
  constructor(character: Character, memory: Float64Array = new Float64Array(Inertializer.memoryLength(character))) {
    const { numbers, rotations } = character.bundle.parts;
    this.#numbers = numbers;
    this.#rotations = rotations.offsets;
    const width = this.#numbers.length + this.#rotations.length * 4;
    this.memory = memory;
    [this.#last, this.#beforeLast, this.#offset, this.#velocity] = [0, 1, 2, 3].map((row) =>
      this.memory.subarray(Slot.channels + row * width, Slot.channels + (row + 1) * width),
    );
  }

  /** @internal Whether it is still changing poses. */
  get isActive(): boolean {
    return this.memory[Slot.stage] !== Stage.idle;
  }

  /** @internal Its memory means the same in any build whose clips move the same channels. */
  part({ bundle }: Character, name: string): Part {
    return ownedPart(this, this.memory, "inertializer", name, bundle.channelsId);
  }

  /** @internal A snapshot has the last pose first. */
  store(): void {
    const last = this.#last;
    const beforeLast = this.#beforeLast;
    if (last.byteOffset < beforeLast.byteOffset) return;
    for (let k = 0; k < last.length; k++) {
      const value = last[k];
      last[k] = beforeLast[k];
      beforeLast[k] = value;
    }
    this.#swap();
  }

  /** @internal */
  load(): void {
    if (this.#last.byteOffset > this.#beforeLast.byteOffset) this.#swap();
  }

  /** Says that the next pose jumps. The jump is smoothed away within `seconds`. */
  start(seconds: number): void {
    if (!(seconds >= 0 && seconds < Number.POSITIVE_INFINITY))
      throw new RangeError(`A jump cannot be smoothed over ${seconds} seconds.`);
    const { memory } = this;
    if (memory[Slot.posesSeen] === 0) return;
    // A jump in one layer must not cut short the smoothing of a jump in another layer.
    const left = this.isActive ? memory[Slot.duration] - memory[Slot.elapsed] : 0;
    memory[Slot.stage] = Stage.first;
    memory[Slot.duration] = Math.max(seconds, left);
    memory[Slot.elapsed] = 0;
  }

  /** Call this for every pose, whether or not it jumps. `seconds` is the time since the last pose. */
  apply(pose: Float32Array, seconds: number): void {
    checkElapsed(seconds);
    const { memory } = this;
    const hasMoved = seconds >= LEAST_STEP_SECONDS;
    const stage = memory[Slot.stage];
    if (stage === Stage.first || (stage === Stage.second && hasMoved)) {
      factors[STEP] = hasMoved ? seconds : Number.POSITIVE_INFINITY;
      factors[RATIO] = hasMoved && memory[Slot.posesSeen] > 1 ? seconds / memory[Slot.lastStep] : 0;
      this.#fit(pose);
      if (hasMoved) memory[Slot.stage]++;
    }
    if (hasMoved) memory[Slot.elapsed] += seconds;
    if (memory[Slot.elapsed] >= memory[Slot.duration]) memory[Slot.stage] = Stage.idle;
    if (this.isActive) this.#addOffset(pose);
    if (hasMoved || memory[Slot.posesSeen] === 0) {
      this.#remember(pose);
      memory[Slot.lastStep] = seconds;
    }
  }

  /**
   * Starts the offset's curve at the last pose, with the velocity that would continue the old motion through this pose.
   */
  #fit(pose: Float32Array): void {
    const { memory } = this;
    const numbers = this.#numbers;
    const last = this.#last;
    const beforeLast = this.#beforeLast;
    const offset = this.#offset;
    const isFirst = memory[Slot.stage] === Stage.first;
    const ratio = factors[RATIO];
    if (!isFirst) {
      this.#weigh();
      for (let k = 0; k < offset.length; k++)
        offset[k] = offset[k] * factors[OF_OFFSET] + this.#velocity[k] * factors[OF_VELOCITY];
      memory[Slot.duration] -= memory[Slot.elapsed];
      memory[Slot.elapsed] = 0;
    }
    for (let k = 0; k < numbers.length; k++) {
      if (isFirst) offset[k] = last[k] - pose[numbers[k]];
      const carriedOn = last[k] + (last[k] - beforeLast[k]) * ratio;
      this.#velocity[k] = (carriedOn - pose[numbers[k]] - offset[k]) / factors[STEP];
    }
    for (let k = 0, at = numbers.length; k < this.#rotations.length; k++, at += 4) {
      inverse.read(pose, this.#rotations[k]).invert();
      rotation.read(last, at);
      if (isFirst) earlier.product(rotation, inverse).toVector(start).write(offset, at);
      start.read(offset, at);
      earlier.product(rotation, earlier.read(beforeLast, at).invert()).scale(ratio);
      rotation.product(earlier, rotation).product(rotation, inverse).toVector(next);
      // Near half a turn, the short way round may have changed sides.
      if (next.distanceTo(start) > Math.PI && next.length > 1) next.scale(1 - (2 * Math.PI) / next.length);
      next.subtract(start).scale(1 / factors[STEP]);
      next.write(this.#velocity, at);
    }
  }

  /**
   * Evaluates the quintic curve that starts with the offset and its velocity, and ends at 0 with no velocity or
   * acceleration.
   */
  #weigh(): void {
    const elapsed = this.memory[Slot.elapsed];
    const t = elapsed / this.memory[Slot.duration];
    factors[OF_OFFSET] = (1 - t) ** 3 * (1 + 3 * t + 6 * t * t);
    factors[OF_VELOCITY] = (1 - t) ** 3 * (1 + 3 * t) * elapsed;
  }

  #addOffset(pose: Float32Array): void {
    this.#weigh();
    const numbers = this.#numbers;
    for (let k = 0; k < numbers.length; k++)
      pose[numbers[k]] += this.#offset[k] * factors[OF_OFFSET] + this.#velocity[k] * factors[OF_VELOCITY];
    for (let k = 0, at = numbers.length; k < this.#rotations.length; k++, at += 4) {
      start.read(this.#offset, at).scale(factors[OF_OFFSET]).add(speed.read(this.#velocity, at), factors[OF_VELOCITY]);
      rotation.fromVector(start).product(rotation, earlier.read(pose, this.#rotations[k]));
      rotation.write(pose, this.#rotations[k]);
    }
  }

  #swap(): void {
    const last = this.#last;
    this.#last = this.#beforeLast;
    this.#beforeLast = last;
  }

  #remember(pose: Float32Array): void {
    const numbers = this.#numbers;
    const rotations = this.#rotations;
    this.#swap();
    const last = this.#last;
    for (let k = 0; k < numbers.length; k++) last[k] = pose[numbers[k]];
    for (let k = 0, at = numbers.length; k < rotations.length; k++, at += 4) {
      const from = rotations[k];
      last[at] = pose[from];
      last[at + 1] = pose[from + 1];
      last[at + 2] = pose[from + 2];
      last[at + 3] = pose[from + 3];
    }
    this.memory[Slot.posesSeen] = Math.min(2, this.memory[Slot.posesSeen] + 1);
  }
}
