import type { Object3D, Vector3 } from "three";
import { ROTATION, SCALE, TRS } from "../math/trs.js";
import type { PoseLayout } from "../runtime/bundle.js";
import { shared } from "../runtime/shared.js";

/**
 * Setting a quaternion the usual way also works out Euler angles, which takes longer than the rest of showing a pose.
 */
type BareQuaternion = Record<"_x" | "_y" | "_z" | "_w", number>;

const [POSITION_BIT, QUATERNION_BIT, SCALE_BIT] = [1, 2, 4];

/** For each node, the bits of the properties that any clip moves. */
const movedOf = shared(({ nodes, moving }: PoseLayout) => {
  const moved = new Uint8Array(nodes.length);
  for (const node of moving.translation) moved[node] |= POSITION_BIT;
  for (const node of moving.rotation) moved[node] |= QUATERNION_BIT;
  for (const node of moving.scale) moved[node] |= SCALE_BIT;
  return moved;
});

/** Writes poses into one copy of a model's nodes. */
export class Bones {
  readonly #moved: Uint8Array;
  /**
   * Each node's position, quaternion and scale in turn. Reaching each through its bone doubles the time of a pose.
   */
  readonly #properties: (Vector3 | BareQuaternion)[];

  constructor(layout: PoseLayout, nodes: readonly Object3D[]) {
    this.#moved = movedOf(layout);
    this.#properties = nodes.flatMap(({ position, quaternion, scale }) => [
      position,
      quaternion as unknown as BareQuaternion,
      scale,
    ]);
  }

  /** Writes what clips move. With `everyNode`, it also writes the other positions and rotations, which IK may move. */
  show(pose: Float32Array, everyNode: boolean): void {
    const moved = this.#moved;
    const properties = this.#properties;
    const always = everyNode ? POSITION_BIT | QUATERNION_BIT : 0;
    // One pass does all of a node's properties, because they lie together in memory.
    for (let node = 0; node < moved.length; node++) {
      const bits = moved[node] | always;
      const at = node * TRS;
      if (bits & POSITION_BIT) showVector(properties[node * 3] as Vector3, pose, at);
      if (bits & QUATERNION_BIT) showQuaternion(properties[node * 3 + 1] as BareQuaternion, pose, at + ROTATION);
      if (bits & SCALE_BIT) showVector(properties[node * 3 + 2] as Vector3, pose, at + SCALE);
    }
  }
}

function showVector(vector: Vector3, pose: Float32Array, at: number): void {
  vector.x = pose[at];
  vector.y = pose[at + 1];
  vector.z = pose[at + 2];
}

function showQuaternion(quaternion: BareQuaternion, pose: Float32Array, at: number): void {
  quaternion._x = pose[at];
  quaternion._y = pose[at + 1];
  quaternion._z = pose[at + 2];
  quaternion._w = pose[at + 3];
}
