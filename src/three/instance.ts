import { Group, Matrix4, type Mesh, type Object3D, type SkinnedMesh, type Vector3 } from "three";
import { clone } from "three/examples/jsm/utils/SkeletonUtils.js";
import { ROTATION, SCALE, TRS } from "../math/trs.js";
import type { Character, Names } from "../runtime/character.js";
import type { Place } from "../runtime/place.js";
import { Player, type PlayerOptions } from "../runtime/player.js";
import { type Model, NODE_INDEX } from "./model.js";

/**
 * Setting a quaternion the usual way also works out Euler angles, which takes longer than the rest of showing a pose.
 */
type BareQuaternion = Record<"_x" | "_y" | "_z" | "_w", number>;

/**
 * For each node, direct references to the properties that are shown, or undefined. Reaching each through its bone
 * doubles the time of a pose, and so does a separate pass over the bones for each kind of property.
 */
interface ShownProperties {
  positions: (Vector3 | undefined)[];
  quaternions: (BareQuaternion | undefined)[];
  scales: (Vector3 | undefined)[];
}

const matrix = new Matrix4();
const toParent = new Matrix4();

/** One character in a scene. Its geometry, materials and clips are shared with the others. */
export class Instance<Own extends Names = Names> {
  /** Add this to the scene, and move it. It stays the same object through rebuilds. */
  readonly object = new Group();
  readonly player: Player<Own>;
  readonly #character: Character<Own>;
  readonly #currentModel: () => Model;
  readonly #sockets = new Map<string, Group>();
  #model?: Model;
  /** This instance's copy of the model's scene. */
  #scene?: Object3D;
  #pose: Float32Array = new Float32Array();
  #nodes: Object3D[] = [];
  #moving: ShownProperties = { positions: [], quaternions: [], scales: [] };
  #showsActors = false;
  #morphs: { influences: number[]; offset: number }[] = [];

  /** @internal */
  constructor(character: Character<Own>, currentModel: () => Model, options?: PlayerOptions<Own>) {
    this.#character = character;
    this.#currentModel = currentModel;
    this.player = new Player(character, options);
    this.object.name = character.id;
    this.update(0);
  }

  /** Advances the player, and shows its pose. */
  update(seconds: number): void {
    this.player.advance(seconds);
    if (!this.#isCurrent()) return;
    this.player.samplePose(this.#pose);
    this.show(this.#pose);
  }

  /** Shows a pose that you made yourself, such as a blend. */
  show(pose: Float32Array): void {
    if (!this.#isCurrent()) return;
    const { positions, quaternions, scales } = this.#moving;
    for (let node = 0; node < positions.length; node++) {
      const position = positions[node];
      const quaternion = quaternions[node];
      const scale = scales[node];
      const at = node * TRS;
      if (position !== undefined) showVector(position, pose, at);
      if (quaternion !== undefined) showQuaternion(quaternion, pose, at + ROTATION);
      if (scale !== undefined) showVector(scale, pose, at + SCALE);
    }
    for (let k = 0; k < this.#morphs.length; k++) {
      const { influences, offset } = this.#morphs[k];
      for (let morph = 0; morph < influences.length; morph++) influences[morph] = pose[offset + morph];
    }
  }

  /** Shows the pose of a controller, or of a timeline's actor, and moves `object` to its place. */
  showActor({ pose, place }: { readonly pose: Float32Array; readonly place: Place }): void {
    this.object.position.set(place.x, place.y, place.z);
    this.object.rotation.set(0, place.yaw, 0);
    if (!this.#isCurrent()) return;
    if (!this.#showsActors) {
      this.#showsActors = true;
      this.#findMoving();
    }
    this.show(pose);
  }

  /**
   * The object for a socket. Add a weapon to it, for example. The object and its children are kept through rebuilds.
   */
  socket(name: Own["sockets"]): Object3D {
    const node = this.#character.socketNode(name);
    let socket = this.#sockets.get(name);
    if (!socket) {
      socket = new Group();
      this.#sockets.set(name, socket);
      this.#nodes[node]?.add(socket);
    }
    return socket;
  }

  /**
   * Puts this character's origin on another character's socket, as in a throw. Call it after both have been updated.
   */
  attachTo<Other extends Names>(other: Instance<Other>, socket: Other["sockets"]): void {
    const { object } = this;
    const holder = other.socket(socket);
    holder.updateWorldMatrix(true, false);
    matrix.copy(holder.matrixWorld);
    object.parent?.updateWorldMatrix(true, false);
    if (object.parent) matrix.premultiply(toParent.copy(object.parent.matrixWorld).invert());
    // The victim keeps its own size.
    const { x, y, z } = object.scale;
    matrix.decompose(object.position, object.quaternion, object.scale);
    object.scale.set(x, y, z);
  }

  /** Frees what belongs only to this instance, which is its skeletons' textures. */
  dispose(): void {
    for (const node of this.#nodes) for (const part of partsOf(node)) (part as SkinnedMesh).skeleton?.dispose();
  }

  /**
   * Switches to a rebuilt model. Returns false while three.js is still reading it, and the old model then holds its
   * pose.
   */
  #isCurrent(): boolean {
    const model = this.#currentModel();
    if (model.revision !== this.#character.revision) return false;
    if (model !== this.#model) this.#adopt(model);
    return true;
  }

  #adopt(model: Model): void {
    this.dispose();
    this.#scene?.removeFromParent();
    const scene = clone(model.scene);
    this.#scene = scene;
    this.object.add(scene);
    this.#model = model;
    this.#nodes = [];
    scene.traverse((part) => {
      if (part.userData[NODE_INDEX] >= 0) this.#nodes[part.userData[NODE_INDEX]] = part;
    });
    this.#findMoving();
    this.#morphs = this.#character.layout.morphs.flatMap(({ node, offset }) =>
      partsOf(this.#nodes[node]).flatMap(({ morphTargetInfluences: influences }) =>
        influences ? [{ influences, offset }] : [],
      ),
    );
    const { sockets = {} } = this.#character.data;
    for (const [name, socket] of this.#sockets)
      if (Object.hasOwn(sockets, name)) this.#nodes[sockets[name].node].add(socket);
    this.#pose = this.#character.createPose();
  }

  #findMoving(): void {
    const { moving, nodes } = this.#character.layout;
    const all = [...nodes.keys()];
    const shown = <Property>(moved: readonly number[], of: (bone: Object3D) => Property) =>
      all.map((node) => (moved.includes(node) ? of(this.#nodes[node]) : undefined));
    // IK and look-at also move bones that no clip moves.
    this.#moving = {
      positions: shown(this.#showsActors ? all : moving.translation, ({ position }) => position),
      quaternions: shown(this.#showsActors ? all : moving.rotation, ({ quaternion }) => quaternion as unknown as BareQuaternion),
      scales: shown(moving.scale, ({ scale }) => scale),
    };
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

/** A mesh with several materials is a group of meshes in three.js. */
function partsOf(node: Object3D): Mesh[] {
  return [node, ...node.children.filter((child) => !(NODE_INDEX in child.userData))] as Mesh[];
}
