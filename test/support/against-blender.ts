import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Matrix4, Vector3 } from "three";
import { REPO, removeFolder, runScript, temporaryFolder } from "./blender.js";
import { loadInThree } from "./three-player.js";

interface Index {
  fps: number;
  bones: { name: string; length: number; deforms: boolean }[];
  meshes: { name: string; vertices: number }[];
  actions: { name: string; frames: number }[];
}

/** Blender's bones, and skinned vertices if asked, on every frame of every action. */
export interface Truth extends Index {
  rest: Float32Array;
  poses: Float32Array[];
}

export async function askBlender(
  blend: string,
  options: { blender?: string; vertices?: boolean } = {},
): Promise<Truth> {
  const folder = temporaryFolder();
  await runScript(
    join(REPO, "test/support/oracle.py"),
    [blend, folder, ...(options.vertices ? ["vertices"] : [])],
    options,
  );
  const floats = (name: string): Float32Array =>
    new Float32Array(Uint8Array.from(readFileSync(join(folder, name))).buffer);
  const index: Index = JSON.parse(readFileSync(join(folder, "index.json"), "utf8"));
  const truth = { ...index, rest: floats("rest"), poses: index.actions.map((_, action) => floats(String(action))) };
  removeFolder(folder);
  return truth;
}

const Y_UP = new Matrix4().makeRotationX(-Math.PI / 2);
const AXIS_METRES = 0.03;

/** The largest distances between Blender and a bundle played in three.js. Every deforming bone must be in the bundle. */
export async function distanceFromBlender(glb: Uint8Array, truth: Truth, clipOf = (action: string): string => action) {
  const player = await loadInThree(glb);
  const stride = truth.rest.length;
  const boneAt = (floats: Float32Array, at: number): Matrix4 => new Matrix4().fromArray(floats, at).premultiply(Y_UP);
  const vertexAt = (floats: Float32Array, at: number): Vector3 =>
    new Vector3().fromArray(floats, at).applyMatrix4(Y_UP);

  const bones = truth.bones.flatMap(({ name, length, deforms }, index) => {
    const node = player.node(`${name}_scale`) ?? player.node(name);
    if (!node && deforms) throw new Error(`The bundle has no node "${name}".`);
    // The bundle's bones have no scale at rest, so its points are further out on their axes by that much.
    const size = Math.cbrt(Math.abs(boneAt(truth.rest, index * 16).determinant()));
    const reach = AXIS_METRES / size;
    const points = [
      [0, 0, 0],
      [0, length, 0],
      [reach, 0, 0],
      [0, 0, reach],
    ].map((point) => new Vector3(...point));
    return node ? [{ node, at: index * 16, size, points }] : [];
  });

  // The bundle's vertices are in another order, so each is matched with those of Blender's that it rests on.
  player.pose();
  let start = truth.bones.length * 16;
  const meshes = truth.meshes.map(({ name, vertices }) => {
    const theirs = Array.from({ length: vertices }, (_, vertex) => start + vertex * 3).map((at) => ({
      at,
      rest: vertexAt(truth.rest, at),
    }));
    start += vertices * 3;
    const matches = player
      .vertices(name)
      .map((ours) => theirs.filter(({ rest }) => rest.distanceToSquared(ours) < 1e-8).map(({ at }) => at));
    if (matches.length === 0 || matches.some((match) => match.length === 0))
      throw new Error(`"${name}" is not where Blender has it at rest.`);
    return { name, matches };
  });

  const worst = { bonesMm: 0, verticesMm: 0, frames: 0 };
  for (const [index, { name, frames }] of truth.actions.entries()) {
    const floats = truth.poses[index];
    for (let frame = 0; frame < frames; frame++, worst.frames++) {
      player.pose(clipOf(name), frame / truth.fps);
      for (const { node, at, size, points } of bones) {
        const matrix = boneAt(floats, frame * stride + at);
        for (const point of points) {
          const ours = point.clone().multiplyScalar(size).applyMatrix4(node.matrixWorld);
          worst.bonesMm = Math.max(worst.bonesMm, ours.distanceTo(point.clone().applyMatrix4(matrix)) * 1000);
        }
      }
      for (const { name: mesh, matches } of meshes) {
        for (const [vertex, ours] of player.vertices(mesh).entries()) {
          const nearest = Math.min(
            ...matches[vertex].map((at) => ours.distanceTo(vertexAt(floats, frame * stride + at))),
          );
          worst.verticesMm = Math.max(worst.verticesMm, nearest * 1000);
        }
      }
    }
  }
  return worst;
}
