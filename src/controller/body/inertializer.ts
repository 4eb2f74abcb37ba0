import type { Character } from "../../runtime/character.js";
import { checkElapsed } from "../../runtime/finite.js";
import { ownedPart, type Part } from "../snapshot/parts.js";
import { Rotation, TINY, Vector } from "./space.js";

const Slot = { stage: 0, duration: 1, elapsed: 2, lastStep: 3, posesSeen: 4, rows: 5 } as const;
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
  #stage: number = Stage.idle;
  #duration = 0;
  #elapsed = 0;
  #lastStep = 0;
  #posesSeen = 0;
  readonly #numbers: Int32Array;
  readonly #rotations: Int32Array;
  /** How many numbers a row has: those that move in a straight line, and then four for each rotation. */
  readonly #width: number;
  /** A row for each of the last two poses that were shown. They take turns, and the last starts at `#lastAt`. */
  readonly #shown: Float32Array;
  #lastAt = 0;
  readonly #offset: Float64Array;
  readonly #velocity: Float64Array;
  /** What a snapshot saves: the slots, then rows for the last pose, the one before it, the offset and its velocity. */
  readonly #memory: Float64Array;

  constructor(character: Character) {
    const { numbers: all, blendedCount, rotations } = character.bundle.parts;
    // A switch, such as a mesh's visibility, jumps at once.
    const numbers = all.subarray(0, blendedCount);
    const width = numbers.length + rotations.offsets.length * 4;
    this.#numbers = numbers;
    this.#rotations = rotations.offsets;
    this.#width = width;
    this.#shown = new Float32Array(2 * width);
    this.#memory = new Float64Array(Slot.rows + 4 * width);
    this.#offset = this.#memory.subarray(Slot.rows + 2 * width, Slot.rows + 3 * width);
    this.#velocity = this.#memory.subarray(Slot.rows + 3 * width);
  }

  /** @internal Whether it is still changing poses. */
  get isActive(): boolean {
    return this.#stage !== Stage.idle;
  }

  /** @internal Its memory means the same in any build whose clips move the same channels. */
  part({ bundle }: Character, name: string): Part {
    return ownedPart(this, this.#memory, "inertializer", name, bundle.channelsId);
  }

  /** @internal */
  store(): void {
    this.#memory[Slot.stage] = this.#stage;
    this.#memory[Slot.duration] = this.#duration;
    this.#memory[Slot.elapsed] = this.#elapsed;
    this.#memory[Slot.lastStep] = this.#lastStep;
    this.#memory[Slot.posesSeen] = this.#posesSeen;
    const shown = this.#shown;
    for (let k = 0; k < shown.length; k++) this.#memory[Slot.rows + k] = shown[(this.#lastAt + k) % shown.length];
  }

  /** @internal */
  load(): void {
    this.#stage = this.#memory[Slot.stage] | 0;
    this.#duration = this.#memory[Slot.duration];
    this.#elapsed = this.#memory[Slot.elapsed];
    this.#lastStep = this.#memory[Slot.lastStep];
    this.#posesSeen = this.#memory[Slot.posesSeen] | 0;
    this.#lastAt = 0;
    for (let k = 0; k < this.#shown.length; k++) this.#shown[k] = this.#memory[Slot.rows + k];
  }

  /** Says that the next pose jumps. The jump is smoothed away within `seconds`. */
  start(seconds: number): void {
    if (!(seconds >= 0 && seconds < Number.POSITIVE_INFINITY))
      throw new RangeError(`A jump cannot be smoothed over ${seconds} seconds.`);
    if (this.#posesSeen === 0) return;
    // A jump in one layer must not cut short the smoothing of a jump in another layer.
    const left = this.isActive ? this.#duration - this.#elapsed : 0;
    this.#stage = Stage.first;
    this.#duration = Math.max(seconds, left);
    this.#elapsed = 0;
  }

  /** Call this for every pose, whether or not it jumps. `seconds` is the time since the last pose. */
  apply(pose: Float32Array, seconds: number): void {
    checkElapsed(seconds);
    const hasMoved = seconds >= LEAST_STEP_SECONDS;
    const stage = this.#stage;
    if (stage === Stage.first || (stage === Stage.second && hasMoved)) {
      factors[STEP] = hasMoved ? seconds : Number.POSITIVE_INFINITY;
      factors[RATIO] = hasMoved && this.#posesSeen > 1 ? seconds / this.#lastStep : 0;
      this.#fit(pose);
      if (hasMoved) this.#stage++;
    }
    if (hasMoved) this.#elapsed += seconds;
    if (this.#elapsed >= this.#duration) this.#stage = Stage.idle;
    if (this.isActive) this.#addOffset(pose);
    if (hasMoved || this.#posesSeen === 0) {
      this.#remember(pose);
      this.#lastStep = seconds;
    }
  }

  /**
   * Starts the offset's curve at the last pose, with the velocity that would continue the old motion through this pose.
   */
  #fit(pose: Float32Array): void {
    const numbers = this.#numbers;
    const shown = this.#shown;
    const last = this.#lastAt;
    const beforeLast = this.#width - last;
    const offset = this.#offset;
    const isFirst = this.#stage === Stage.first;
    const ratio = factors[RATIO];
    if (!isFirst) {
      this.#weigh();
      for (let k = 0; k < offset.length; k++)
        offset[k] = offset[k] * factors[OF_OFFSET] + this.#velocity[k] * factors[OF_VELOCITY];
      this.#duration -= this.#elapsed;
      this.#elapsed = 0;
    }
    for (let k = 0; k < numbers.length; k++) {
      if (isFirst) offset[k] = shown[last + k] - pose[numbers[k]];
      const carriedOn = shown[last + k] + (shown[last + k] - shown[beforeLast + k]) * ratio;
      this.#velocity[k] = (carriedOn - pose[numbers[k]] - offset[k]) / factors[STEP];
    }
    for (let k = 0, at = numbers.length; k < this.#rotations.length; k++, at += 4) {
      inverse.read(pose, this.#rotations[k]).invert();
      rotation.read(shown, last + at);
      if (isFirst) earlier.product(rotation, inverse).toVector(start).write(offset, at);
      start.read(offset, at);
      earlier.product(rotation, earlier.read(shown, beforeLast + at).invert()).scale(ratio);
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
    const elapsed = this.#elapsed;
    const t = elapsed / this.#duration;
    const left = (1 - t) * (1 - t) * (1 - t);
    factors[OF_OFFSET] = left * (1 + 3 * t + 6 * t * t);
    factors[OF_VELOCITY] = left * (1 + 3 * t) * elapsed;
  }

  #addOffset(pose: Float32Array): void {
    this.#weigh();
    const numbers = this.#numbers;
    for (let k = 0; k < numbers.length; k++)
      pose[numbers[k]] += this.#offset[k] * factors[OF_OFFSET] + this.#velocity[k] * factors[OF_VELOCITY];
    for (let k = 0, at = numbers.length; k < this.#rotations.length; k++, at += 4) {
      start.read(this.#offset, at).scale(factors[OF_OFFSET]).add(speed.read(this.#velocity, at), factors[OF_VELOCITY]);
      if (start.isShorterThan(TINY)) continue;
      rotation.fromVector(start).product(rotation, earlier.read(pose, this.#rotations[k]));
      rotation.write(pose, this.#rotations[k]);
    }
  }

  #remember(pose: Float32Array): void {
    const numbers = this.#numbers;
    const rotations = this.#rotations;
    const shown = this.#shown;
    const last = this.#width - this.#lastAt;
    this.#lastAt = last;
    for (let k = 0; k < numbers.length; k++) shown[last + k] = pose[numbers[k]];
    for (let k = 0, at = last + numbers.length; k < rotations.length; k++, at += 4) {
      const from = rotations[k];
      shown[at] = pose[from];
      shown[at + 1] = pose[from + 1];
      shown[at + 2] = pose[from + 2];
      shown[at + 3] = pose[from + 3];
    }
    this.#posesSeen = Math.min(2, this.#posesSeen + 1);
  }
}
