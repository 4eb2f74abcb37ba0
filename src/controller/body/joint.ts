import { ROTATION, SCALE, TRS } from "../../math/trs.js";
import { Rotation, Vector } from "./space.js";

// Scales that differ by less than this share differ only by rounding.
const EVEN = 1e-6;

const local = new Rotation();
const part = new Vector();

/** A node of a skeleton, and its place in the character's space. */
export class Joint {
  readonly parent: Joint;
  /** Where a pose has the node's numbers. */
  readonly translationAt: number;
  readonly rotationAt: number;
  readonly scaleAt: number;
  readonly position = new Vector();
  readonly rotation = new Rotation();
  /** Whether its place is known. If so, its parent's is too. */
  isPlaced: boolean;
  readonly #scale = new Vector().set(1, 1, 1);
  /** An uneven scale above shears a joint, so that its rotation and scale do not say where its children are. */
  #isSheared = false;
  #shearsChildren = false;

  /** A joint with no parent is the origin of the character's space, which is in no pose and never moves. */
  constructor(
    readonly node: number,
    parent?: Joint,
  ) {
    this.parent = parent ?? this;
    this.translationAt = node * TRS;
    this.rotationAt = node * TRS + ROTATION;
    this.scaleAt = node * TRS + SCALE;
    this.isPlaced = !parent;
  }

  /** Its parent must have been placed. This is a crowd's busiest code, so it keeps its numbers in local variables. */
  place(pose: Float32Array): void {
    const { parent, position, rotation, rotationAt, scaleAt } = this;
    position.read(pose, this.translationAt);
    let above = parent;
    for (; above.#isSheared; above = above.parent) above.#toParent(pose, position);
    position.multiply(above.#scale).turn(above.rotation).add(above.position);
    rotation.product(parent.rotation, local.read(pose, rotationAt));
    if (Math.abs(rotation.x * rotation.x + rotation.y * rotation.y + rotation.z * rotation.z + rotation.w * rotation.w - 1) > EVEN) rotation.normalise();
    const { x, y, z } = this.#scale.read(pose, scaleAt).multiply(parent.#scale);
    this.#isSheared = parent.#shearsChildren;
    this.#shearsChildren = this.#isSheared || Math.abs(x - y) + Math.abs(z - y) > EVEN * Math.abs(y);
    this.isPlaced = true;
  }

  #toParent(pose: Float32Array, point: Vector): void {
    point.multiply(part.read(pose, this.scaleAt)).turn(local.read(pose, this.rotationAt));
    point.add(part.read(pose, this.translationAt));
  }
}
