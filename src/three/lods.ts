/**
 * Levels of detail. A mesh's levels follow each other in one index buffer, and each copy draws its own part of that.
 * With a geometry for each level, three.js would keep the morph targets on the graphics card once for each.
 */

import { Box3, BufferAttribute, type BufferGeometry, type Camera, type Object3D, Sphere, Vector3 } from "three";
import type { GLTF } from "three/examples/jsm/loaders/GLTFLoader.js";
import type { LodData } from "../format/character-data.js";
import { checkFinite, checkFrames } from "../runtime/finite.js";
import { meshesIn } from "./parts.js";

/** A coarser level is taken only when its error is this far inside the limit, so that nothing flickers at the limit. */
const HYSTERESIS = 0.8;

/** Where each level starts in the geometry's indices, and then where the last one ends. */
const startsOf = new WeakMap<BufferGeometry, number[]>();

/** What the copies of a model need to choose a level. */
export interface ModelLods {
  /** In metres, for each level. */
  errors: number[];
  /** The node that the body is taken to be around, wherever a clip carries it, and how far from it the body reaches. */
  anchor: number;
  radius: number;
}

/** Appends the levels to each geometry's indices. The geometry still draws the full mesh. */
export async function readLods(
  { scene, parser }: GLTF,
  nodes: readonly Object3D[],
  levels: readonly LodData[],
): Promise<ModelLods> {
  for (const { geometry } of meshesIn(scene)) {
    const accessors: (number | null)[] | undefined = geometry.userData.lods;
    if (!accessors || !geometry.index || startsOf.has(geometry)) continue;
    const parts = await Promise.all(
      accessors.map(
        async (index): Promise<ArrayLike<number>> =>
          index === null ? [] : (await parser.getDependency("accessor", index)).array,
      ),
    );
    const starts = [0];
    for (const [level, { length }] of parts.entries()) starts.push(starts[level] + length);
    const indices = new (geometry.index.array instanceof Uint32Array ? Uint32Array : Uint16Array)(starts[parts.length]);
    for (const [level, part] of parts.entries()) indices.set(part, starts[level]);
    geometry.setIndex(new BufferAttribute(indices, 1)).setDrawRange(0, starts[1]);
    startsOf.set(geometry, starts);
  }
  scene.updateMatrixWorld();
  const anchor = middleOf(nodes[0], nodes);
  // three.js would skin every vertex to find the scene's bounds, and the loader has already set each geometry's.
  const bounds = new Box3();
  for (const { geometry, matrixWorld } of meshesIn(scene))
    if (geometry.boundingBox) bounds.union(geometry.boundingBox.clone().applyMatrix4(matrixWorld));
  const { center, radius } = bounds.getBoundingSphere(new Sphere());
  return {
    errors: levels.map(({ errorMm }) => errorMm / 1000),
    anchor: nodes.indexOf(anchor),
    radius: radius + center.distanceTo(anchor.getWorldPosition(new Vector3())),
  };
}

/** The level that one copy of a model draws. It lasts through rebuilds. */
export class Lods {
  #level = 0;
  /** Each view has its own last choice, or the views of a split screen would undo each other's hysteresis. */
  readonly #chosen = new WeakMap<Camera, number>();
  #model?: ModelLods;
  #anchor?: Object3D;

  /** A level past the model's last stands for the last, since a rebuild may take levels away. */
  get level(): number {
    return Math.min(this.#level, (this.#model?.errors.length ?? 1) - 1);
  }

  set level(level: number) {
    checkFrames("A level of detail", level);
    this.#level = level;
  }

  adopt(model: ModelLods | undefined, scene: Object3D, nodes: readonly Object3D[]): void {
    this.#model = model;
    this.#anchor = model && nodes[model.anchor];
    for (const mesh of meshesIn(scene)) {
      const { geometry } = mesh;
      const starts = startsOf.get(geometry);
      if (!starts) continue;
      const narrow = (): void => {
        const { level } = this;
        geometry.setDrawRange(starts[level], starts[level + 1] - starts[level]);
      };
      // Other copies, and rays, see the full mesh.
      const restore = (): void => geometry.setDrawRange(0, starts[1]);
      Object.assign(mesh, {
        onBeforeRender: narrow,
        onBeforeShadow: narrow,
        onAfterRender: restore,
        onAfterShadow: restore,
      });
    }
  }

  choose(object: Object3D, camera: Camera, viewHeight: number, pixels: number): void {
    checkFinite("The view's height", viewHeight);
    if (!this.#model || !this.#anchor) return;
    const { errors, radius } = this.#model;
    this.#anchor.updateWorldMatrix(true, false);
    camera.updateWorldMatrix(true, false);
    // This is written out, because a fraction that one of three.js's methods returns may be put on the heap.
    const own = object.matrixWorld.elements;
    const body = this.#anchor.matrixWorld.elements;
    const eye = camera.matrixWorld.elements;
    let squaredScale = 0;
    let squaredDistance = 0;
    for (let k = 0; k < 3; k++) {
      squaredScale = Math.max(squaredScale, own[k * 4] ** 2 + own[k * 4 + 1] ** 2 + own[k * 4 + 2] ** 2);
      squaredDistance += (body[12 + k] - eye[12 + k]) ** 2;
    }
    const scale = Math.sqrt(squaredScale);
    const projection = camera.projectionMatrix.elements;
    const isPerspective = projection[11] !== 0;
    // The distance stands in for the depth, so that turning the camera changes no level.
    const distance = isPerspective ? Math.sqrt(squaredDistance) - radius * scale : 1;
    const allowed = (pixels * 2 * distance) / (viewHeight * Math.abs(projection[5]) * scale);

    const last = this.#chosen.get(camera) ?? errors.length;
    let level = errors.length - 1;
    while (level > 0 && !(errors[level] <= (level > last ? allowed * HYSTERESIS : allowed))) level--;
    if (level !== last) this.#chosen.set(camera, level);
    this.#level = level;
  }
}

/** The deepest node that has more than half of the tree under it. In a person, that is the hips or the spine. */
function middleOf(root: Object3D, nodes: readonly Object3D[]): Object3D {
  const sizeOf = (node: Object3D): number => node.children.reduce((sum, child) => sum + sizeOf(child), 1);
  const half = sizeOf(root) / 2;
  const descend = (node: Object3D): Object3D => {
    const heavy = node.children.find((child) => nodes.includes(child) && sizeOf(child) > half);
    return heavy ? descend(heavy) : node;
  };
  return descend(root);
}
