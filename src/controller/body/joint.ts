import { ROTATION, SCALE, TRS } from "../../math/trs.js";
import { Rotation, Vector } from "./space.js";

// Scales or lengths that differ by less than this share differ only by rounding.
const ROUNDING = 1e-6;

const ONE = new Vector().set(1, 1, 1);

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
  /** An uneven scale above shears a joint, so that no rotation and scale lead from its space to the character's. */
  isSheared = false;
  #shearsChildren = false;
  /** Its scale in the character's space, or in its parent's if it is sheared. */
  #scale = ONE;
  /** `#scale` is this if the joint has a scale of its own. Otherwise it shares an ancestor's. */
  readonly #spareScale = new Vector();
  /** Its translation and rotation in its parent's space. */
  readonly #ownTranslation = new Vector();
  readonly #ownRotation = new Rotation();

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

  /**
   * Its parent must have been placed. The numbers stay in local variables, because this is a controller's busiest code,
   * and the methods of `Vector` would more than double its time.
   */
  place(pose: Float32Array): void {
    const { parent, position, rotation, translationAt, rotationAt, scaleAt } = this;
    let { x, y, z } = this.#ownTranslation.read(pose, translationAt);
    // Each sheared joint takes the point to its parent's space, and the first that is not takes it the rest of the way.
    for (let above = parent; ; above = above.parent) {
      const isSheared = above.isSheared;
      const { x: qx, y: qy, z: qz, w: qw } = isSheared ? above.#ownRotation : above.rotation;
      const shift = isSheared ? above.#ownTranslation : above.position;
      const scale = above.#scale;
      if (scale !== ONE) {
        x *= scale.x;
        y *= scale.y;
        z *= scale.z;
      }
      const tx = 2 * (qy * z - qz * y);
      const ty = 2 * (qz * x - qx * z);
      const tz = 2 * (qx * y - qy * x);
      x += shift.x + qw * tx + (qy * tz - qz * ty);
      y += shift.y + qw * ty + (qz * tx - qx * tz);
      z += shift.z + qw * tz + (qx * ty - qy * tx);
      if (!isSheared) break;
    }
    position.x = x;
    position.y = y;
    position.z = z;

    const own = this.#ownRotation.read(pose, rotationAt);
    if (Math.abs(own.x * own.x + own.y * own.y + own.z * own.z + own.w * own.w - 1) > ROUNDING) own.normalise();
    rotation.product(parent.rotation, own);

    this.isSheared = this.#shearsChildren = parent.#shearsChildren;
    this.#scale = this.isSheared ? ONE : parent.#scale;
    if (pose[scaleAt] !== 1 || pose[scaleAt + 1] !== 1 || pose[scaleAt + 2] !== 1) this.#addScale(pose);
    this.isPlaced = true;
  }

  /** Writes a rotation in the character's space into the pose. The joint's own head does not move. */
  setRotation(pose: Float32Array, rotation: Rotation): void {
    const own = this.#ownRotation.copy(this.parent.rotation).invert();
    own.product(own, rotation).write(pose, this.rotationAt);
    this.rotation.copy(rotation);
  }

  #addScale(pose: Float32Array): void {
    const outer = this.#scale;
    const scale = this.#spareScale.read(pose, this.scaleAt);
    scale.x *= outer.x;
    scale.y *= outer.y;
    scale.z *= outer.z;
    this.#scale = scale;
    this.#shearsChildren ||= Math.abs(scale.x - scale.y) + Math.abs(scale.z - scale.y) > ROUNDING * Math.abs(scale.y);
  }
}
