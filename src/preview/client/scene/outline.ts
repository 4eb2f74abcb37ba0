/** Finds where a character's skin is in its poses, from the few vertices that are furthest out on each bone. */

import { type Box3, type BufferGeometry, type Mesh, Vector3 } from "three";
import type { Place } from "../../../runtime/place.js";
import type { ThreeCharacter } from "../../../three/index.js";

/** Towards the faces and the corners of a cube. Each also stands for its opposite. */
const DIRECTIONS = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
  [1, 1, 1],
  [1, 1, -1],
  [1, -1, 1],
  [1, -1, -1],
].map((direction) => new Vector3(...direction));

const outermost = new WeakMap<BufferGeometry, number[]>();

/** Points in the character's space. There are none if no mesh is visible. */
export function outlineOf(build: ThreeCharacter, actors: readonly { pose: Float32Array; place: Place }[]): Vector3[] {
  const instance = build.createInstance();
  const points: Vector3[] = [];
  for (const actor of actors) {
    instance.showActor(actor);
    instance.object.updateMatrixWorld(true);
    instance.object.traverseVisible((part) => {
      const mesh = part as Mesh;
      for (const vertex of mesh.isMesh ? outerVertices(mesh.geometry) : [])
        points.push(mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld));
    });
  }
  instance.dispose();
  return points;
}

export function cornersOf({ min, max }: Box3): Vector3[] {
  return [min.x, max.x].flatMap((x) => [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))));
}

function outerVertices(geometry: BufferGeometry): number[] {
  const known = outermost.get(geometry);
  if (known) return known;
  const { position } = geometry.attributes;
  const ends: { vertex: number; reach: number }[] = [];
  const offer = (end: number, vertex: number, reach: number): void => {
    if (!ends[end] || reach > ends[end].reach) ends[end] = { vertex, reach };
  };
  const point = new Vector3();
  for (let vertex = 0; vertex < position.count; vertex++) {
    point.fromBufferAttribute(position, vertex);
    let end = 2 * DIRECTIONS.length * mainBone(geometry, vertex);
    for (const direction of DIRECTIONS) {
      offer(end++, vertex, point.dot(direction));
      offer(end++, vertex, -point.dot(direction));
    }
  }
  const vertices = [...new Set(ends.flatMap(({ vertex }) => vertex))];
  outermost.set(geometry, vertices);
  return vertices;
}

function mainBone({ attributes: { skinIndex, skinWeight } }: BufferGeometry, vertex: number): number {
  if (!skinIndex) return 0;
  let main = 0;
  for (let slot = 1; slot < skinWeight.itemSize; slot++)
    if (skinWeight.getComponent(vertex, slot) > skinWeight.getComponent(vertex, main)) main = slot;
  return skinIndex.getComponent(vertex, main);
}
