import { ROTATION, SCALE, TRS } from "../../math/trs.js";
import type { Character } from "../../runtime/character.js";
import { Rotation, Vector } from "./space.js";

const [local, above, change] = [new Rotation(), new Rotation(), new Rotation()];
const [part, shift] = [new Vector(), new Vector()];
const skeletons = new WeakMap<object, Skeleton>();

/** Reads and changes a pose's nodes in the character's space. It keeps nothing between calls. */
export class Skeleton {
  static of({ layout }: Character): Skeleton {
    const skeleton = skeletons.get(layout) ?? new Skeleton(Int32Array.from(layout.nodes, ({ parent }) => parent));
    skeletons.set(layout, skeleton);
    return skeleton;
  }

  private constructor(private readonly parents: Int32Array) {}

  /** Whether `node` is `top` or below it. */
  carries(top: number, node: number): boolean {
    let at = node;
    while (at > top) at = this.parents[at];
    return at === top;
  }

  position(pose: Float32Array, node: number, out: Vector): Vector {
    out.read(pose, node * TRS);
    for (let parent = this.parents[node]; parent >= 0; parent = this.parents[parent]) {
      const at = parent * TRS;
      out.x *= pose[at + SCALE];
      out.y *= pose[at + SCALE + 1];
      out.z *= pose[at + SCALE + 2];
      out.turn(local.read(pose, at + ROTATION)).add(part.read(pose, at));
    }
    return out;
  }

  rotation(pose: Float32Array, node: number, out: Rotation): Rotation {
    out.set(0, 0, 0, 1);
    for (let at = node; at >= 0; at = this.parents[at]) out.product(local.read(pose, at * TRS + ROTATION), out);
    return out.normalise();
  }

  setRotation(pose: Float32Array, node: number, rotation: Rotation): void {
    this.rotation(pose, this.parents[node], above).invert();
    above.product(above, rotation).write(pose, node * TRS + ROTATION);
  }

  /** Turns the node about its own head. */
  turn(pose: Float32Array, node: number, turn: Rotation): void {
    this.setRotation(pose, node, change.product(turn, this.rotation(pose, node, change)));
  }

  raise(pose: Float32Array, node: number, metres: number): void {
    const parent = this.parents[node];
    const at = node * TRS;
    this.rotation(pose, parent, above).invert();
    shift.set(0, metres, 0).turn(above);
    // This assumes that the ancestors' scales are the same on all axes.
    for (let up = parent; up >= 0; up = this.parents[up]) shift.scale(1 / (pose[up * TRS + SCALE + 1] || 1));
    part.read(pose, at).add(shift).write(pose, at);
  }
}
