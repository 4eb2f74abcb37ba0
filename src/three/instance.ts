import { type Camera, Group, Matrix4, type Object3D, type SkinnedMesh } from "three";
import { clone } from "three/examples/jsm/utils/SkeletonUtils.js";
import { DEFAULT_LOOK } from "../format/wardrobe.js";
import type { Character, Names } from "../runtime/character.js";
import { unknownName } from "../runtime/errors.js";
import type { Place } from "../runtime/place.js";
import { Player, type PlayerOptions } from "../runtime/player.js";
import { Bones } from "./bones.js";
import { Costumes } from "./costumes.js";
import { Lods } from "./lods.js";
import { Materials } from "./materials.js";
import type { Model } from "./model.js";
import { NODE_INDEX, partsOf } from "./parts.js";

const matrix = new Matrix4();
const toParent = new Matrix4();

/** One character in a scene. It shares its geometry and clips with the others, and the materials that no clip changes. */
export class Instance<Own extends Names = Names> {
  /** Add this to the scene, and move it. It stays the same object through rebuilds. */
  readonly object = new Group();
  readonly player: Player<Own>;
  readonly #character: Character<Own>;
  readonly #currentModel: () => Model;
  readonly #sockets = new Map<string, Group>();
  readonly #lods = new Lods();
  #model?: Model;
  /** This instance's copy of the model's scene. */
  #scene?: Object3D;
  #pose: Float32Array = new Float32Array();
  #nodes: Object3D[] = [];
  #showsActors = false;
  #morphs: { influences: number[]; offset: number }[] = [];
  #bones?: Bones;
  #materials?: Materials;
  #costume = DEFAULT_LOOK;
  #palette = DEFAULT_LOOK;
  #costumes?: Costumes;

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
    this.#bones?.show(pose, this.#showsActors);
    for (let k = 0; k < this.#morphs.length; k++) {
      const { influences, offset } = this.#morphs[k];
      for (let morph = 0; morph < influences.length; morph++) influences[morph] = pose[offset + morph];
    }
    const { visibility } = this.#character.layout;
    for (let k = 0; k < visibility.length; k++) {
      const { node, offset } = visibility[k];
      this.#costumes?.setShown(node, pose[offset] > 0.5);
    }
    this.#materials?.show(pose);
  }

  /** Wears a costume, or `default`. The choice lasts through rebuilds. */
  setCostume(name: Own["costumes"] & string): void {
    this.#costume = this.#known("costume", name, Object.keys(this.#character.data.costumes ?? {}));
    this.#costumes?.wear(name);
  }

  /** Shows a palette, or `default`. The choice lasts through rebuilds. */
  setPalette(name: Own["palettes"] & string): void {
    this.#palette = this.#known("palette", name, this.#character.data.palettes ?? []);
    this.#materials?.setPalette(name);
  }

  /** Shows the pose of a controller, or of a timeline's actor, and moves `object` to its place. */
  showActor({ pose, place }: { readonly pose: Float32Array; readonly place: Place }): void {
    this.object.position.set(place.x, place.y, place.z);
    this.object.rotation.set(0, place.yaw, 0);
    this.#showsActors = true;
    this.show(pose);
  }

  /** The level of detail that is drawn. 0 is the full model. Set it to force a level, in place of calling `chooseLod`. */
  get lod(): number {
    return this.#lods.level;
  }

  set lod(level: number) {
    this.#lods.level = level;
  }

  /**
   * Sets `lod` to the coarsest level whose error covers at most `pixels` in a view that is `viewHeight` pixels high.
   * Call it before each render.
   */
  chooseLod(camera: Camera, viewHeight: number, pixels = 1): void {
    this.#lods.choose(this.object, camera, viewHeight, pixels);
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

  /** Frees what belongs only to this instance, which is its skeletons' textures and its animated materials. */
  dispose(): void {
    this.#materials?.dispose();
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

  #known(kind: string, name: string, names: readonly string[]): string {
    if (name !== DEFAULT_LOOK && !names.includes(name)) throw unknownName(this.#character.id, kind, name, names);
    return name;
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
    this.#bones = new Bones(this.#character.layout, this.#nodes);
    this.#materials = new Materials(this.#character.layout, scene, model.palettes);
    this.#materials.setPalette(this.#palette);
    this.#costumes = new Costumes(model.costumes, this.#nodes);
    // A rebuild may have taken the costume away, and a later one may bring it back.
    this.#costumes.wear(
      Object.hasOwn(this.#character.data.costumes ?? {}, this.#costume) ? this.#costume : DEFAULT_LOOK,
    );
    this.#lods.adopt(model.lods, scene, this.#nodes);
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
}
