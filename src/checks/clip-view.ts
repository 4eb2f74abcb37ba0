import { followsStep, framePoses, type Motion, worldMatrix, worldOffset } from "../clip/motion.js";
import { affine, inverse, POSITION, product, transformPoint, type Vector3 } from "../math/affine.js";
import { add, unit } from "../math/vector.js";
import type { Anatomy } from "./anatomy.js";
import type { CheckedClip } from "./check.js";

export interface LoopView {
  /** The frame that the loop returns to after its last frame. */
  start: number;
  ends: "open" | "closed";
}

/** A clip's poses by game frame. A loop has an extra frame, `frames + 1`, which holds the pose that closes it. */
export class ClipView implements CheckedClip {
  readonly frames: number;
  readonly #poses: number[];
  readonly #landmarks = new Map<number, Vector3[]>();

  constructor(
    readonly name: string,
    readonly anatomy: Anatomy,
    readonly motion: Motion,
    readonly loop?: LoopView,
  ) {
    this.#poses = framePoses(motion.times);
    this.frames = loop ? Math.max(1, this.#poses.length - 1) : this.#poses.length;
  }

  /** The frame numbers from 1 to `frames`. */
  get allFrames(): number[] {
    return Array.from({ length: this.frames }, (_, index) => index + 1);
  }

  poseOf(frame: number): number {
    return this.#poses[Math.min(this.#poses.length, Math.max(1, Math.round(frame))) - 1];
  }

  /** Whether a held pose jumps between the previous frame and this frame. */
  stepsInto(frame: number): boolean {
    for (let pose = this.poseOf(frame - 1) + 1; pose <= this.poseOf(frame); pose++) {
      if (followsStep(this.motion.times, pose)) return true;
    }
    return false;
  }

  matrix(part: string, frame: number): Float64Array {
    return worldMatrix(this.motion, this.poseOf(frame), this.anatomy.node(part));
  }

  position(part: string, frame: number): Vector3 {
    return this.pointOn(this.anatomy.node(part), frame);
  }

  pointOn(node: number, frame: number, offset = 0): Vector3 {
    return transformPoint(this.motion.worlds, worldOffset(this.motion, this.poseOf(frame), node), 0, offset, 0);
  }

  landmarks(frame: number): Vector3[] {
    const points =
      this.#landmarks.get(frame) ?? this.anatomy.landmarks.map(({ node, offset }) => this.pointOn(node, frame, offset));
    this.#landmarks.set(frame, points);
    return points;
  }

  /** The average direction that the parts face. At rest it is +Z, however their bones are oriented. */
  front(frame: number, ...parts: string[]): Vector3 {
    const fronts = parts.map((part) => {
      const turn = product(
        this.matrix(part, frame),
        inverse(affine(this.anatomy.rig.nodes[this.anatomy.node(part)].rest)),
      );
      return transformPoint(turn.fill(0, POSITION), 0, 0, 0, 1);
    });
    return unit(fronts.reduce(add));
  }

  /** Degrees from facing forward, positive toward the character's left. */
  yaw(frame: number): number {
    const [x, , z] = this.front(frame, "hips", "chest");
    return (Math.atan2(x, z) * 180) / Math.PI;
  }
}
