/** A figure whose body is a tube that can be simplified, and a measure of its levels of detail in three.js. */

import { type BufferAttribute, type Mesh, Quaternion, Triangle, Vector3 } from "three";
import { Figure, turn } from "./gltf-figure.js";
import type { ThreePlayer } from "./three-player.js";

const [AROUND, ALONG, RADIUS] = [16, 24, 0.1];
export const TUBE_TRIANGLES = AROUND * ALONG * 2;
/** The ring on which the first material ends and the second begins. */
const BORDER_RING = 18;
export const BORDER_HEIGHT = 1 + BORDER_RING / ALONG;

/**
 * The tube stands from 1 m to 2 m, and is straight at rest, so that only its weights and its morph give any reason to
 * keep a ring. "Bend" folds it at 1.4 m, and "Puff" raises a ridge at 1.125 m.
 */
export function tubeFigure({ bendDegrees = 90 } = {}): Figure {
  const figure = new Figure();
  figure.wave.dispose();
  figure.hat.dispose();
  const mesh = figure.document.createMesh().setWeights([0]);
  for (const [first, last, name] of [
    [0, BORDER_RING, "Lower"],
    [BORDER_RING, ALONG, "Upper"],
  ] as const) {
    const grid = Array.from({ length: (last - first + 1) * (AROUND + 1) }, (_, at) => {
      const [ring, step] = [first + Math.floor(at / (AROUND + 1)), at % (AROUND + 1)];
      const angle = ((step % AROUND) / AROUND) * 2 * Math.PI;
      const bent = Math.min(1, Math.max(0, (ring - 8) / 4));
      return { ring, step, x: Math.sin(angle), z: Math.cos(angle), bent };
    });
    const column = (type: "VEC2" | "VEC3" | "VEC4", of: (vertex: (typeof grid)[number]) => number[]) =>
      figure.accessor(type, grid.flatMap(of));
    const indices = grid.flatMap(({ ring, step }, at) =>
      ring < last && step < AROUND ? [0, 1, AROUND + 2, 0, AROUND + 2, AROUND + 1].map((by) => at + by) : [],
    );
    const ridge = column("VEC3", ({ ring, x, z }) => (ring === 3 ? [x * 0.08, 0, z * 0.08] : [0, 0, 0]));
    const primitive = figure.document
      .createPrimitive()
      .setAttribute(
        "POSITION",
        column("VEC3", ({ ring, x, z }) => [x * RADIUS, 1 + ring / ALONG, z * RADIUS]),
      )
      .setAttribute(
        "NORMAL",
        column("VEC3", ({ x, z }) => [x, 0, z]),
      )
      .setAttribute(
        "TEXCOORD_0",
        column("VEC2", ({ ring, step }) => [step / AROUND, ring / ALONG]),
      )
      .setAttribute("JOINTS_0", figure.accessor("VEC4", Uint8Array.from(grid.flatMap(() => [0, 1, 0, 0]))))
      .setAttribute(
        "WEIGHTS_0",
        column("VEC4", ({ bent }) => [1 - bent, bent, 0, 0]),
      )
      .setIndices(figure.accessor("SCALAR", []).setArray(Uint16Array.from(indices)))
      .setMaterial(figure.material.clone().setName(name))
      .addTarget(figure.document.createPrimitiveTarget("Ridge").setAttribute("POSITION", ridge));
    mesh.addPrimitive(primitive);
  }
  figure.body.getMesh()?.dispose();
  figure.body.setMesh(mesh);
  const [straight, bent] = [
    turn([0, 1, 0], 90),
    new Quaternion(...turn([1, 0, 0], bendDegrees)).multiply(new Quaternion(...turn([0, 1, 0], 90))).toArray(),
  ];
  figure.key(figure.spine, "rotation", [0, 0.1, 0.2], [straight, bent, straight].flat(), {
    animation: figure.document.createAnimation("Bend"),
  });
  figure.key(figure.body, "weights", [0, 0.1, 0.2], [0, 1, 0], { animation: figure.document.createAnimation("Puff") });
  return figure;
}

/** The vertices of each triangle that a mesh draws at a level, read as the format's page says. */
export async function cornersAt({ gltf }: ThreePlayer, mesh: Mesh, level: number): Promise<number[][]> {
  const accessor = mesh.geometry.userData.lods[level];
  if (accessor === null) return [];
  const { array }: BufferAttribute = await gltf.parser.getDependency("accessor", accessor);
  return Array.from({ length: array.length / 3 }, (_, at) => [...array.slice(at * 3, at * 3 + 3)]);
}

/** A level's triangles in the world, in the present pose. */
export async function trianglesAt(player: ThreePlayer, name: string, level: number): Promise<Triangle[]> {
  const parts = player.meshesOf(name).map(async (mesh) => {
    const place = (vertex: number) => mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld);
    return (await cornersAt(player, mesh, level)).map((corners) => new Triangle(...corners.map(place)));
  });
  return (await Promise.all(parts)).flat();
}

/** In metres: how far either surface gets from the other, on a grid of 15 points in each triangle. */
export function surfaceDistance(a: readonly Triangle[], b: readonly Triangle[]): number {
  const [point, nearest] = [new Vector3(), new Vector3()];
  let worst = 0;
  for (const [from, to] of [
    [a, b],
    [b, a],
  ]) {
    let last = to[0];
    const distanceTo = (triangle: Triangle) => triangle.closestPointToPoint(point, nearest).distanceTo(point);
    for (const triangle of from) {
      for (let u = 0; u <= 4; u++) {
        for (let v = 0; u + v <= 4; v++) {
          point
            .copy(triangle.a)
            .multiplyScalar(1 - (u + v) / 4)
            .addScaledVector(triangle.b, u / 4)
            .addScaledVector(triangle.c, v / 4);
          if (distanceTo(last) <= worst) continue;
          let least = Number.POSITIVE_INFINITY;
          for (const other of to) {
            const distance = distanceTo(other);
            if (distance < least) [least, last] = [distance, other];
          }
          worst = Math.max(worst, least);
        }
      }
    }
  }
  return worst;
}
