import type { PoseLayout } from "../../runtime/bundle.js";
import type { Character } from "../../runtime/character.js";
import { shared } from "../../runtime/shared.js";
import { Joint } from "./joint.js";
import { Rotation, Vector } from "./space.js";

const [above, change] = [new Rotation(), new Rotation()];
const [part, shift] = [new Vector(), new Vector()];

/**
 * Reads and changes a pose's nodes in the character's space. A node's place is worked out when it is first asked for,
 * and kept until it or a node above it is changed. All of a character's poses take turns on one skeleton.
 */
export class Skeleton {
  static readonly #of = shared((layout: PoseLayout) => new Skeleton(layout));

  static of({ layout }: Character): Skeleton {
    return Skeleton.#of(layout);
  }

  readonly #joints: Joint[] = [];
  /** The first `#count` of these are the joints that are placed, each after its parent. */
  readonly #placed: Joint[];
  #count = 0;
  #pose: Float32Array = new Float32Array();

  private constructor({ nodes }: PoseLayout) {
    const origin = new Joint(-1);
    for (const [node, { parent }] of nodes.entries())
      this.#joints.push(new Joint(node, this.#joints[parent] ?? origin));
    this.#placed = [...this.#joints];
  }

  /** Starts work on a pose. Call this again if anything but this skeleton may have written the pose since. */
  take(pose: Float32Array): this {
    this.#pose = pose;
    while (this.#count > 0) this.#placed[--this.#count].isPlaced = false;
    return this;
  }

  get pose(): Float32Array {
    return this.#pose;
  }

  /** Whether `node` is `top` or below it. */
  carries(top: number, node: number): boolean {
    let joint = this.#joints[node];
    while (joint.node > top) joint = joint.parent;
    return joint.node === top;
  }

  position(node: number, out: Vector): Vector {
    return out.copy(this.#at(node).position);
  }

  rotation(node: number, out: Rotation): Rotation {
    return out.copy(this.#at(node).rotation);
  }

  /** Whether an uneven scale above the node's parent changes the lengths of the bones as they turn. */
  isSheared(node: number): boolean {
    return this.#at(node).isSheared;
  }

  setRotation(node: number, rotation: Rotation): void {
    const joint = this.#joints[node];
    if (!joint.parent.isPlaced) this.#place(joint.parent);
    joint.setRotation(this.#pose, rotation);
    if (joint.isPlaced) this.#forgetBelow(joint);
  }

  /** Turns the node about its own head. */
  turn(node: number, turn: Rotation): void {
    this.setRotation(node, change.product(turn, this.#at(node).rotation));
  }

  move(node: number, by: Vector): void {
    const pose = this.#pose;
    const joint = this.#at(node);
    shift.copy(by).turn(above.copy(joint.parent.rotation).invert());
    // This assumes that the ancestors' scales are the same on all axes.
    for (let up = joint.parent; up.node >= 0; up = up.parent) shift.scale(1 / (pose[up.scaleAt + 1] || 1));
    part.read(pose, joint.translationAt).add(shift).write(pose, joint.translationAt);
    // All that it carries moves with it, and keeps its rotation.
    shift.copy(joint.position);
    joint.place(pose);
    shift.subtract(joint.position);
    for (let k = this.#count - 1; this.#placed[k] !== joint; k--)
      if (this.carries(node, this.#placed[k].node)) this.#placed[k].position.subtract(shift);
  }

  #at(node: number): Joint {
    const joint = this.#joints[node];
    if (!joint.isPlaced) this.#place(joint);
    return joint;
  }

  #place(joint: Joint): void {
    if (!joint.parent.isPlaced) this.#place(joint.parent);
    joint.place(this.#pose);
    this.#placed[this.#count++] = joint;
  }

  #forgetBelow(top: Joint): void {
    const placed = this.#placed;
    let kept = this.#count;
    while (placed[kept - 1] !== top) kept--;
    for (let k = kept; k < this.#count; k++) {
      const joint = placed[k];
      joint.isPlaced = joint.parent !== top && joint.parent.isPlaced;
      if (joint.isPlaced) placed[kept++] = joint;
    }
    this.#count = kept;
  }
}
